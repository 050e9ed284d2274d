package admit

import (
	"fmt"
	"slices"
	"testing"
	"time"
)

// outposted is a Gate with one slot, and an outpost that takes anything.
type outposted struct {
	t       *testing.T
	gate    *Gate
	outpost *Outpost
	started []*Job
	now     *time.Time
}

func newOutposted(t *testing.T, settings Settings) *outposted {
	now := time.Now()
	gate, err := New(settings, Options{Host: NewHost(t.TempDir()), Slots: 1, Now: func() time.Time { return now }})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { gate.Scheduler().Consume(nil); _ = gate.Close() })
	return &outposted{t: t, gate: gate, now: &now, outpost: gate.Scheduler().NewOutpost("node")}
}

func (o *outposted) add(id uint64, class Class, user string) {
	o.gate.Scheduler().AddPortable(o.t.Context(), id, class, Subject{User: user}, time.Time{}, &Needs{})
}

func (o *outposted) open(slots int) {
	o.outpost.Offer(slots, func(Needs) bool { return true })
	o.gate.Scheduler().Consume(func(j *Job) { o.started = append(o.started, j) })
}

func TestOutpostsKeepTheOrderOfTheQueue(t *testing.T) {
	o := newOutposted(t, Settings{})
	for id := range uint64(20) {
		o.add(id, Interactive, "flooder")
	}
	o.open(2)
	o.add(100, Interactive, "quiet")
	o.add(200, Critical, "contestant")
	if len(o.started) != 3 || o.started[0].Outpost() != nil || o.started[2].Outpost() != o.outpost {
		t.Fatalf("%d jobs have started, want one here and two away", len(o.started))
	}
	*o.now = o.now.Add(time.Second)
	o.started[1].Close()
	o.started[2].Close()
	if next := []uint64{o.started[3].ID, o.started[4].ID}; !slices.Contains(next, 100) || !slices.Contains(next, 200) {
		t.Errorf("the outpost's next jobs are %v, want those that came last", next)
	}
}

func TestThePaceCoversOutposts(t *testing.T) {
	o := newOutposted(t, Settings{Rules: map[string]Rule{"pace": {Rate: 3, Per: time.Hour}}})
	for id := range uint64(20) {
		o.add(id, Interactive, fmt.Sprint(id))
	}
	if o.open(10); len(o.started) != 3 {
		t.Errorf("%d jobs have started, want 3", len(o.started))
	}
}

func TestHomeLeavesTheBacklogForOutposts(t *testing.T) {
	o := newOutposted(t, Settings{})
	for id := range uint64(20) {
		o.add(id, Interactive, fmt.Sprint(id))
	}
	o.open(1)
	for i := 0; i < len(o.started); i++ {
		if j := o.started[i]; j.Outpost() == nil {
			j.Release() // as between two tests, when another user's turn comes
		}
	}
	if len(o.started) != 3 {
		t.Errorf("%d jobs have begun, want two here and one away", len(o.started))
	}
	if o.outpost.Offer(0, nil); len(o.started) != 4 {
		t.Errorf("without the outpost %d jobs have begun, want one more", len(o.started))
	}
}

func TestAGateFollowsTheServerBehindIt(t *testing.T) {
	g := newOutposted(t, Settings{Overload: Thresholds{EnterAfter: time.Hour}}).gate
	refused := func(class Class, kind Kind) (n int) {
		for range 40 {
			if ticket, refusal := g.Enter(t.Context(), Request{Subject: Subject{User: "ann", Role: ServiceRole}, Class: class, Kind: kind}); refusal == nil {
				ticket.Done(true)
			} else if refusal.Reason == Overloaded {
				n++
			}
		}
		return n
	}
	g.Follow(Strain{State: Overload, Cause: "cpu", Open: 0.25, Shed: 0.9})
	g.sample()
	refused(Interactive, Read) // the shedder needs a count to go by
	g.sample()
	if got := []int{refused(Batch, Read), min(1, refused(Interactive, Read)), refused(Interactive, View), refused(Critical, Read)}; !slices.Equal(got, []int{40, 1, 0, 0}) {
		t.Errorf("refusals of batch work, reads, views and graded work: %v", got)
	}
	g.Follow(Strain{State: Normal, Open: 1})
	if g.sample(); refused(Batch, Read)+refused(Interactive, Read) > 0 {
		t.Error("it still refuses after the server behind has recovered")
	}
}
