package admit

import "time"

// mostTokens is the most that one request costs.
const mostTokens = 20

// Terms are the arithmetic of a Take, which is the same in every Backend. A
// bucket's state is its debt: the time until it is full.
type Terms struct {
	// Cost is added to a debt that is at most Room.
	Cost, Room time.Duration

	limit Limit
}

// Terms are those of one of the parts into which the bucket is split, or of the
// whole as part 0 of 1. Each part's Room is one token less than that of the part
// before, so that they gain their tokens in turn and add up to the whole exactly.
func (b *Bucket) Terms(part, parts int) Terms {
	limit := b.rule.limit
	token := limit.Every * time.Duration(parts)
	room := limit.span() - limit.Every*time.Duration(part+1)
	if b.extra == 0 {
		return Terms{token, room, limit}
	}
	// A bucket that lacks only the request's first token may be overdrawn.
	cost := token * time.Duration(b.extra)
	return Terms{cost, max(room+token-cost, token), limit}
}

// Decide gives the answer of a bucket that had this debt.
func (t Terms) Decide(debt time.Duration) Decision {
	if debt > t.Room {
		return Decision{Wait: debt - t.Room}
	}
	debt += t.Cost
	return Decision{OK: true, Remaining: int(max(0, t.limit.span()-debt) / t.limit.Every), Wait: debt}
}
