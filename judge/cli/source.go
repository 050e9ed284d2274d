package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"gavel/judge"
)

// maxFileSize bounds a file or an input that is read into memory.
const maxFileSize = 1 << 30

// ReadSource reads files, and the visible files in folders, as one source.
func ReadSource(language string, paths ...string) (judge.Source, error) {
	source := judge.Source{Language: language}
	add := func(name, path string) error {
		if len(source.Files) > judge.MaxSourceFiles {
			return fs.SkipAll // Check will say that they are too many.
		}
		data, err := readFile(path)
		source.Files = append(source.Files, judge.SourceFile{Name: name, Data: data})
		return err
	}
	for _, root := range paths {
		info, err := os.Stat(root)
		if err == nil && !info.IsDir() {
			err = add(filepath.Base(root), root)
		} else if err == nil {
			err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
				hidden := name != "." && strings.HasPrefix(filepath.Base(name), ".")
				switch {
				case err == nil && hidden && entry.IsDir():
					return fs.SkipDir
				case err != nil || hidden || entry.IsDir():
					return err
				}
				return add(name, filepath.Join(root, name))
			})
		}
		if err != nil && !errors.Is(err, fs.SkipAll) {
			return source, err
		}
	}
	return source, nil
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readAll(file)
}

func readAll(file *os.File) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("%s is larger than %d MiB", file.Name(), maxFileSize>>20)
	}
	return data, err
}
