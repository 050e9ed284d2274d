package clics

// Right is a set of things that a reader may see beyond what is public.
type Right uint8

// The rights.
const (
	// SeesProblems is to know which problems the labels stand for, and that before the start.
	SeesProblems Right = 1 << iota
	// SeesMessages is needed for any clarification.
	SeesMessages
	// SeesThrough is to see frozen verdicts, runs and hidden teams.
	SeesThrough
	// Judges is to see every team's sources, questions and accounts.
	Judges
)

// Reader is whom an answer is for. The zero value is the public.
type Reader struct {
	Rights  Right
	Team    string
	Account string
}

// Has reports whether the reader has all of the rights.
func (r Reader) Has(rights Right) bool { return r.Rights&rights == rights }

// Covers reports whether the reader sees all that another does.
func (r Reader) Covers(other Reader) bool {
	return r.Has(other.Rights) && r.Team == other.Team && r.Account == other.Account
}

// audience is a set of readers. The zero value is nobody.
type audience struct {
	// Whoever has the right, or is the team or the account, belongs. If it is open, everyone does.
	team, account string
	right         Right
	open          bool
	// needs is asked of all of them.
	needs Right
}

var everyone = audience{open: true}

func (a audience) includes(r Reader) bool {
	return r.Has(a.needs) && (a.open || r.Rights&a.right != 0 || a.team != "" && a.team == r.Team || a.account != "" && a.account == r.Account)
}

func (a audience) openIf(open bool) audience {
	if open {
		return audience{open: true, needs: a.needs}
	}
	return a
}
