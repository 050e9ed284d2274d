package service

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"gavel/store/disk"
)

// Upload is one file of a request, to be read before the next.
type Upload struct {
	Name string
	Body io.Reader
}

// Package is a file to download, ready to be written.
type Package struct {
	FileName string
	Write    func(io.Writer) error
}

// Change is what an import did to a problem or an account.
type Change string

// The changes. An updated problem has a new version.
const (
	Created   Change = "created"
	Updated   Change = "updated"
	Unchanged Change = "unchanged"
)

const (
	// Nameless stands for the name of an upload that came without one.
	Nameless    = "problem"
	MaxIDLength = 64
)

var notInID = regexp.MustCompile(`[^\pL\pM\pN_.-]+`)

// Slug makes a name fit for a URL's path.
func Slug(name string) string {
	return cmp.Or(strings.Trim(fmt.Sprintf("%.*s", MaxIDLength, notInID.ReplaceAllString(name, "-")), "-."), Nameless)
}

// SaveUpload writes a request's body to a new file.
func SaveUpload(path string, body io.Reader) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(disk.Copy(file, body), file.Close())
}
