package language

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"gavel/judge/sandbox"
)

// warmUp describes files that make a compiler faster, such as a precompiled header.
type warmUp struct {
	// command, run on one file of our own, leaves them in {cache}.
	file, source string
	command      []string
	// flags and runFlags stand for {fast} in Compile and in Run, once they are there.
	flags, runFlags []string
	// suits reports whether they may be used for a source; nil means always.
	suits func(layout) bool
	// partial marks files that leave something out, so that an error with them proves nothing.
	partial bool
	// lazy ones are built only once a source has asked for them.
	lazy bool
	// required makes a compilation wait for them, where it would only do the same work.
	required bool
}

const (
	// scratchCache is {cache} for a compiler that has no warm files. Being hidden, it is not kept.
	scratchCache = sandbox.WorkDir + "/.cache"
	// unusedFor is how long the files of an older toolchain stay, for gavels that still use it.
	unusedFor = 7 * 24 * time.Hour
)

var warmLimits = sandbox.Limits{CPU: 5 * time.Minute, Wall: 15 * time.Minute, Memory: 2 << 30, Output: 16 << 20, Work: 1 << 30}

// Warmer builds each language's warm files in the background, once for the whole machine.
type Warmer struct {
	sandbox *sandbox.Sandbox
	dir     string
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu    sync.Mutex
	tried map[string]chan struct{} // by folder name; closed when the build has ended
}

func newWarmer(s *sandbox.Sandbox, dir string) *Warmer {
	w := &Warmer{sandbox: s, dir: dir, tried: map[string]chan struct{}{}}
	w.ctx, w.cancel = context.WithCancel(context.Background())
	return w
}

// Warm returns when the language is as fast as it will get. A build that fails is logged.
func (w *Warmer) Warm(ctx context.Context, l *Language) error {
	for _, u := range l.warm {
		if u.lazy {
			continue
		}
		if err := w.await(ctx, l, u); err != nil {
			return err
		}
	}
	l.recallVersion(filepath.Join(filepath.Dir(w.dir), l.ID+".version"))
	return nil
}

func (w *Warmer) await(ctx context.Context, l *Language, u *warmUp) error {
	_, ended, err := w.start(l, u)
	if err != nil {
		return err
	}
	select {
	case <-ended:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Busy returns a channel that closes when the builds now running have ended, or nil if none runs.
func (w *Warmer) Busy() <-chan struct{} {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, ended := range w.tried {
		select {
		case <-ended:
		default:
			return ended
		}
	}
	return nil
}

// Close stops any build.
func (w *Warmer) Close() {
	w.cancel()
	w.running.Wait()
}

// use returns the best warm files that suit a source and are there, and where a compiler
// finds them; or nil. It sees to it that the very best are there next time.
func (w *Warmer) use(ctx context.Context, l *Language, source layout, whole bool) (_ *warmUp, dir string, _ error) {
	best := true
	for _, u := range l.warm {
		if whole && u.partial || u.suits != nil && !u.suits(source) {
			continue
		}
		name, err := u.folder(l)
		if err == nil && u.required {
			err = w.await(ctx, l, u)
		} else if err == nil && best && !whole {
			_, _, err = w.start(l, u)
		}
		if err != nil {
			return nil, "", err
		}
		if best = false; w.exists(name) {
			return u, path.Join(sandbox.SharedDir, name), nil
		}
	}
	return nil, "", nil
}

// runFlags are {fast} for running a program now.
func (w *Warmer) runFlags(l *Language) []string {
	if len(l.warm) == 0 || l.warm[0].runFlags == nil {
		return nil
	}
	name, _, err := w.start(l, l.warm[0])
	if err != nil || !w.exists(name) {
		return nil
	}
	return expand(l.warm[0].runFlags, map[string][]string{"{cache}": {path.Join(sandbox.SharedDir, name)}})
}

// folder names the files after all that they depend on.
func (u *warmUp) folder(l *Language) (string, error) {
	fingerprint, err := l.Fingerprint()
	hash := sha256.Sum256(fmt.Append(nil, fingerprint, u.command, u.source))
	return fmt.Sprintf("%s.%x", l.ID, hash[:8]), err
}

// exists also marks the files as in use.
func (w *Warmer) exists(name string) bool {
	return !errors.Is(os.Chtimes(filepath.Join(w.dir, name), time.Time{}, time.Now()), fs.ErrNotExist)
}

func (w *Warmer) start(l *Language, u *warmUp) (name string, ended chan struct{}, err error) {
	if name, err = u.folder(l); err != nil {
		return "", nil, err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.tried[name] != nil {
		return name, w.tried[name], nil
	}
	ended = make(chan struct{})
	w.tried[name] = ended
	if w.exists(name) {
		close(ended)
		return name, ended, nil
	}
	w.running.Go(func() {
		defer close(ended)
		if err := w.build(l, u, name); err != nil && w.ctx.Err() == nil {
			slog.Warn("a compiler stays without its fast path", "language", l.ID, "error", err)
		}
	})
	return name, ended, nil
}

func (w *Warmer) build(l *Language, u *warmUp, name string) error {
	unlock, err := w.lock(l)
	if err != nil {
		return err
	}
	defer unlock()
	if w.exists(name) {
		return nil // Another gavel was first.
	}
	w.removeUnused(l)
	values := l.values()
	values["{cache}"], values["{sources}"] = []string{sandbox.WorkDir + "/cache"}, []string{u.file}
	box := w.sandbox.NewBox()
	defer box.Close()
	_, err = box.Run(w.ctx, &sandbox.Command{
		Args: expand(u.command, values), Env: expand(l.Env, values), Limits: warmLimits,
		Files: []sandbox.File{{Name: "cache/"}, sandbox.Bytes(u.file, []byte(u.source))},
		Collect: func(work *os.Root, usage *sandbox.Usage) error {
			if !usage.Succeeded() {
				return fmt.Errorf("%s: %s", usage.Ending(), readable(usage.Stderr))
			}
			return w.install(work.FS(), l.ID+".partial", name)
		},
	})
	return err
}

// lock keeps other gavels from building the same language's files.
func (w *Warmer) lock(l *Language) (unlock func(), err error) {
	file, err := os.OpenFile(filepath.Join(filepath.Dir(w.dir), l.ID+".lock"), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	unlock = func() { _ = file.Close() }
	for errors.Is(unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK) {
		select {
		case <-w.ctx.Done():
			unlock()
			return nil, w.ctx.Err()
		case <-time.After(100 * time.Millisecond):
		}
	}
	return unlock, nil
}

func (w *Warmer) removeUnused(l *Language) {
	folders, _ := filepath.Glob(filepath.Join(literal(w.dir), l.ID+".*"))
	for _, folder := range folders {
		if info, err := os.Stat(folder); err == nil && (time.Since(info.ModTime()) > unusedFor || filepath.Ext(folder) == ".partial") {
			_ = os.RemoveAll(folder) // It only takes room.
		}
	}
}

// install copies the built files out. They are on the disk before they get
// their name, since half a header would fail good code after a power cut.
func (w *Warmer) install(work fs.FS, partial, name string) error {
	partial = filepath.Join(w.dir, partial)
	built, err := fs.Sub(work, "cache")
	if err == nil {
		err = os.CopyFS(partial, built)
	}
	if err == nil {
		err = filepath.WalkDir(partial, func(path string, _ fs.DirEntry, err error) error {
			return errors.Join(err, shareAndSync(path))
		})
	}
	if err != nil {
		return errors.Join(err, os.RemoveAll(partial))
	}
	return os.Rename(partial, filepath.Join(w.dir, name))
}

// shareAndSync lets programs read the file under their own user id, whatever our umask.
func shareAndSync(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Chmod(0o755), file.Sync(), file.Close())
}

func makeShared(dir string) error {
	return errors.Join(os.MkdirAll(dir, 0o700), os.Chmod(dir, 0o755))
}
