package admit

import (
	"cmp"
	"context"
)

// Attempt is a try at a password. Failures count against the name, the address
// and the device together, so a pupil who guesses at a classmate's password locks
// out neither the classmate nor the room.
type Attempt struct {
	Name    string
	Address string
	// Device tells browsers apart; rules know it as the token. Anyone can come
	// with a new one, so a wider limit covers all of those that are not Known.
	Device string
	// Known says that this device has proved that it signed in as Name before.
	// Rules see the role "known" then, and "anonymous" otherwise.
	Known bool
	// Era changes with Name's password, so that failures at an earlier one no longer count. It is stored.
	Era string
}

// CheckPassword calls verify within the limits on failed sign-ins and on hashing.
// A right password spends nothing. These limits hold in every mode.
func (g *Gate) CheckPassword(ctx context.Context, a Attempt, verify func() bool) (bool, error) {
	t := g.ticket(ctx)
	who := Subject{User: cmp.Or(a.Name, "-"), Token: cmp.Or(a.Device, "-"), Address: cmp.Or(a.Address, "-"), Route: t.request.Route, era: a.Era}
	line := a.Address
	if a.Known {
		// It does not queue behind the guesses that come from its address.
		who.Role, line = "known", a.Name
	}
	rules := t.config.door[failedSignIn]
	allow := func(quota Quota, ok bool) error {
		if ok {
			return nil
		}
		refusal := overQuota(quota)
		t.tally.refuse(OverQuota)
		g.limited.note(g.now(), &who, refusal, true)
		return refusal
	}

	// The token is only looked at before the wait and is held just for the hashing.
	// Guesses made at once then cannot pass the limit, nor right ones reach it.
	g.looking.Lock()
	quota, ok := g.quotas.spend(g.now(), rules, &who, 0, true)
	if ok {
		g.quotas.refund(g.now(), rules, &who, 0)
	}
	g.looking.Unlock()
	if err := allow(quota, ok); err != nil {
		return false, err
	}
	release, err := t.hold(ctx, Hashing, 1, line)
	if err != nil {
		return false, err
	}
	defer release()
	var spent tab
	if err := allow(g.spendAll(g.now(), rules, &who, 0, &spent)); err != nil {
		return false, err
	}
	right := verify()
	if right {
		g.quotas.refund(g.now(), rules, &who, 0)
		g.quotas.giveBack(g.now(), &spent, 0)
	}
	return right, nil
}
