package pages

import (
	"sync"

	"gavel/judge/problem"
	"gavel/judge/statement"
	"gavel/web/service"
)

// statementRoom bounds the text that statements keeps. When it is full, it starts afresh.
const statementRoom = 16 << 20

// statements keeps rendered statements, which never change within a version.
type statements struct {
	mu       sync.Mutex
	rendered map[statementKey]renderedStatement
	size     int
}

type statementKey struct {
	problem uint64
	version uint64
	edition int
}

type renderedStatement struct {
	Parts []statement.Part
	// Fault says why the statement cannot be shown. The samples are shown even so.
	Fault error
}

func (c *statements) render(p service.Problem, edition int, s problem.Statement) (r renderedStatement, err error) {
	key := statementKey{p.Number, p.Version, edition}
	c.mu.Lock()
	r, kept := c.rendered[key]
	c.mu.Unlock()
	if kept {
		return r, nil
	}
	link := func(f problem.File) string { return filePath(p.ID, f) }
	if r.Parts, r.Fault = statement.Render(p.Content, s, link); r.Fault != nil {
		r.Parts, err = statement.Render(p.Content, problem.Statement{}, link)
		return r, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.size += r.size(); c.size > statementRoom || c.rendered == nil {
		c.rendered, c.size = map[statementKey]renderedStatement{}, r.size()
	}
	c.rendered[key] = r
	return r, nil
}

func (r renderedStatement) size() int {
	const overhead = 256
	size := overhead
	for _, part := range r.Parts {
		size += len(part.HTML)
		for _, sample := range part.Samples {
			for _, l := range []*statement.Listing{sample.Input, sample.Output, sample.Interaction} {
				if l != nil {
					size += overhead + len(l.Text)
				}
			}
		}
	}
	return size
}
