package config

import (
	_ "embed"
	"fmt"
	"os"
)

// Template is a config file that lists every key, commented out.
//
//go:embed gavel.toml
var Template string

// Command prints the Template.
type Command struct {
	Check bool `help:"Check the config file and the environment instead."`
}

// Run is reached only if the settings have been read without a mistake.
func (c Command) Run(file File) (err error) {
	switch _, absent := os.Stat(file.Path()); {
	case !c.Check:
		_, err = fmt.Print(Template)
	case absent != nil:
		_, err = fmt.Printf("There is no %s, so the defaults apply.\n", file.Path())
	default:
		_, err = fmt.Printf("%s has no mistake.\n", file.Path())
	}
	return err
}
