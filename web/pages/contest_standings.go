package pages

import (
	"bytes"
	"cmp"
	"fmt"
	"html"
	"html/template"
	"regexp"
	"slices"
	"strings"
	"time"

	"gavel/judge/contest"
	"gavel/web/pages/splice"
	"gavel/web/route"
	"gavel/web/service"
	"gavel/web/service/contests"
)

// A page of standings is put together from bytes that are rendered once: a frame
// for each reader, and a board for each change. Only the reader's own row is made afresh.

const (
	boardRows = 100
	// boardMark stands for the board in a frame. Users' text is escaped, so it cannot hold one.
	boardMark = "<board>"
	maxFrames = 4096
	maxBoards = 64
)

// board is the table of standings, with what surrounds it.
type board struct {
	contests.Standings
	Body template.HTML
	// Path is empty where the board links to nothing.
	Path, Category, View, Next string
	Pager                      pager
}

func (b board) Scored() bool { return b.Rules != contest.ICPC }

func teamAttribute(team string) string { return ` data-team="` + html.EscapeString(team) + `"` }

func newBoard(standings contests.Standings, rows rowWriter) board {
	var body []byte
	for i := range standings.Rows {
		body = rows.append(body, &standings.Rows[i], teamAttribute(standings.Rows[i].Team))
	}
	return board{Standings: standings, Body: template.HTML(body)}
}

func standingsQuery(r *route.Request) contests.StandingsQuery {
	return contests.StandingsQuery{Public: r.Query("view") == "public", Category: r.Query("category"), Page: askedPage(r, boardRows)}
}

// boardView is "public", "jury" or empty. The jury has to ask to see through a freeze,
// since its browser may have been left on a projector.
func boardView(r *route.Request, c contests.Contest) string {
	switch {
	case r.Query("view") == "public":
		return "public"
	case !c.Role.SeesThrough() || !c.Clock.Frozen:
		return ""
	case r.Query("view") == "jury" || c.Rules == contest.OI: // which has no public board yet
		return "jury"
	}
	return "public"
}

// liveBoard returns the caller's board in pieces, which are shared and must not be changed.
func (p *Pages) liveBoard(r *route.Request, l *locale, c contests.Contest) ([]splice.Piece, error) {
	q, rows := standingsQuery(r), rowWriter{scored: c.Rules != contest.ICPC}
	view := boardView(r, c)
	if q.Public = view == "public"; !q.Public && c.Role.Judges() {
		rows.link = tabPath(r, "submissions?team=")
	}
	shared, asOf, err := p.service.RenderStandings(r.Caller, c.ID, q, l.Tag+view+rows.link, func(standings contests.Standings) ([]byte, error) {
		b, number := newBoard(standings, rows), pageNumber(r)
		b.Path, b.Category, b.View = tabPath(r, "standings"), q.Category, view
		b.Pager = sizedPager(boardRows, number, b.Total, b.Path, "category", q.Category, "view", view)
		b.Next = withQuery(b.Path+"/live", "category", q.Category, "view", view, "page", fmt.Sprint(number), "seen", fmt.Sprint(b.Version))
		return l.execute(r.Prefix, "contest-standings", "live-board", b)
	})
	if err != nil {
		return nil, err
	}
	r.MarkAge(asOf)
	packed, _ := p.boards.Get(&shared[0], maxBoards, func() (packedBoard, error) { return pack(shared), nil })
	own, err := p.service.OwnStanding(r.Caller, c.ID, q.Public)
	if own == nil {
		return packed.pieces, err
	}
	if at, listed := packed.rows[teamAttribute(own.Team)]; listed {
		return splice.InsertAt(packed.pieces, at, []byte(" class=own")), nil
	}
	if packed.top > 0 && q.Category == "" {
		return splice.InsertAt(packed.pieces, packed.top, r.Prefix.Links(rows.append(nil, own, ` class="own pinned"`))), nil
	}
	return packed.pieces, nil
}

// packedBoard is a rendered board, with the offsets of its first row and of each teamAttribute.
type packedBoard struct {
	pieces []splice.Piece
	top    int
	rows   map[string]int
}

var teamAttributes = regexp.MustCompile(` data-team="[^"]*"`)

func pack(board []byte) packedBoard {
	packed := packedBoard{pieces: splice.Deflate(board), rows: map[string]int{}}
	for _, at := range teamAttributes.FindAllIndex(board, -1) {
		packed.rows[string(board[at[0]:at[1]])], packed.top = at[0], cmp.Or(packed.top, at[0]-len("<tr"))
	}
	return packed
}

func (p *Pages) liveStandings(r *route.Request) error {
	if err := p.service.AwaitStandings(r.Scope(), r.Caller, contestID(r), standingsQuery(r).Public, seenVersion(r)); err != nil {
		return err
	}
	c, err := p.service.Contest(r.Caller, contestID(r))
	if err != nil {
		return err
	}
	r.Caller.Fresh = true // it has waited for the change
	pieces, err := p.liveBoard(r, localeOf(r), c)
	if err != nil {
		return err
	}
	return splice.Send(r, pieces)
}

func (p *Pages) standings(r *route.Request) error {
	c, err := p.service.Contest(r.Caller, contestID(r))
	if err != nil {
		return err
	}
	l := localeOf(r)
	pieces, err := p.liveBoard(r, l, c)
	if failedFor(err, service.Forbidden) {
		return p.contestTab("standings", func(*route.Request, contests.Contest) (any, error) { return nil, nil })(r, err)
	} else if err != nil {
		return err
	}
	frame, err := p.standingsFrame(r, l, c)
	if err != nil {
		return err
	}
	return splice.Send(r, slices.Concat(frame[:1], pieces, frame[1:]))
}

// frameKey is all that a frame shows.
type frameKey struct {
	user    any
	locale  *locale
	address string
	contest contests.Contest
	team    contests.ContestTeamName
}

// standingsFrame returns what comes before and after the board.
func (p *Pages) standingsFrame(r *route.Request, l *locale, c contests.Contest) ([]splice.Piece, error) {
	c.Clock.Now, c.Clock.RemainingMS = time.Time{}, 0 // the script asks for these
	render := func() ([]splice.Piece, error) {
		page := contestPage{Contest: c, News: contests.ContestNews{Clock: c.Clock}, Tab: "standings", Body: template.HTML(boardMark)}
		frame, err := l.execute(r.Prefix, "contest-standings", "layout", p.viewOf(r, "contest-standings", page, nil))
		before, after, _ := bytes.Cut(bytes.Clone(frame), []byte(boardMark))
		return []splice.Piece{splice.Plain(before), splice.Plain(after)}, err
	}
	const longestAddress = 200
	if r.Caller.IsAdmin() || len(r.OriginalURL()) > longestAddress { // an admin's frame also shows alerts
		return render()
	}
	key := frameKey{user: r.Caller.User, locale: l, address: strings.Clone(r.OriginalURL()), contest: c}
	if c.Team != nil {
		key.team, key.contest.Team = *c.Team, nil
	}
	return p.frames.Get(key, maxFrames, render)
}
