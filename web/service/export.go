package service

import (
	"cmp"
	"errors"
	"io"

	"gavel/judge/problem/export"
	"gavel/store"
)

// Package is a problem, ready to be written as a Kattis zip.
type Package struct {
	FileName string
	Write    func(io.Writer) error
}

// Export returns one version of a problem, 0 being the current one, for its owner.
func (s *Service) Export(c Caller, id string, version uint64) (Package, error) {
	if _, err := s.managedProblem(c, id); err != nil {
		return Package{}, err
	}
	return ExportFrom(s.store, id, version)
}

// ExportFrom is Export for the owner of a data folder that no server has open.
func ExportFrom(st *store.Store, id string, version uint64) (Package, error) {
	p, ok := st.Problem(id)
	if !ok {
		return Package{}, missing("problem", id)
	}
	content, err := st.VerifiedVersion(id, cmp.Or(version, p.Version))
	if errors.Is(err, store.ErrReclaimed) {
		return Package{}, Errorf(Conflict, "The files of this version have been removed to reclaim space.")
	}
	if err != nil {
		return Package{}, orMissing(err, "version", version)
	}
	return Package{export.FileName(content), func(w io.Writer) error { return export.Write(w, content) }}, nil
}
