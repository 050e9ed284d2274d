// Package assets embeds what the server ships: templates, styles, scripts,
// translations and example problems.
package assets

import (
	"embed"
	"io/fs"
)

//go:embed examples static templates translations
var files embed.FS

var (
	// Examples holds one Kattis package in each of its folders.
	Examples = folder("examples")
	// Static is served to browsers as it is. "npm run build" adds the folders katex and codemirror.
	Static = folder("static")
	// Templates has a file for each page, beside the layout and the parts that they share.
	Templates = folder("templates")
	// Translations has go-i18n message files, whose names end in their language's tag. Those
	// in its folder phrases translate what the service and the judge say in English.
	Translations = folder("translations")
)

// ExampleNames lists the folders of Examples, easiest first.
var ExampleNames = []string{"sum", "maze", "stairs", "guess"}

func folder(name string) fs.FS {
	sub, err := fs.Sub(files, name)
	if err != nil {
		panic(err)
	}
	return sub
}
