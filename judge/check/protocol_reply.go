package check

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"regexp"
	"strconv"
	"strings"

	"gavel/judge/problem"
	"gavel/judge/verdict"
)

const (
	kattisAccepted, kattisRejected = 42, 43

	scoreFile, multiplierFile         = "score.txt", "score_multiplier.txt"
	judgeMessageFile, teamMessageFile = "judgemessage.txt", "teammessage.txt"

	// MaxWords is how many bytes of a program's words are kept for one test.
	MaxWords = 1024
)

// Reply is what a checker or an interactor that exited by itself left behind.
type Reply struct {
	ExitCode       int
	Stdout, Stderr []byte
	Work           fs.FS
}

// Ruling is a jury program's opinion of an output.
type Ruling struct {
	Verdict verdict.Verdict
	// Message is for the author, and Detail for the jury.
	Message, Detail string

	// An accepted output may be given points, or a share of the test's.
	points, share *float64
	// stated is a score that holds whatever the verdict is.
	stated *float64
	// graded means that less than the test's points is not AC, as it is for Kattis.
	graded bool
}

// Read interprets a reply. An error is the jury program's failure.
func Read(checker *problem.Checker, test *problem.Test, r Reply) (Ruling, error) {
	protocol := checker.Protocol
	ruling := Ruling{Verdict: verdict.AC, Detail: Words(r.Stderr), graded: protocol != problem.Kattis}
	var err error
	switch protocol {
	case problem.Kattis:
		err = ruling.readKattis(r)
	case problem.Polygon, problem.Hydro:
		err = ruling.readTestlib(checker, r)
	case problem.Lemon:
		ruling.Detail = cmp.Or(feedback(r, judgeMessageFile), ruling.Detail)
		err = ruling.readShare(r, feedback(r, scoreFile), lemonPoints(test))
	case problem.SYZOJ:
		err = ruling.readShare(r, string(r.Stdout), 100)
	default:
		if r.ExitCode != 0 {
			ruling.Verdict = verdict.WA
		}
	}
	if err != nil && ruling.Detail != "" {
		err = fmt.Errorf("%w: %s", err, ruling.Detail)
	}
	return ruling, err
}

func (ruling *Ruling) readKattis(r Reply) error {
	ruling.Message, ruling.Detail = feedback(r, teamMessageFile), cmp.Or(feedback(r, judgeMessageFile), ruling.Detail)
	switch r.ExitCode {
	case kattisAccepted:
	case kattisRejected:
		ruling.Verdict = verdict.WA
	default:
		return fmt.Errorf("exit status %d is neither %d nor %d", r.ExitCode, kattisAccepted, kattisRejected)
	}
	// A score that is no number is an error only where the test reads it.
	if text := feedback(r, scoreFile); text != "" {
		ruling.points = new(number(text))
	}
	if text := feedback(r, multiplierFile); text != "" {
		ruling.share = new(number(text))
	}
	return nil
}

var testlibReply = regexp.MustCompile(`(?m)^(?:(ok)\b|(wrong answer|wrong output format|unexpected eof)|points (\S+)|partially correct \((\S+)\)|(FAIL))`)

func (ruling *Ruling) readTestlib(checker *problem.Checker, r Reply) error {
	var accepted, rejected, points, percent, failed string
	if match := testlibReply.FindStringSubmatch(string(r.Stderr)); match != nil {
		accepted, rejected, points, percent, failed = match[1], match[2], match[3], match[4], match[5]
	}
	polygon := checker.Protocol == problem.Polygon
	switch {
	case failed != "" && (!polygon || r.ExitCode != 0):
		return errors.New("it reports its own failure")
	case polygon && points != "" && !checker.Percent:
		ruling.points = new(number(points))
	case polygon && points+percent != "":
		ruling.share = new(min(number(points+percent)/100, 1))
	case points != "" || percent != "":
		share := number(points + percent)
		if share > 1 {
			share = min(share/100, 1)
		}
		ruling.share = &share
	case !polygon && accepted != "", polygon && r.ExitCode == 0:
	case !polygon && (rejected != "" || r.ExitCode == 0), r.ExitCode == 1, r.ExitCode == 2, r.ExitCode == 4, r.ExitCode == 8:
		ruling.Verdict = verdict.WA
	default:
		return fmt.Errorf("exit status %d has no meaning", r.ExitCode)
	}
	if !polygon {
		ruling.readHydroOrders(r.Stderr)
	}
	return nil
}

// In Hydro, a line of a checker's message may start with orders that overrule it: status(N) and score(N).
var (
	hydroOrders   = regexp.MustCompile(`(?m)^(?:wrong answer |wrong output format |partially correct \(\S+\)|points 1(?:00)?(?:\.0*)? )?((?:\s*(?:status|score)\(\d+\))+)`)
	hydroOrder    = regexp.MustCompile(`(\w+)\((\d+)`)
	hydroStatuses = map[string]verdict.Verdict{
		"1": verdict.AC, "2": verdict.WA, "3": verdict.TLE, "4": verdict.MLE, "5": verdict.OLE, "6": verdict.RE, "7": verdict.WA, "31": verdict.WA,
	}
)

func (ruling *Ruling) readHydroOrders(message []byte) {
	orders := hydroOrders.FindSubmatch(message)
	if orders == nil {
		return
	}
	for _, order := range hydroOrder.FindAllStringSubmatch(string(orders[1]), -1) {
		if order[1] == "score" {
			ruling.stated = new(number(order[2]))
		} else if status, known := hydroStatuses[order[2]]; known {
			ruling.Verdict, ruling.share = status, nil
		}
	}
}

func (ruling *Ruling) readShare(r Reply, score string, full float64) error {
	if r.ExitCode != 0 {
		return fmt.Errorf("exit status %d", r.ExitCode)
	}
	ruling.share = new(number(score) / full)
	return nil
}

// Score gives the ruling its final verdict and its score on a test.
// An error is the jury program's failure.
func (ruling Ruling) Score(test *problem.Test) (verdict.Verdict, float64, error) {
	if stated := ruling.stated; stated != nil {
		ruling.stated = nil
		v, _, err := ruling.Score(test)
		return v, *stated, err
	}
	if !ruling.graded {
		if err := ruling.checkScoreFiles(test); err != nil {
			return verdict.JE, 0, err
		}
		if test.CheckerScore == problem.ScoreIgnored {
			ruling.points, ruling.share = nil, nil
		}
	}
	if ruling.Verdict != verdict.AC {
		return ruling.Verdict, test.FailPoints, nil
	}
	score, share := test.Points, 1.0
	switch {
	case ruling.share != nil:
		score, share = test.Points**ruling.share, *ruling.share
	case ruling.points != nil && !ruling.graded:
		score = *ruling.points
	case ruling.points != nil:
		score = *ruling.points
		if share = math.Ceil(min(score, 1)); test.Points > 0 {
			score = min(score, test.Points)
			share = score / test.Points
		}
	}
	switch {
	case math.IsNaN(score) || !(0 <= share && share <= 1):
		return verdict.JE, 0, errors.New("its score is no number, or out of range")
	case ruling.graded && share == 0:
		return verdict.WA, test.FailPoints, nil
	case ruling.graded && share < 1:
		return verdict.Partial, score, nil
	}
	return verdict.AC, score, nil
}

func (ruling Ruling) checkScoreFiles(test *problem.Test) error {
	written := ruling.points != nil || ruling.share != nil
	switch {
	case test.CheckerScore == problem.ScoreIgnored:
	case written && test.CheckerScore == problem.ScoreForbidden:
		return errors.New("it wrote a score for a test that is passed or failed")
	case ruling.Verdict != verdict.AC && (test.CheckerScore == problem.ScoreReplaces || ruling.points != nil && *ruling.points == 0):
		// Real validators write these, and they say nothing against the rejection.
	case written && ruling.Verdict != verdict.AC:
		return errors.New("it wrote a score for an output that it rejected")
	case ruling.points != nil && ruling.share != nil:
		return fmt.Errorf("it wrote both %s and %s", scoreFile, multiplierFile)
	case test.CheckerScore == problem.ScoreRequired && ruling.Verdict == verdict.AC && ruling.points == nil:
		return fmt.Errorf("it accepted without writing %s", scoreFile)
	case test.CheckerScore == problem.ScoreOptional && ruling.points != nil && (*ruling.points < 0 || *ruling.points > test.Points*(1+1e-9)):
		return fmt.Errorf("its score %v is not between 0 and the test's %v", *ruling.points, test.Points)
	}
	return nil
}

// number reads the first word of text, and gives NaN unless that is a finite number.
func number(text string) float64 {
	for word := range strings.FieldsSeq(text) {
		if value, err := strconv.ParseFloat(word, 64); err == nil && !math.IsInf(value, 0) {
			return value
		}
		break
	}
	return math.NaN()
}

func feedback(r Reply, name string) string {
	if info, err := fs.Lstat(r.Work, FeedbackDir+name); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := r.Work.Open(FeedbackDir + name)
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, MaxWords+1))
	return Words(text)
}

// Words makes the start of a program's output fit to store and show.
func Words(output []byte) string {
	text := strings.TrimSpace(strings.ToValidUTF8(string(output[:min(len(output), MaxWords)]), "\uFFFD"))
	if len(output) > MaxWords {
		text += "…"
	}
	return text
}
