package admit

import "context"

// Charge raises what a request costs to so many tokens, at most 20, of which the door
// took the first. Buckets that were full may be overdrawn. A refusal gives back all
// that the request has spent. Call it once.
func (g *Gate) Charge(ctx context.Context, tokens int) error {
	t := g.ticket(ctx)
	t.mu.Lock()
	defer t.mu.Unlock()
	extra := min(tokens, mostTokens) - 1
	if extra < 1 || !t.spent {
		return nil
	}
	now := g.now()
	quota, ok := g.spendAll(now, t.rules(), &t.request.Subject, extra, &t.tab)
	if ok {
		t.Quota = quota
		return nil
	}
	return t.refuseLate(now, quota)
}
