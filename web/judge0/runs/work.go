package runs

import (
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"syscall"
	"time"

	"gavel/admit"
	"gavel/judge"
	"gavel/judge/language"
	"gavel/judge/problem/tree"
	"gavel/judge/queue"
	"gavel/web/judge0/wire"
)

const (
	// mostFailures is how often our own failure is met before it is a run's result.
	mostFailures = 3
	failurePause = 200 * time.Millisecond
)

type attempter func(job *admit.Job, tokens []string) error

// work sees runs of one program through to their results.
func (r *Runner) work(job *admit.Job, tokens []string, attempt attempter) {
	defer job.Close()
	for _, token := range tokens {
		r.begin(token)
	}
	for failures := 1; ; failures++ {
		err := attempt(job, tokens)
		if err == nil || r.ctx.Err() != nil {
			return
		}
		if failures == mostFailures || errors.Is(err, queue.ErrDeadly) {
			slog.Error("could not run a Judge0 submission", "run", tokens[0], "error", err)
			r.abandon(tokens)
			return
		}
		job.Release()
		time.Sleep(failurePause)
	}
}

func (r *Runner) attempt(job *admit.Job, tokens []string) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	left, err := r.unfinished(tokens)
	if err != nil || len(left) == 0 {
		return err
	}
	batch, err := programOf(&left[0].Request)
	if err == nil {
		batch.Turns = job
		for _, s := range left {
			batch.Runs = append(batch.Runs, runOf(&s.Request, r.Rules.Bounds, func(result wire.Result) { r.conclude(s, result) }))
		}
		err = r.judge.RunBatch(r.ctx, batch)
	}
	result := wire.Result{Status: wire.ExecFormatError, Message: "The compiler made no program that can be started. Check compiler_options."}
	if failure, refused := errors.AsType[*language.CompileError](err); refused {
		result = wire.Result{Status: wire.CompilationError, CompileOutput: []byte(failure.Message)}
	} else if !errors.Is(err, syscall.ENOEXEC) {
		return err
	}
	for _, s := range left {
		r.conclude(s, result)
	}
	return nil
}

// unfinished reads the runs that still need running.
func (r *Runner) unfinished(tokens []string) (left []*wire.Submission, _ error) {
	for _, token := range tokens {
		if e, found := r.Find(token); !found || e.Status.Final() {
			continue
		}
		switch s, err := r.Read(token, true); {
		case err != nil:
			return nil, err
		case s == nil:
		case s.Status.Final(): // Its file is damaged.
			r.conclude(s, s.Result)
		default:
			left = append(left, s)
		}
	}
	return left, nil
}

func (r *Runner) abandon(tokens []string) {
	for _, token := range tokens {
		// Without its request a run gets no callback, but still a result.
		if s, _ := r.Read(token, true); s != nil && !s.Status.Final() {
			r.conclude(s, wire.Result{Status: wire.InternalError, Message: "The server failed to run this. Its log has the cause."})
		}
	}
}

func (r *Runner) conclude(s *wire.Submission, result wire.Result) {
	r.finish(s.Token, result)
	if len(s.Callback) > 0 {
		r.owe(callback{s.Token, string(s.Callback)})
	}
}

// programOf is a batch with a request's program, and no runs yet.
func programOf(request *wire.Request) (judge.Batch, error) {
	l := wire.LanguageOf(request.Language)
	batch := judge.Batch{Language: l.Own, Source: judge.SourceFile{Name: l.SourceFile, Data: request.Source}}
	batch.Flags, _ = wire.Split(request.Options) // Reading the request checked them.
	if len(request.Zip) == 0 {
		return batch, nil
	}
	files, err := tree.Unpack(request.Zip, wire.MaxZipEntries, wire.MaxUnzipped)
	if err != nil {
		return batch, &language.CompileError{Message: "additional_files: " + err.Error()}
	}
	for _, f := range files {
		batch.Files = append(batch.Files, judge.SourceFile(f))
	}
	return batch, nil
}
