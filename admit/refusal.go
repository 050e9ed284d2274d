package admit

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"
)

// Reason names why work was refused.
type Reason string

// The reasons. All but OverQuota are matters of capacity.
const (
	OverQuota      Reason = "quota"
	Busy           Reason = "busy"
	Expired        Reason = "expired"
	Overloaded     Reason = "overload"
	TooManyPending Reason = "pending"
	WaitTooLong    Reason = "backlog"
	LowDisk        Reason = "disk"
	LowMemory      Reason = "memory"
)

var explanations = map[Reason]string{
	OverQuota:      "too many requests",
	Busy:           "the server is too busy to start this in time",
	Expired:        "the deadline passed before this could start",
	Overloaded:     "the server is overloaded and is keeping its capacity for graded work",
	TooManyPending: "you have too many submissions waiting to be judged",
	WaitTooLong:    "the judging queue is too long",
	LowDisk:        "the server's disk is nearly full",
	LowMemory:      "the server is short of memory",
}

// Refusal says why work was not admitted. Nothing of the work was done, so it
// is always safe to try again.
type Refusal struct {
	Reason Reason
	// Rule is the rule, resource or setting that refused.
	Rule       string
	RetryAfter time.Duration
	// Quota is set when Reason is OverQuota.
	Quota Quota
}

// Error explains the refusal in words fit for users.
func (r *Refusal) Error() string {
	return explanations[r.Reason] + ` (limit "` + r.Rule + `"); try again in ` + strconv.Itoa(r.RetrySeconds()) + " s"
}

// Status is the HTTP status: 429 for quota and 503 for capacity.
func (r *Refusal) Status() int {
	if r.Reason == OverQuota {
		return 429
	}
	return 503
}

// RetrySeconds is the value of the Retry-After header.
func (r *Refusal) RetrySeconds() int { return max(1, seconds(r.RetryAfter)) }

const longestRetry = time.Minute

// unavailable refuses for capacity. The estimate is spread over up to twice its
// length, so that those refused together do not come back together.
func unavailable(reason Reason, rule string, estimate time.Duration) *Refusal {
	estimate = min(max(estimate, time.Second), longestRetry)
	return &Refusal{Reason: reason, Rule: rule, RetryAfter: estimate/2 + rand.N(estimate*3/2+time.Second)}
}

// Quota is the state of the bucket that has the least left for a caller.
type Quota struct {
	rule      *rule
	Remaining int
	// Reset is the time until the bucket is full or, in a refusal, has a token.
	Reset time.Duration
}

// Policy is the value of the IETF RateLimit-Policy header; empty if no rule applied.
func (q Quota) Policy() string {
	if q.rule == nil {
		return ""
	}
	return q.rule.policy
}

// State is the value of the IETF RateLimit header; empty if no rule applied.
func (q Quota) State() string {
	if q.rule == nil {
		return ""
	}
	return `"` + q.rule.name + `";r=` + strconv.Itoa(q.Remaining) + ";t=" + strconv.Itoa(seconds(q.Reset))
}

func policyHeader(name string, limit Limit) string {
	return fmt.Sprintf("%q;q=%d;w=%d", name, limit.Burst, max(1, seconds(limit.span().Round(time.Millisecond))))
}

// seconds rounds up.
func seconds(d time.Duration) int { return int((d + time.Second - 1) / time.Second) }
