// Package judge takes a problem and a source, and gives a result.
//
// It compiles the source (package language), runs it on each test (sandbox),
// has the output checked (check), and folds the tests into a verdict and a
// score as the problem's groups say (problem). A Judge has a fixed number of
// slots. Work asks its Turns for one before each compilation and each test, so
// the caller decides who goes next, and long work yields.
//
// What the author did wrong is a verdict. What we or the jury did wrong is an
// error, never a verdict. The package knows nothing of users, HTTP or storage.
package judge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sync/errgroup"

	"gavel/judge/language"
	"gavel/judge/sandbox"
)

// ErrTransient marks a failure whose cause lies in the machine and will pass, such as a
// full disk or a compiler that is being upgraded.
var ErrTransient = errors.New("the machine cannot judge just now")

// Judge judges. It is safe for concurrent use.
type Judge struct {
	languages *language.Set
	sandbox   *sandbox.Sandbox
	compiler  *language.Compiler
	slots     *slots
	temporary string // a cache folder to remove at Close
}

// Open starts a judge, or says why this machine cannot enforce limits and how to fix that.
func Open(settings Settings) (_ *Judge, err error) {
	if err := settings.Validate(); err != nil {
		return nil, err
	}
	j := &Judge{}
	defer func() {
		if err != nil {
			err = errors.Join(err, j.Close())
		}
	}()
	if j.languages, err = language.NewSet(settings.Languages); err != nil {
		return nil, err
	}
	cache, err := j.makeCache(settings.Cache)
	if err != nil {
		return nil, fmt.Errorf("making the compile cache: %w", err)
	}
	j.sandbox, err = sandbox.Open(sandbox.Config{
		Paths: j.languages.HostPaths(), Hide: append([]string{cache}, settings.Hide...), Shared: language.SharedDir(cache),
	})
	if err != nil {
		return nil, err
	}
	j.compiler = language.NewCompiler(j.sandbox, cache, cmp.Or(settings.CacheMiB, DefaultCacheMiB)<<20)
	j.slots = newSlots(j.sandbox, settings.Slots)
	return j, j.slots.start()
}

// makeCache uses the user's cache folder by default, and a temporary one for a user without a home.
func (j *Judge) makeCache(dir string) (_ string, err error) {
	if dir == "" {
		if dir, err = os.UserCacheDir(); err == nil {
			if dir = filepath.Join(dir, "gavel"); language.MakeCache(dir) == nil {
				return dir, nil
			}
		}
		if j.temporary, err = os.MkdirTemp("", "gavel-cache-"); err != nil {
			return "", err
		}
		dir = j.temporary
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return "", err
	}
	return dir, language.MakeCache(dir)
}

// Close waits for running turns, and frees everything.
func (j *Judge) Close() (err error) {
	if j.sandbox != nil {
		j.compiler.Warmer.Close()
		j.slots.close()
		err = j.sandbox.Close()
	}
	return errors.Join(err, os.RemoveAll(j.temporary))
}

// Slots is how many turns can run at once.
func (j *Judge) Slots() int { return j.slots.count }

// Languages lists the languages that are installed.
func (j *Judge) Languages() []*language.Language { return j.languages.Installed() }

// Language returns an installed language. Its error is fit for users.
func (j *Judge) Language(id string) (*language.Language, error) { return j.languages.Get(id) }

// Warm builds every language's precompiled files. Judging works meanwhile, only more slowly.
func (j *Judge) Warm(ctx context.Context) error {
	var builds errgroup.Group
	builds.SetLimit(j.Slots())
	for _, l := range j.Languages() {
		builds.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return j.compiler.Warmer.Warm(ctx, l)
		})
	}
	return builds.Wait()
}

// Warming returns a channel that closes when one of the precompiled files that
// judging has asked for is built, or nil if none is being built.
func (j *Judge) Warming() <-chan struct{} { return j.compiler.Warmer.Busy() }

// markTransient adds ErrTransient to the errors that it describes.
func markTransient(err error) error {
	for _, shortage := range []error{language.ErrToolchain, syscall.ENOSPC, syscall.EDQUOT, syscall.ENOMEM, syscall.EMFILE, syscall.ENFILE} {
		if errors.Is(err, shortage) {
			return fmt.Errorf("%w: %w", ErrTransient, err)
		}
	}
	return err
}
