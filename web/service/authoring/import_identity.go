package authoring

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"gavel/judge/problem"
	"gavel/store"
	"gavel/web/service"
)

// identity is what tells whether an imported problem is a stored one.
type identity struct {
	content *problem.Problem
	// fingerprint covers the package as read, before a measured time limit can make it differ.
	fingerprint string
}

// identify takes a problem whose files are staged, and names it if its package did not.
func (b importBatch) identify(content *problem.Problem) (identity, error) {
	if content.Name == service.Nameless {
		content.Name = cmp.Or(b.options.Problem, strings.ToLower(service.Slug(content.Title)))
		if content.Title == service.Nameless {
			content.Title = content.Name
		}
	}
	fingerprint, err := fingerprintOf(content)
	return identity{content, fingerprint}, err
}

func fingerprintOf(content *problem.Problem) (string, error) {
	encoded, err := json.Marshal(content)
	return fmt.Sprintf("%x", sha256.Sum256(encoded)), err
}

func checkProblemID(id string) error {
	if id != service.Slug(id) {
		return service.Errorf(service.Invalid, "A problem's id has up to %d letters, digits and the marks _ . -, as in %q.", service.MaxIDLength, service.Slug(id))
	}
	return nil
}

// find returns the problem that an import belongs to, which for a new one has
// only its ID, and whether that already has the same content.
func (b importBatch) find(identity identity) (p store.Problem, same bool) {
	if id := b.options.Problem; id != "" {
		p, _ = b.store.Problem(id)
		p.ID = id
		return p, p.Fingerprint == identity.fingerprint
	}
	base := service.Slug(identity.content.Name)
	var revised []store.Problem
	for n := 1; ; n++ {
		id := base
		if n > 1 {
			id = fmt.Sprintf("%s-%d", base, n)
		}
		p, taken := b.store.Problem(id)
		switch {
		case !taken && len(revised) > 0:
			return revised[0], false
		case !taken:
			return store.Problem{ID: id}, false
		case p.Owner != b.caller.Owner(): // never taken for the same
		case p.Fingerprint == identity.fingerprint:
			return p, true
		case !b.filed[id] && b.revises(identity.content, p):
			revised = append(revised, p)
		}
	}
}

// revises reports whether content is a stored problem, changed. A name such as
// "A" or "data" proves nothing, and a wrong guess would judge one problem by
// another's tests, so it also takes the same title or most of the same inputs.
func (b importBatch) revises(content *problem.Problem, p store.Problem) bool {
	if content.Name == service.Nameless {
		return false
	}
	titled := content.Title != content.Name && p.Title != p.Name
	if titled && content.Title == p.Title {
		return true
	}
	old, err := b.store.Version(p.ID, p.Version)
	if err != nil {
		return false
	}
	if len(old.Statements) > 0 && slices.ContainsFunc(content.Statements, func(s problem.Statement) bool {
		return s.Text.Hash == old.Statements[0].Text.Hash
	}) {
		return true
	}
	inputs := map[string]bool{}
	for t := range content.Tests.All() {
		inputs[t.Input.Hash] = true
	}
	kept, all := 0, 0
	for t := range old.Tests.All() {
		if all++; inputs[t.Input.Hash] {
			kept++
		}
	}
	return 2*kept >= all
}
