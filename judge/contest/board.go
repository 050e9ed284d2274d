package contest

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// Team is one entry of the standings.
type Team struct {
	ID           string `json:"id"`
	Name         string `json:"name"`
	Organization string `json:"organization,omitempty"`
	// Categories name the groups that it is also ranked in.
	Categories []string `json:"categories,omitempty"`
	// Hidden and Disqualified teams are not ranked, and take no first solve.
	Hidden       bool `json:"hidden,omitempty"`
	Disqualified bool `json:"disqualified,omitempty"`
	// Extra is time that this team has beyond the contest's length.
	Extra time.Duration `json:"extra,omitempty"`
	// Adjustment is minutes that the jury adds to its penalty, or takes from it.
	Adjustment int `json:"adjustment,omitempty"`
}

// MostExtra is how long after the contest's end its last team ends.
func MostExtra(teams []Team) (extra time.Duration) {
	for i := range teams {
		extra = max(extra, teams[i].Extra)
	}
	return extra
}

// Setup is all that standings depend on, besides the attempts.
type Setup struct {
	Rules    Rules
	Length   time.Duration
	Problems []string
	Teams    []Team
	// Freeze is the last part of Length. The board takes every attempt from its
	// start on as pending, and never learns their verdicts.
	Freeze time.Duration
}

// Row is one team's line in the standings.
type Row struct {
	// Rank is shared by equal rows, and the next ranks stay empty.
	Rank int `json:"rank"`
	// Overall is the rank among all teams, where Rank is within a category.
	Overall      int      `json:"overall,omitempty"`
	Team         string   `json:"team"`
	Name         string   `json:"name"`
	Organization string   `json:"organization,omitempty"`
	Categories   []string `json:"categories,omitempty"`
	Solved       int      `json:"solved"`
	// Penalty and LastSolve are in minutes, under ICPC rules. The others have a Score.
	Penalty   int     `json:"penalty"`
	LastSolve int     `json:"last_solve,omitempty"`
	Score     float64 `json:"score,omitempty"`
	// Cells are in the order of the problems.
	Cells []Cell `json:"cells"`
}

// line is a ranked team's state on a board.
type line struct {
	Row
	team     *Team
	attempts [][]*Attempt // those that count, in order, by problem
}

// Board is standings that are kept up to date. It is not safe for concurrent use.
type Board struct {
	setup    Setup
	problems map[string]int
	lines    map[string]*line
	order    []*line
	leads    []*Attempt // by problem, the earliest lead of any cell
}

// NewBoard computes standings afresh. It keeps no reference to the attempts.
func NewBoard(setup Setup, attempts []Attempt) *Board {
	b := &Board{setup: setup, problems: map[string]int{}, lines: map[string]*line{}, leads: make([]*Attempt, len(setup.Problems))}
	for i, id := range setup.Problems {
		b.problems[id] = i
	}
	for i, t := range setup.Teams {
		if t.Hidden || t.Disqualified {
			continue
		}
		row := Row{Team: t.ID, Name: t.Name, Organization: t.Organization, Categories: t.Categories, Cells: make([]Cell, len(setup.Problems))}
		b.lines[t.ID] = &line{row, &setup.Teams[i], make([][]*Attempt, len(setup.Problems))}
	}
	attempts = slices.Clone(attempts)
	for i := range attempts {
		if l, p, counts := b.admit(&attempts[i]); counts {
			l.attempts[p] = append(l.attempts[p], &attempts[i])
		}
	}
	for _, l := range b.lines {
		for p, list := range l.attempts {
			slices.SortFunc(list, byArrival)
			l.Cells[p] = setup.Rules.cell(list)
			b.leads[p] = earlier(b.leads[p], l.Cells[p].lead)
		}
		b.total(l)
	}
	b.order = slices.SortedFunc(maps.Values(b.lines), b.listing)
	return b
}

// admit finds an attempt's cell, says whether it counts there, and strips what the freeze hides.
func (b *Board) admit(a *Attempt) (l *line, problem int, counts bool) {
	problem, known := b.problems[a.Problem]
	if l = b.lines[a.Team]; l == nil || !known {
		return nil, 0, false
	}
	if b.setup.Freeze > 0 && a.Time >= b.setup.Length-b.setup.Freeze {
		a.Verdict, a.Score, a.Subtasks, a.Free = "", 0, nil, false
	}
	return l, problem, !a.Ignored && a.Time >= 0 && a.Time < b.setup.Length+l.team.Extra
}

// Put adds an attempt, or replaces the one with its ID, whose team and problem
// must be the same. It reports whether anything that the board shows has changed.
func (b *Board) Put(a Attempt) (changed bool) {
	l, p, counts := b.admit(&a)
	if l == nil {
		return false
	}
	list := slices.DeleteFunc(l.attempts[p], func(other *Attempt) bool { return other.ID == a.ID })
	if counts {
		at, _ := slices.BinarySearchFunc(list, &a, byArrival)
		list = slices.Insert(list, at, &a)
	}
	l.attempts[p] = list
	return b.setCell(l, p, b.setup.Rules.cell(list))
}

func (b *Board) setCell(l *line, p int, cell Cell) (changed bool) {
	at := b.position(l)
	old, first := l.Cells[p], b.firstSolver(p)
	l.Cells[p] = cell
	b.total(l)
	b.order = slices.Delete(b.order, at, at+1)
	b.order = slices.Insert(b.order, b.position(l), l)

	if old.lead != nil && b.leads[p] == old.lead {
		b.leads[p] = nil
		for _, other := range b.order {
			b.leads[p] = earlier(b.leads[p], other.Cells[p].lead)
		}
	}
	b.leads[p] = earlier(b.leads[p], cell.lead)
	old.lead, cell.lead = nil, nil
	return old != cell || first != b.firstSolver(p)
}

func (b *Board) total(l *line) {
	l.Solved, l.Penalty, l.LastSolve, l.Score = 0, 0, 0, 0
	var penalty time.Duration
	last := 0
	for _, c := range l.Cells {
		if c.Solved {
			l.Solved++
		}
		penalty, last, l.Score = penalty+c.penalty, max(last, c.Minute), l.Score+c.Score
	}
	if l.Score = rounded(l.Score); b.setup.Rules.Kind == ICPC {
		l.Penalty, l.LastSolve = int(penalty/time.Minute)+l.team.Adjustment, last
	}
}

// merit is negative if x ranks above y, and zero if they share a rank.
func (b *Board) merit(x, y *line) int {
	if b.setup.Rules.Kind != ICPC {
		return cmp.Compare(y.Score, x.Score)
	}
	return cmp.Or(y.Solved-x.Solved, x.Penalty-y.Penalty, x.LastSolve-y.LastSolve)
}

// listing is the order of rows, in which no two are equal.
func (b *Board) listing(x, y *line) int {
	if order := b.merit(x, y); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(x.Name, y.Name), cmp.Compare(x.Team, y.Team))
}

func (b *Board) position(l *line) int {
	at, _ := slices.BinarySearchFunc(b.order, l, b.listing)
	return at
}

func byArrival(x, y *Attempt) int {
	return cmp.Or(cmp.Compare(x.Time, y.Time), cmp.Compare(x.ID, y.ID))
}

func earlier(x, y *Attempt) *Attempt {
	if x == nil || y != nil && byArrival(y, x) < 0 {
		return y
	}
	return x
}

// firstSolver is empty while nobody has solved a problem, or an earlier attempt is pending.
func (b *Board) firstSolver(problem int) string {
	if lead := b.leads[problem]; lead != nil && !lead.Pending() {
		return lead.Team
	}
	return ""
}

// Rows returns up to limit rows from offset on, and how many there are in all.
// A category keeps its own teams only, and ranks them among themselves.
func (b *Board) Rows(category string, offset, limit int) (rows []Row, total int) {
	order := b.order
	if category != "" {
		order = slices.DeleteFunc(slices.Clone(order), func(l *line) bool { return !slices.Contains(l.Categories, category) })
	}
	page := order[min(max(offset, 0), len(order)):]
	rows = make([]Row, min(max(limit, 0), len(page)))
	for i := range rows {
		if rows[i] = b.row(page[i], order); category != "" {
			rows[i].Overall = b.rank(page[i], b.order)
		}
	}
	return rows, len(order)
}

// All returns every row.
func (b *Board) All() []Row {
	rows, _ := b.Rows("", 0, len(b.order))
	return rows
}

// Row returns one team's row, unless it is not ranked.
func (b *Board) Row(team string) (Row, bool) {
	l := b.lines[team]
	if l == nil {
		return Row{}, false
	}
	return b.row(l, b.order), true
}

func (b *Board) rank(l *line, among []*line) int {
	above, _ := slices.BinarySearchFunc(among, l, b.merit)
	return above + 1
}

func (b *Board) row(l *line, among []*line) Row {
	row := l.Row
	row.Rank, row.Cells = b.rank(l, among), slices.Clone(l.Cells)
	for p := range row.Cells {
		row.Cells[p].First, row.Cells[p].lead = b.firstSolver(p) == l.Team, nil
	}
	return row
}

// Tally sums up one problem's column.
type Tally struct {
	Solved  int `json:"solved"`
	Tries   int `json:"tries"`
	Pending int `json:"pending"`
	// First is the team that solved it first, once that is certain.
	First string `json:"first,omitempty"`
}

// Tallies sums up each problem, in order.
func (b *Board) Tallies() []Tally {
	tallies := make([]Tally, len(b.leads))
	for _, l := range b.order {
		for p := range l.Cells {
			c, t := &l.Cells[p], &tallies[p]
			if t.Tries, t.Pending = t.Tries+c.Tries, t.Pending+c.Pending; c.Solved {
				t.Solved++
			}
		}
	}
	for p := range tallies {
		tallies[p].First = b.firstSolver(p)
	}
	return tallies
}
