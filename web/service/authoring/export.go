package authoring

import (
	"cmp"
	"errors"
	"io"

	"gavel/judge/problem/export"
	"gavel/store"
	"gavel/web/service"
)

// Export returns one version of a problem, 0 being the current one, for its owner.
func (s *Service) Export(c service.Caller, id string, version uint64) (service.Package, error) {
	if _, err := s.core.ManagedProblem(c, id); err != nil {
		return service.Package{}, err
	}
	return ExportFrom(s.store, id, version)
}

// ExportFrom is Export for the owner of a data folder that no server has open.
func ExportFrom(st *store.Store, id string, version uint64) (service.Package, error) {
	p, ok := st.Problem(id)
	if !ok {
		return service.Package{}, service.Missing("problem", id)
	}
	content, err := st.VerifiedVersion(id, cmp.Or(version, p.Version))
	if errors.Is(err, store.ErrReclaimed) {
		return service.Package{}, service.Errorf(service.Conflict, "The files of this version have been removed to reclaim space.")
	}
	if err != nil {
		return service.Package{}, service.OrMissing(err, "version", version)
	}
	return service.Package{FileName: export.FileName(content), Write: func(w io.Writer) error { return export.Write(w, content) }}, nil
}
