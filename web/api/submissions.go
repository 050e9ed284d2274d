package api

import (
	"archive/zip"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"

	"github.com/gofiber/fiber/v2"

	"gavel/judge"
	"gavel/judge/verdict"
	"gavel/store"
	"gavel/web/route"
	"gavel/web/service"
	"gavel/web/service/school"
)

type watchQuery struct {
	// Wait is a duration, such as 30s.
	Wait string `json:"wait"`
	Seen *int   `json:"seen"`
}

type sourceQuery struct {
	File string `json:"file"`
}

type runOutput struct {
	Verdict  verdict.Verdict `json:"verdict"`
	Message  string          `json:"message"`
	Stdout   string          `json:"stdout"`
	Stderr   string          `json:"stderr"`
	ExitCode int             `json:"exit_code"`
	TimeMS   int64           `json:"time_ms"`
	MemoryKB int64           `json:"memory_kb"`
}

type newComment struct {
	Text string `json:"text"`
}

func (a api) submissionRoutes() []route.Route {
	const kind, ok = "submission", http.StatusOK
	return []route.Route{
		takingDraft(raw("POST /submissions", service.OpSubmit, http.StatusAccepted, "Submit a source", "", "",
			func(r *route.Request, _ none) (service.Submission, error) { return submitDraft(r, a.Submit) })),
		endpoint("GET /submissions", service.OpList, ok, "List submissions", a.submissions),
		endpoint("GET /submissions/by-key", service.OpRead, ok, "Find a submission by its Idempotency-Key header",
			func(r *route.Request, _ none) (service.Submission, error) {
				return a.SubmissionByKey(r.Scope(), r.Caller, r.Caller.Key)
			}),
		endpoint("GET /submissions/:id", service.OpWatch, ok, "Get a submission, or wait for its verdict", numbered(kind, a.submission)),
		raw("GET /submissions/:id/source", service.OpRead, ok, "Download what was submitted", "", anyFile, numbered(kind, a.source)),
		endpoint("GET /submissions/:id/comments", service.OpRead, ok, "List the comments on a submission", get(kind, a.Review)),
		endpoint("POST /submissions/:id/comments", service.OpManage, http.StatusCreated, "Comment on a pupil's submission",
			numbered(kind, func(r *route.Request, id uint64, in newComment) (school.Review, error) {
				return a.AddComment(r.Scope(), r.Caller, id, in.Text)
			})),
		endpoint("DELETE /submissions/:id/comments/:comment", service.OpManage, ok, "Delete a comment", numbered(kind, a.deleteComment)),
		takingDraft(raw("POST /runs", service.OpRun, ok, "Run a source on one's own input", "", "", a.run)),
		takingDraft(raw("POST /runs/samples", service.OpRun, ok, "Judge a source on a problem's samples", "", "", a.runSamples)),
	}
}

// takingDraft declares the body of a route that calls readDraft.
func takingDraft(r route.Route) route.Route {
	r.Contract.Body, r.Contract.Takes = typeOf[draft](), fiber.MIMEMultipartForm
	return r
}

func submitDraft(r *route.Request, submit func(context.Context, service.Caller, string, judge.Source) (service.Submission, error)) (service.Submission, error) {
	d, source, err := readDraft(r)
	if err != nil {
		return service.Submission{}, err
	}
	if d.Problem == "" {
		return service.Submission{}, service.Errorf(service.Invalid, `Name the problem in the field "problem".`)
	}
	sub, err := submit(r.Scope(), r.Caller, string(d.Problem), source)
	if err == nil {
		r.Location(fmt.Sprintf("%s/submissions/%d", Prefix, sub.ID))
	}
	return sub, err
}

func (a api) run(r *route.Request, _ none) (runOutput, error) {
	d, source, err := readDraft(r)
	if err != nil {
		return runOutput{}, err
	}
	out, err := a.CustomRun(r.Scope(), r.Caller, string(d.Problem), source, []byte(d.Input))
	return runOutput{out.Verdict, out.Message, string(out.Stdout), string(out.Stderr), out.ExitCode, out.TimeMS, out.MemoryKB}, err
}

func (a api) runSamples(r *route.Request, _ none) (verdict.Result, error) {
	d, source, err := readDraft(r)
	if err != nil {
		return verdict.Result{}, err
	}
	return a.RunSamples(r.Scope(), r.Caller, string(d.Problem), source)
}

func (a api) submission(r *route.Request, id uint64, q watchQuery) (service.Submission, error) {
	wait, err := route.Duration("wait", cmp.Or(q.Wait, "0"))
	if err != nil {
		return service.Submission{}, err
	}
	return a.Watch(r.Scope(), r.Caller, id, wait, *cmp.Or(q.Seen, new(-1)))
}

func (a api) submissions(r *route.Request, q service.SubmissionQuery) (service.SubmissionList, error) {
	found, err := a.Submissions(r.Scope(), r.Caller, q)
	r.MarkAge(found.AsOf)
	return found, err
}

func (a api) deleteComment(r *route.Request, id uint64, _ none) (school.Review, error) {
	comment, err := pathNumber(r, "comment")
	if err != nil {
		return school.Review{}, err
	}
	return a.DeleteComment(r.Scope(), r.Caller, id, comment)
}

// source sends one file unchanged, or several in a zip.
func (a api) source(r *route.Request, id uint64, q sourceQuery) (none, error) {
	source, err := a.Source(r.Caller, id)
	if err != nil {
		return none{}, err
	}
	files := source.Files
	if q.File != "" {
		if files = slices.DeleteFunc(files, func(f store.SourceFile) bool { return f.Name != q.File }); len(files) == 0 {
			return none{}, service.Errorf(service.NotFound, "The submission has no file %.100q.", q.File)
		}
	}
	if len(files) == 1 {
		r.Download(path.Base(files[0].Name))
		return none{}, r.Send(files[0].Data)
	}
	r.Download(fmt.Sprintf("%d.zip", id))
	return none{}, WriteZip(r, files)
}

// WriteZip packs a submission's files.
func WriteZip(w io.Writer, files []store.SourceFile) error {
	archive := zip.NewWriter(w)
	for _, f := range files {
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: f.Name, Method: zip.Store})
		if err != nil {
			return err
		}
		if _, err := entry.Write(f.Data); err != nil {
			return err
		}
	}
	return archive.Close()
}
