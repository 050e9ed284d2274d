// Package app puts the service and its features together, as the doors are given them.
package app

import (
	"context"
	"sync"

	"gavel/admit"
	"gavel/judge"
	"gavel/store"
	"gavel/web/service"
	"gavel/web/service/authoring"
	"gavel/web/service/contests"
	"gavel/web/service/school"
)

// App has every use case as a method. Its zero value serves only to list routes.
type App struct {
	*service.Service
	*authoringService
	*schoolService
	*contestService
}

// Embedded fields need names that differ.
type (
	authoringService = authoring.Service
	schoolService    = school.Service
	contestService   = contests.Service
)

// New builds it on an open store and judge, which the caller closes after Close.
func New(st *store.Store, j *judge.Judge, settings admit.Settings, cluster service.Cluster) (App, error) {
	core, err := service.New(st, j, settings, cluster)
	if err != nil {
		return App{}, err
	}
	schoolUses, homeworkSteward := school.New(core)
	contestUses, contestSteward := contests.New(core)
	core.Appoint(homeworkSteward, contestSteward)
	return App{core.UseCases(), authoring.New(core), schoolUses, contestUses}, nil
}

// Run judges and does all background work until ctx ends.
func (a App) Run(ctx context.Context) {
	var tasks sync.WaitGroup
	tasks.Go(func() { a.Service.Run(ctx) })
	tasks.Go(func() { a.schoolService.Run(ctx) })
	tasks.Go(func() { a.contestService.Run(ctx) })
	tasks.Wait()
}
