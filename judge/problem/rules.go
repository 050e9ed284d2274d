package problem

import "slices"

// testlibRules are the standard checkers of testlib that are built in.
var testlibRules = []Rule{
	"acmp", "caseicmp", "casencmp", "casewcmp", "dcmp", "fcmp", "hcmp", "icmp", "lcmp", "ncmp",
	"nyesno", "rcmp", "rcmp4", "rcmp6", "rcmp9", "rncmp", "uncmp", "wcmp", "yesno",
}

// IsTestlib reports whether the rule is named after a standard checker of testlib.
func (r Rule) IsTestlib() bool { return slices.Contains(testlibRules, r) }
