// Package apparmor lifts, for gavel alone, Ubuntu's restriction of user namespaces.
package apparmor

import (
	"fmt"
	"os"
	"regexp"
	"strings"
)

// Switch is the sysctl that restricts them. Only a kernel that can do so has it.
const Switch = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns"

// Applies reports whether this host's AppArmor knows of user namespaces, as from version 4 on.
// The restriction may be switched on at any time, so it need not be on now.
func Applies() bool {
	_, err := os.Stat("/etc/apparmor.d/abi/4.0")
	enabled, _ := os.ReadFile("/sys/module/apparmor/parameters/enabled")
	return err == nil && strings.HasPrefix(string(enabled), "Y")
}

var unsafe = regexp.MustCompile(`[^A-Za-z0-9_-]`)

func name(binary string) string { return unsafe.ReplaceAllString(strings.TrimPrefix(binary, "/"), ".") }

// Path is the file for a binary's profile.
func Path(binary string) string { return "/etc/apparmor.d/" + name(binary) }

// Profile lets a binary use user namespaces, and confines it no further. It is one line, to be pasted.
func Profile(binary string) string {
	literal := regexp.MustCompile(`[\\"*?[\]{}^@]`).ReplaceAllString(binary, `\$0`)
	return fmt.Sprintf(`abi <abi/4.0>, profile %s "%s" flags=(unconfined) { userns, }`, name(binary), literal)
}
