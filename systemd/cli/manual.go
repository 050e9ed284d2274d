package cli

import (
	"fmt"
	"strings"

	"github.com/alecthomas/kong"

	"gavel/systemd"
	"gavel/systemd/version"
)

type manual struct{}

func (manual) Run(parser *kong.Kong) error {
	_, err := fmt.Print(manualPage(parser.Model))
	return err
}

// roff keeps text from being read as markup, and its hyphens fit to paste.
var roff = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, "~", `\(ti`, `"`, `\(dq`, "\n\n", "\n.PP\n\\&", "\n", "\n\\&").Replace

// page is a manual page being written.
type page struct{ strings.Builder }

func (p *page) macro(name, argument string) { fmt.Fprintf(p, ".%s \"%s\"\n", name, roff(argument)) }

func (p *page) text(text string) { fmt.Fprintf(p, "\\&%s\n", roff(text)) }

func (p *page) item(term, meaning string) {
	p.WriteString(".TP\n")
	p.macro("B", term)
	p.text(meaning)
}

func manualPage(grammar *kong.Application) string {
	p := &page{}
	date := ""
	if committed := version.Time(); !committed.IsZero() {
		date = committed.Format("2006-01-02")
	}
	fmt.Fprintf(p, ".TH GAVEL 1 %q %q\n.nh\n.ad l\n", date, "gavel "+version.String())
	p.macro("SH", "NAME")
	p.text("gavel - " + grammar.Help)
	p.macro("SH", "SYNOPSIS")
	p.text("gavel" + grammar.Summary())
	p.macro("SH", "OPTIONS")
	p.parameters(grammar.Node)
	p.macro("SH", "COMMANDS")
	for _, command := range grammar.Leaves(true) {
		p.macro("SS", "gavel "+command.Summary())
		p.text(strings.TrimSpace(command.Help + "\n\n" + command.Detail))
		p.parameters(command)
	}
	p.macro("SH", "FILES")
	p.item(systemd.SystemConfig+", "+systemd.SystemData, "The config file and the data folder of the system's service, and of commands that root runs beside it.")
	p.item("~/.config/gavel/gavel.toml, ~/.local/share/gavel", "The same for anyone else.")
	return p.String()
}

func (p *page) parameters(command *kong.Node) {
	for _, argument := range command.Positional {
		p.item(argument.Summary(), argument.Help)
	}
	for _, flag := range command.Flags {
		if !flag.Hidden {
			p.item(flag.String(), kong.DefaultHelpValueFormatter(flag.Value))
		}
	}
}
