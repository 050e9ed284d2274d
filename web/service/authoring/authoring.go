// Package authoring holds the use cases that make problems, each with its permission
// check: importing, editing, exporting and deleting. Every change is a new version.
package authoring

import (
	"sync"

	"gavel/admit"
	"gavel/judge"
	"gavel/judge/queue"
	"gavel/store"
	"gavel/web/service"
)

// Service has the use cases. It is safe for concurrent use.
type Service struct {
	core  *service.Core
	store *store.Store
	judge *judge.Judge
	gate  *admit.Gate
	queue *queue.Queue

	// filing is held while a problem is given its id and stored, or removed.
	filing sync.Mutex
}

// New builds the use cases on the core.
func New(core *service.Core) *Service {
	return &Service{core: core, store: core.Store, judge: core.Judge, gate: core.Gate, queue: core.Queue}
}
