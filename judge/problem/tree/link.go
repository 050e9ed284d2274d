package tree

import (
	"errors"
	"strings"
)

const maxHops = 40 // as in Linux

var (
	errLeaves   = errors.New("leaves the package")
	errDangling = errors.New("leads to no file")
	errLoop     = errors.New("leads in a circle")
)

// follow returns the node that n stands for: itself, unless it is a link.
func (v *view) follow(n *node, hops *int) (*node, error) {
	if n.link == "" {
		return n, nil
	}
	if *hops++; *hops > maxHops {
		return nil, errLoop
	}
	at, target := n.parent, n.link
	if strings.HasPrefix(target, "/") {
		rest, inside := strings.CutPrefix(target, v.root.disk+"/")
		if !inside || v.root.disk == "" {
			return nil, errLeaves
		}
		at, target = v.root, rest
	}
	for name := range strings.SplitSeq(target, "/") {
		var err error
		if at, err = v.step(at, name, hops); err != nil {
			return nil, err
		}
	}
	return at, nil
}

func (v *view) step(at *node, name string, hops *int) (*node, error) {
	switch {
	case name == "" || name == ".":
		return at, nil
	case name == ".." && at == v.root:
		return nil, errLeaves
	case name == "..":
		return at.parent, nil
	}
	at.list()
	next := at.children[name]
	if next == nil {
		return nil, errDangling
	}
	return v.follow(next, hops)
}
