package store

import (
	"os"
	"path/filepath"
	"strconv"

	"gavel/judge/problem"
)

// maxInlineSource is the largest source kept in the database, whose file never
// shrinks. Larger ones, such as outputs, lie beside the problems' files.
const maxInlineSource = 256 << 10

// Source is what was submitted, byte for byte.
type Source struct {
	Files []SourceFile
	Entry string
	// Fallbacks are the languages to try after the submission's own, which was a guess.
	Fallbacks []string
}

// SourceFile is one submitted file.
type SourceFile struct {
	Name string
	Data []byte
}

type sourceRecord struct {
	Files     []sourceFileRecord `json:"files"`
	Entry     string             `json:"entry,omitempty"`
	Fallbacks []string           `json:"fallbacks,omitempty"`
}

// sourceFileRecord has either Data or Spilled.
type sourceFileRecord struct {
	Name    string       `json:"name,omitempty"`
	Data    []byte       `json:"data,omitempty"`
	Spilled problem.File `json:"spilled,omitzero"`
}

func (r sourceRecord) spilled(yield func(*problem.File) bool) {
	for i := range r.Files {
		if f := &r.Files[i].Spilled; !f.IsZero() && !yield(f) {
			return
		}
	}
}

// spill makes a source's record, staging a large source in a scratch folder.
func (s *Store) spill(source Source) (record sourceRecord, scratch Scratch, err error) {
	record.Entry, record.Fallbacks = source.Entry, source.Fallbacks
	size := 0
	for _, f := range source.Files {
		record.Files = append(record.Files, sourceFileRecord{Name: f.Name, Data: f.Data})
		size += len(f.Data)
	}
	if size <= maxInlineSource {
		return record, scratch, nil
	}
	if scratch, err = s.NewScratch(); err != nil {
		return record, scratch, err
	}
	for i := range record.Files {
		f := &record.Files[i]
		f.Spilled.Path = filepath.Join(scratch.Dir, strconv.Itoa(i))
		if err := os.WriteFile(f.Spilled.Path, f.Data, 0o600); err != nil {
			return record, scratch, writeError(err)
		}
		f.Data = nil
	}
	return record, scratch, scratch.Stage(record.spilled)
}

// Source returns a submission's source.
func (s *Store) Source(id uint64) (Source, error) {
	record, err := read[sourceRecord](s, sourcesBucket, key(id))
	if err != nil {
		return Source{}, err
	}
	source := Source{Entry: record.Entry, Fallbacks: record.Fallbacks}
	for _, f := range record.Files {
		if !f.Spilled.IsZero() {
			path, err := s.IntactFile(f.Spilled.Hash)
			if err == nil {
				f.Data, err = os.ReadFile(path)
			}
			if err != nil {
				return Source{}, err
			}
		}
		source.Files = append(source.Files, SourceFile{f.Name, f.Data})
	}
	return source, nil
}
