package cli

import "fmt"

// completions have each shell ask the binary, which answers from its grammar when COMP_LINE is set.
// Where it has no answer, they offer files.
var completions = map[string]string{
	"bash": "complete -o default -C gavel gavel\n",
	"zsh": `#compdef gavel
_gavel() {
  local -a found=(${(f)"$(COMP_LINE="${words[1,CURRENT]}" gavel)"})
  compadd -a found || _files
}
if [[ $funcstack[1] == _gavel ]]; then _gavel; else compdef _gavel gavel; fi
`,
	"fish": "complete -c gavel -a '(env COMP_LINE=(commandline -cp) gavel)'\n",
}

type completion struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (c completion) Run() error {
	_, err := fmt.Print(completions[c.Shell])
	return err
}
