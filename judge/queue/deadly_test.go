package queue

import (
	"maps"
	"testing"
	"time"
)

// crash starts anew from the disk as it is now, with none of what stopping would write.
func (r *rig) crash() *rig {
	var left memory
	r.disk.with(func() {
		left.attempts, left.results, left.deaths = maps.Clone(r.disk.attempts), maps.Clone(r.disk.results), maps.Clone(r.disk.deaths)
	})
	r.stop()
	return start(r.t, &left)
}

func TestWorkThatKeepsKillingTheServerBecomesJE(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		const deadly, bystander = 1, 2
		r.submit(deadly)
		r.submit(bystander)
		for crashes := 0; ; time.Sleep(100 * time.Millisecond) {
			p, queued := r.Progress(deadly)
			if !queued {
				break
			}
			if len(p.Tests) == 2 {
				if r, crashes = r.crash(), crashes+1; crashes > 1+mostDeaths {
					t.Fatal("the server dies at every start")
				}
			}
		}
		r.expect(deadly, "JE 0 "+ErrDeadly.Error())
		r.expect(bystander, "AC 1 ")
		if faults := r.gate.Stats().Faults; len(faults) != 1 {
			t.Errorf("the operator sees %v", faults)
		}
	})
}

func TestBeingStoppedIsNoDeath(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.submit(1)
		for range 2 * mostDeaths {
			time.Sleep(time.Second)
			r.stop()
			r = start(t, r.disk)
		}
		r.expect(1, "AC 1 ")
	})
}
