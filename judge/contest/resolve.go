package contest

import "slices"

// Medals are how many ranks get each medal. Teams that share a rank get the same one.
type Medals struct {
	Gold   int `json:"gold" yaml:"gold"`
	Silver int `json:"silver" yaml:"silver"`
	Bronze int `json:"bronze" yaml:"bronze"`
}

// AwardKind names an award as the Contest API does.
type AwardKind string

// The kinds of award.
const (
	Winner         AwardKind = "winner"
	Gold           AwardKind = "gold-medal"
	Silver         AwardKind = "silver-medal"
	Bronze         AwardKind = "bronze-medal"
	FirstSolve     AwardKind = "first-to-solve"
	CategoryWinner AwardKind = "group-winner"
)

// Award is one distinction of a team.
type Award struct {
	Kind AwardKind `json:"kind"`
	// Of is the problem of a FirstSolve, or the category of a CategoryWinner.
	Of string `json:"of,omitempty"`
}

// Awards returns the awards by team. A team that achieved nothing gets none.
func (b *Board) Awards(medals Medals) map[string][]Award {
	awards, best := map[string][]Award{}, map[string]int{}
	for _, row := range b.All() {
		if row.Solved == 0 && row.Score <= 0 {
			continue
		}
		give := func(kind AwardKind, of string) { awards[row.Team] = append(awards[row.Team], Award{kind, of}) }
		if row.Rank == 1 {
			give(Winner, "")
		}
		switch {
		case row.Rank <= medals.Gold:
			give(Gold, "")
		case row.Rank <= medals.Gold+medals.Silver:
			give(Silver, "")
		case row.Rank <= medals.Gold+medals.Silver+medals.Bronze:
			give(Bronze, "")
		}
		for _, category := range row.Categories {
			if best[category] == 0 || best[category] == row.Rank {
				best[category] = row.Rank
				give(CategoryWinner, category)
			}
		}
		for p, cell := range row.Cells {
			if cell.First {
				give(FirstSolve, b.setup.Problems[p])
			}
		}
	}
	return awards
}

// Ceremony is the way from the frozen standings to the final ones.
type Ceremony struct {
	// Rows are the frozen standings.
	Rows  []Row  `json:"rows"`
	Steps []Step `json:"steps"`
}

// Step either reveals one cell of the lowest unsettled row, or settles that row.
type Step struct {
	Team string `json:"team"`
	// From and To are the row's index before and after. Other rows keep their order.
	From int `json:"from"`
	To   int `json:"to"`
	// Problem is the index of the revealed cell, or -1 where the row is settled.
	Problem int `json:"problem"`
	// Row is the team's row after the step. A settled row has its final rank.
	Row    Row     `json:"row"`
	Awards []Award `json:"awards,omitempty"`
}

// Resolve reveals the frozen cells from the bottom row up, each row from left to right.
func Resolve(setup Setup, attempts []Attempt, medals Medals) Ceremony {
	board := NewBoard(setup, attempts)
	setup.Freeze = 0
	final := NewBoard(setup, attempts)
	ceremony, awards := Ceremony{Rows: board.All(), Steps: []Step{}}, final.Awards(medals)

	hidden := map[*line][]int{}
	for _, l := range board.order {
		for p, cell := range l.Cells {
			if cell.Pending > 0 {
				hidden[l] = append(hidden[l], p)
			}
		}
	}
	for last := len(board.order) - 1; last >= 0; {
		l := board.order[last]
		settled, _ := final.Row(l.Team)
		step := Step{Team: l.Team, From: last, To: last, Problem: -1, Row: settled}
		if cells := hidden[l]; len(cells) > 0 {
			step.Problem, hidden[l] = cells[0], cells[1:]
			board.setCell(l, step.Problem, final.lines[l.Team].Cells[step.Problem])
			step.To, step.Row = board.position(l), board.row(l, board.order)
			for p, cell := range settled.Cells {
				step.Row.Cells[p].First = cell.First && !slices.Contains(hidden[l], p)
			}
		} else {
			step.Awards = awards[l.Team]
			last--
		}
		ceremony.Steps = append(ceremony.Steps, step)
	}
	return ceremony
}
