// Package assets embeds what the server ships: templates, styles, scripts,
// translations and example problems.
package assets

import (
	"embed"
	"io/fs"
)

//go:embed examples
var files embed.FS

// Examples holds one Kattis package in each of its folders.
var Examples = folder("examples")

// ExampleNames lists the folders of Examples, easiest first.
var ExampleNames = []string{"sum", "guess", "maze", "stairs"}

func folder(name string) fs.FS {
	sub, err := fs.Sub(files, name)
	if err != nil {
		panic(err)
	}
	return sub
}
