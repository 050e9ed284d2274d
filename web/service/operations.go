package service

import (
	"time"

	"gavel/admit"
)

// Operation is a kind of request. It settles the class, quota and limits of every
// route that performs it, so no client can claim a class and no door is cheaper
// than another.
type Operation struct {
	// Name is the "route" of quota rules and metrics.
	Name string
	// BodyLimit is the largest body, in bytes.
	BodyLimit int64
	// Timeout bounds the request from its headers to its answer.
	Timeout time.Duration
	// Streams means that the handler reads the body itself, as it arrives.
	Streams bool
	// Lingers means that the work is stopped if the caller leaves.
	Lingers bool

	class admit.Class
	kind  admit.Kind
	needs admit.Resource
	staff bool
	// graded means that an event may raise it to the critical class.
	graded bool
	// unplaced means that its path names no event, so the caller's most urgent one serves.
	unplaced bool
}

const (
	formLimit = 8 << 10
	// MaxWait is the longest that one request waits for a verdict.
	MaxWait = time.Minute
	quick   = 30 * time.Second
)

// The operations.
var (
	// OpStatic needs no identity, quota or permit: embedded files and health checks.
	OpStatic = &Operation{Name: "static", Timeout: quick}
	// OpRead reads one thing, and OpList a list that may come from the cache.
	OpRead = &Operation{Name: "read", Timeout: quick, class: admit.Interactive, kind: admit.Read, graded: true}
	OpList = &Operation{Name: "list", Timeout: quick, class: admit.Interactive, kind: admit.View}
	// OpWatch waits for a verdict.
	OpWatch = &Operation{Name: "watch", Timeout: MaxWait + quick, Lingers: true, class: admit.Interactive, kind: admit.Read}
	// OpWrite is a small change to the caller's own account.
	OpWrite = &Operation{Name: "write", BodyLimit: formLimit, Timeout: quick, class: admit.Interactive, kind: admit.Write, graded: true}
	// OpSignIn checks or sets a password for someone who is not signed in.
	OpSignIn = &Operation{Name: "sign-in", BodyLimit: formLimit, Timeout: quick, class: admit.SignIn, kind: admit.Write}
	// OpSubmit is a submission.
	OpSubmit = &Operation{Name: "submit", BodyLimit: 32 << 20, Timeout: 5 * time.Minute, class: admit.Interactive, kind: admit.Submit, graded: true}
	// OpRun is a custom run.
	OpRun = &Operation{Name: "run", BodyLimit: 8 << 20, Timeout: 2 * time.Minute, Lingers: true, class: admit.Interactive, kind: admit.Run}
	// OpOperate is an admin's quick read or change: accounts, publishing, jobs, admission, metrics.
	// A teacher's is interactive.
	OpOperate = &Operation{Name: "operate", BodyLimit: formLimit, Timeout: quick, class: admit.Control, kind: admit.Write, staff: true}
	// OpManage is a teacher's change, such as to a course or to homework.
	OpManage = &Operation{Name: "manage", BodyLimit: 512 << 10, Timeout: quick, class: admit.Interactive, kind: admit.Write, staff: true}
	// OpContestWrite is a change within a contest, whose jury need not be teachers.
	OpContestWrite = &Operation{Name: "contest-write", BodyLimit: 256 << 10, Timeout: quick, class: admit.Interactive, kind: admit.Write, graded: true}
	// OpLookUp is the read with which a client finds where to submit, and OpPrint prints in the caller's contest.
	OpLookUp = &Operation{Name: "read", Timeout: quick, class: admit.Interactive, kind: admit.Read, graded: true, unplaced: true}
	OpPrint  = &Operation{Name: "contest-write", BodyLimit: 256 << 10, Timeout: quick, class: admit.Interactive, kind: admit.Write, graded: true, unplaced: true}
	// OpFollow reads a contest's event feed as it grows.
	OpFollow = &Operation{Name: "follow", Timeout: 24 * time.Hour, class: admit.Interactive, kind: admit.Read}
	// OpContestImport uploads a contest's files or an event feed, and OpContestExport downloads from a contest.
	OpContestImport = &Operation{
		Name: "contest-import", BodyLimit: 1 << 30, Timeout: time.Hour, Streams: true,
		class: admit.Interactive, kind: admit.Write, needs: admit.Uploads, staff: true,
	}
	OpContestExport = &Operation{Name: "contest-export", Timeout: time.Hour, class: admit.Batch, kind: admit.Read, needs: admit.Jobs}
	// OpImport uploads a package or a bank.
	OpImport = &Operation{
		Name: "import", BodyLimit: 8 << 30, Timeout: 6 * time.Hour, Streams: true,
		class: admit.Batch, kind: admit.Write, needs: admit.Uploads, staff: true,
	}
	// OpExport downloads a package.
	OpExport = &Operation{Name: "export", Timeout: 6 * time.Hour, class: admit.Batch, kind: admit.Read, needs: admit.Jobs, staff: true}
	// OpEdit changes a problem, which may compile and run the jury's programs.
	OpEdit = &Operation{Name: "edit", BodyLimit: 16 << 20, Timeout: time.Hour, Lingers: true, class: admit.Batch, kind: admit.Write, staff: true}
	// OpPreview renders a statement that is being typed.
	OpPreview = &Operation{Name: "preview", BodyLimit: OpEdit.BodyLimit, Timeout: quick, class: admit.Batch, kind: admit.Read, staff: true}
	// OpRoster sends a table, which a page's form holds in base64.
	OpRoster = &Operation{Name: "roster", BodyLimit: 12 << 20, Timeout: time.Hour, class: admit.Batch, kind: admit.Write, staff: true}
	// OpQueueRuns queues custom runs whose results are kept for a while, as Judge0's submissions are.
	OpQueueRuns = &Operation{Name: OpRun.Name, BodyLimit: 16 << 20, Timeout: 5 * time.Minute, Lingers: true, class: admit.Interactive, kind: admit.Submit}
	// OpDoctor checks the machine, which takes a compilation in each language.
	OpDoctor = &Operation{Name: "doctor", BodyLimit: formLimit, Timeout: 10 * time.Minute, Lingers: true, class: admit.Interactive, kind: admit.Write, staff: true}
	// OpMaintain backs up, checks or reclaims the store. Overload and a full disk are when it is needed most.
	OpMaintain = &Operation{Name: "maintain", Timeout: 24 * time.Hour, Lingers: true, class: admit.Control, kind: admit.Read, staff: true}
)
