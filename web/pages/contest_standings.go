package pages

import (
	"bytes"
	"fmt"
	"html"
	"html/template"
	"io/fs"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"gavel/assets"
	"gavel/judge/contest"
	"gavel/web/route"
	"gavel/web/service"
)

// A page of standings is put together from bytes that are rendered once: a frame
// for each reader, and a board for each change. Only the reader's own row is made afresh.

const (
	boardRows = 100
	// boardMark stands for the board in a frame. Users' text is escaped, so it cannot hold one.
	boardMark = "<board>"
	maxFrames = 4096
)

// board is the table of standings, with what surrounds it.
type board struct {
	service.Standings
	Body template.HTML
	// Path is empty where the board links to nothing.
	Path, Category, View, Next string
	Pager                      pager
}

func (b board) Scored() bool { return b.Rules != contest.ICPC }

func teamAttribute(team string) string { return ` data-team="` + html.EscapeString(team) + `"` }

func newBoard(standings service.Standings, rows rowWriter) board {
	var body []byte
	for i := range standings.Rows {
		body = rows.append(body, &standings.Rows[i], teamAttribute(standings.Rows[i].Team))
	}
	return board{Standings: standings, Body: template.HTML(body)}
}

func standingsQuery(r *route.Request) service.StandingsQuery {
	return service.StandingsQuery{Public: r.Query("view") == "public", Category: r.Query("category"), Page: askedPage(r, boardRows)}
}

// liveBoard returns the caller's board in pieces, which are shared and must not be changed.
func (p *Pages) liveBoard(r *route.Request, c service.Contest) (net.Buffers, error) {
	q, l, rows := standingsQuery(r), localeOf(r), rowWriter{scored: c.Rules != contest.ICPC}
	view := ""
	if q.Public {
		view = "public"
	} else if c.Role.Judges() {
		rows.link = tabPath(r, "submissions?team=")
	}
	shared, _, err := p.service.RenderStandings(r.Caller, c.ID, q, l.Tag+view+rows.link, func(standings service.Standings) ([]byte, error) {
		b, number := newBoard(standings, rows), pageNumber(r)
		b.Path, b.Category, b.View = tabPath(r, "standings"), q.Category, view
		b.Pager = sizedPager(boardRows, number, b.Total, b.Path, "category", q.Category, "view", view)
		b.Next = withQuery(b.Path+"/live", "category", q.Category, "view", view, "page", fmt.Sprint(number), "seen", fmt.Sprint(b.Version))
		return l.execute("contest-standings", "live-board", b)
	})
	if err != nil {
		return nil, err
	}
	own, err := p.service.OwnStanding(r.Caller, c.ID, q.Public)
	if own == nil {
		return net.Buffers{shared}, err
	}
	const mark, start = " class=own", "<tbody>"
	if at := bytes.Index(shared, []byte(teamAttribute(own.Team))); at >= 0 {
		return net.Buffers{shared[:at], []byte(mark), shared[at:]}, nil
	}
	if at := bytes.Index(shared, []byte(start)); at >= 0 && q.Category == "" {
		at += len(start)
		return net.Buffers{shared[:at], rows.append(nil, own, ` class="own pinned"`), shared[at:]}, nil
	}
	return net.Buffers{shared}, nil
}

// sendPieces copies nothing, so a connection keeps no buffer of a page's size.
func sendPieces(r *route.Request, pieces net.Buffers) error {
	size := 0
	for _, piece := range pieces {
		size += len(piece)
	}
	return r.Type("html", "utf-8").SendStream(&pieces, size)
}

func (p *Pages) liveStandings(r *route.Request) error {
	if err := p.service.AwaitStandings(r.Scope(), r.Caller, contestID(r), standingsQuery(r).Public, seenVersion(r)); err != nil {
		return err
	}
	c, err := p.service.Contest(r.Caller, contestID(r))
	if err != nil {
		return err
	}
	pieces, err := p.liveBoard(r, c)
	if err != nil {
		return err
	}
	return sendPieces(r, pieces)
}

func (p *Pages) standings(r *route.Request) error {
	c, err := p.service.Contest(r.Caller, contestID(r))
	if err != nil {
		return err
	}
	pieces, err := p.liveBoard(r, c)
	if failedFor(err, service.Forbidden) {
		return p.contestTab("standings", func(*route.Request, service.Contest) (any, error) { return nil, nil })(r, err)
	} else if err != nil {
		return err
	}
	frame, err := p.standingsFrame(r, c)
	if err != nil {
		return err
	}
	return sendPieces(r, slices.Concat(frame[:1], pieces, frame[1:]))
}

// frames holds what comes before and after a board. When it is full, it is emptied.
type frames struct {
	mu   sync.Mutex
	made map[frameKey]net.Buffers
}

// frameKey is all that a frame shows.
type frameKey struct {
	user    any
	locale  *locale
	address string
	contest service.Contest
	team    service.ContestTeamName
}

func (p *Pages) standingsFrame(r *route.Request, c service.Contest) (net.Buffers, error) {
	c.Clock.Now, c.Clock.RemainingMS = time.Time{}, 0 // the script asks for these
	key := frameKey{user: r.Caller.User, locale: localeOf(r), address: r.OriginalURL(), contest: c}
	if c.Team != nil {
		key.team, key.contest.Team = *c.Team, nil
	}
	p.frames.mu.Lock()
	frame := p.frames.made[key]
	p.frames.mu.Unlock()
	if frame != nil {
		return frame, nil
	}
	page := contestPage{Contest: c, News: service.ContestNews{Clock: c.Clock}, Tab: "standings", Body: template.HTML(boardMark)}
	if err := p.render(r, "contest-standings", page); err != nil {
		return nil, err
	}
	before, after, _ := bytes.Cut(bytes.Clone(r.Response().Body()), []byte(boardMark))
	frame = net.Buffers{before, after}
	const longestAddress = 200
	if r.Caller.IsAdmin() || len(key.address) > longestAddress { // an admin's frame also shows alerts
		return frame, nil
	}
	key.address = strings.Clone(key.address)
	p.frames.mu.Lock()
	defer p.frames.mu.Unlock()
	if p.frames.made == nil || len(p.frames.made) >= maxFrames {
		p.frames.made = map[frameKey]net.Buffers{}
	}
	p.frames.made[key] = frame
	return frame, nil
}

// staticBoard is a page that needs no other file.
type staticBoard struct {
	Name, Language string
	Style          template.CSS
	Made           time.Time
	Board          board
}

func (p *Pages) exportStandings(r *route.Request) error {
	c, err := p.service.Contest(r.Caller, contestID(r))
	if err != nil {
		return err
	}
	standings, err := p.service.AllStandings(r.Caller, c.ID, standingsQuery(r))
	if err != nil {
		return err
	}
	l := localeOf(r)
	if r.Params("format") != "html" {
		return downloadSheet(r, c.Name, standingsSheet(l, standings))
	}
	style := slices.Concat(must(fs.ReadFile(assets.Static, "style.css")), must(fs.ReadFile(assets.Static, "contest.css")))
	page := staticBoard{c.Name, l.Tag, template.CSS(style), time.Now(), newBoard(standings, rowWriter{scored: c.Rules != contest.ICPC})}
	body, err := l.execute("contest-standings", "static-board", page)
	if err != nil {
		return err
	}
	r.Download(c.Name + ".html")
	return r.Send(body)
}

func standingsSheet(l *locale, s service.Standings) [][]any {
	word := func(name string) string { return l.term("board", name) }
	head := []any{word("rank"), word("teamid"), word("team"), word("organization"), word("categories")}
	if s.Rules == contest.ICPC {
		head = append(head, word("solved"), word("penalty"))
	} else {
		head = append(head, word("total"))
	}
	for _, problem := range s.Problems {
		if head = append(head, problem.Label); s.Rules == contest.ICPC {
			head = append(head, problem.Label+" "+word("tries"))
		}
	}
	rows := [][]any{head}
	for _, row := range s.Rows {
		line := []any{row.Rank, row.Team, row.Name, row.Organization, strings.Join(row.Categories, ", ")}
		if s.Rules == contest.ICPC {
			line = append(line, row.Solved, row.Penalty)
		} else {
			line = append(line, row.Score)
		}
		for _, cell := range row.Cells {
			if line = append(line, sheetCell(s.Rules, cell)); s.Rules == contest.ICPC {
				line = append(line, cell.Tries+cell.Pending)
			}
		}
		rows = append(rows, line)
	}
	return rows
}

// sheetCell is the minute of a solve, or a score.
func sheetCell(rules contest.Kind, cell contest.Cell) any {
	switch {
	case rules == contest.ICPC && cell.Solved:
		return cell.Minute
	case cell.Pending > 0:
		return "?"
	case rules != contest.ICPC && cell.Tries > 0:
		return cell.Score
	}
	return nil
}
