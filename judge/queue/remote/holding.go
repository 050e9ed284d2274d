package remote

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"runtime/debug"
	"sync/atomic"
	"time"

	"gavel/admit"
	"gavel/admit/timing"
	"gavel/judge"
	"gavel/judge/verdict"
)

const (
	// messagePatience bounds a claim or a delivery, and filePatience the fetching of one file.
	messagePatience = time.Minute
	filePatience    = 10 * time.Minute
	// spareTickets are held beyond two for each slot, one being judged and one delivered.
	// More can only be forgeries.
	spareTickets = 64
)

// holding is a ticket that the node has taken. The Worker's lock guards it.
type holding struct {
	cancel   func()
	judging  bool
	tests    []verdict.Test
	reported int
}

func (w *Worker) take(working context.Context, ticket string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.held[ticket] != nil || len(w.held) >= 2*w.Machine.Slots+spareTickets {
		return
	}
	ctx, cancel := context.WithCancel(working)
	h := &holding{cancel: cancel}
	w.held[ticket] = h
	w.jobs.Go(func() {
		defer w.locked(func() { delete(w.held, ticket) })
		defer cancel()
		var job work
		encoded, err := w.ask(ctx, claimPath, claim{Node: w.id, Ticket: ticket})
		if err != nil || json.Unmarshal(encoded, &job) != nil {
			return // it was forged, or home takes it back
		}
		o := outcome{Ticket: ticket, ID: job.ID, Digest: digest(encoded)}
		w.locked(func() { h.judging = true })
		if err := w.judge(ctx, &job, h, &o); err != nil {
			o.Failure = err.Error()
		}
		w.locked(func() { h.judging = false })
		w.deliver(ctx, o)
	})
}

// meter adds up the CPU time of a job's turns.
type meter struct {
	*admit.Job
	cpu atomic.Int64
}

func (m *meter) Charge(cpu time.Duration) {
	m.cpu.Add(int64(cpu))
	m.Job.Charge(cpu)
}

func (w *Worker) judge(ctx context.Context, job *work, h *holding, o *outcome) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			w.Log.Error("judging panicked", "submission", job.ID, "stack", string(debug.Stack()))
			err = fmt.Errorf("judging panicked: %v", cause)
		}
	}()
	job.Problem.LanguageTerms = job.Terms
	release, err := w.Cache.provide(ctx, &job.Problem, func(ctx context.Context, hash string) (io.ReadCloser, error) {
		return w.post(ctx, filePatience, filePath, claim{w.id, o.Ticket, hash})
	})
	defer release()
	if err != nil {
		return err
	}
	turns := &meter{Job: w.Gate.Scheduler().Begin(ctx)}
	defer turns.Close()
	o.Result, err = w.Judge.Judge(ctx, judge.Job{
		Problem: &job.Problem, Source: job.Source, Turns: turns,
		OnTest: func(t verdict.Test) { w.locked(func() { h.tests = append(h.tests, t) }) },
	})
	o.CPU = time.Duration(turns.cpu.Load())
	return err
}

// deliver keeps an outcome until home takes it. A stopping node does not wait
// for a home that is down, which will judge the submission again.
func (w *Worker) deliver(ctx context.Context, o outcome) {
	for {
		_, err := w.ask(ctx, outcomePath, o)
		if state, _ := w.State(); err == nil || o.Failure != "" || state == Draining || timing.Sleep(ctx, beatEvery/2) != nil {
			return
		}
	}
}

// ask sends home a message, and reads its answer.
func (w *Worker) ask(ctx context.Context, path string, message any) ([]byte, error) {
	body, err := w.post(ctx, messagePatience, path, message)
	if err != nil {
		return nil, err
	}
	answer, err := io.ReadAll(body)
	return answer, errors.Join(err, body.Close())
}

func (w *Worker) post(ctx context.Context, patience time.Duration, path string, message any) (io.ReadCloser, error) {
	data, err := json.Marshal(message)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://home"+path, bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	response, err := (&http.Client{Transport: w.Home, Timeout: patience}).Do(request)
	if err != nil {
		return nil, errors.Unwrap(err) // without the URL, which is not home's own
	}
	if response.StatusCode != http.StatusOK {
		return nil, errors.Join(fmt.Errorf("the home node answered %s", response.Status), response.Body.Close())
	}
	return response.Body, nil
}
