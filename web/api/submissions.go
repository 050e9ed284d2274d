package api

import (
	"archive/zip"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"

	"gavel/judge/verdict"
	"gavel/store"
	"gavel/web/route"
	"gavel/web/service"
)

func (a api) submit(r *route.Request) error {
	d, source, err := readDraft(r)
	if err != nil {
		return err
	}
	if d.Problem == "" {
		return service.Errorf(service.Invalid, `Name the problem in the field "problem".`)
	}
	sub, err := a.Submit(r.Scope(), r.Caller, string(d.Problem), source)
	if err == nil {
		r.Location(fmt.Sprintf("%s/submissions/%d", Prefix, sub.ID))
	}
	return reply(r, http.StatusAccepted)(sub, err)
}

func (a api) run(r *route.Request) error {
	d, source, err := readDraft(r)
	if err != nil {
		return err
	}
	out, err := a.CustomRun(r.Scope(), r.Caller, string(d.Problem), source, []byte(d.Input))
	return reply(r, http.StatusOK)(map[string]any{
		"verdict": out.Verdict, "message": out.Message, "stdout": string(out.Stdout), "stderr": string(out.Stderr),
		"exit_code": out.ExitCode, "time_ms": out.TimeMS, "memory_kb": out.MemoryKB,
	}, err)
}

func (a api) submission(r *route.Request) error {
	id, err := pathNumber(r, "submission")
	if err != nil {
		return err
	}
	q := query{Request: r}
	seen := q.number("seen", -1)
	wait, err := route.Duration("wait", r.Query("wait", "0"))
	if err = cmp.Or(err, q.err); err != nil {
		return err
	}
	return reply(r, http.StatusOK)(a.Watch(r.Scope(), r.Caller, id, wait, seen))
}

func (a api) submissionByKey(r *route.Request) error {
	return reply(r, http.StatusOK)(a.SubmissionByKey(r.Scope(), r.Caller, r.Caller.Key))
}

func (a api) submissions(r *route.Request) error {
	q := query{Request: r}
	selection := service.SubmissionQuery{
		User: r.Query("user"), Problem: r.Query("problem"), Verdict: verdict.Verdict(strings.ToUpper(r.Query("verdict"))),
		Before: uint64(q.number("before", 0)), Limit: q.number("limit", 0),
	}
	if q.err != nil {
		return q.err
	}
	list, err := a.Submissions(r.Scope(), r.Caller, selection)
	r.MarkAge(list.AsOf)
	return reply(r, http.StatusOK)(list, err)
}

// source sends one file unchanged, or several in a zip.
func (a api) source(r *route.Request) error {
	id, err := pathNumber(r, "submission")
	if err != nil {
		return err
	}
	source, err := a.Source(r.Caller, id)
	if err != nil {
		return err
	}
	files := source.Files
	if name := r.Query("file"); name != "" {
		if files = slices.DeleteFunc(files, func(f store.SourceFile) bool { return f.Name != name }); len(files) == 0 {
			return service.Errorf(service.NotFound, "The submission has no file %.100q.", name)
		}
	}
	if len(files) == 1 {
		r.Download(path.Base(files[0].Name))
		return r.Send(files[0].Data)
	}
	r.Download(fmt.Sprintf("%d.zip", id))
	return writeZip(r, files)
}

func writeZip(w io.Writer, files []store.SourceFile) error {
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
