package backup

import "time"

// Retention keeps the Newest backups, and the last of each of the latest Periods that have one.
// It counts backups and never their age, so a server that was off all summer still has them.
type Retention struct {
	Newest, Periods int
	Period          time.Duration
}

// expired returns those of the backups, given newest first, that are not kept.
func (r Retention) expired(all []Label) (old []Label) {
	periods := map[time.Time]bool{}
	for i, label := range all {
		period := label.Taken.UTC().Truncate(r.Period)
		if !periods[period] && len(periods) < r.Periods {
			periods[period] = true
		} else if i >= max(r.Newest, 1) {
			old = append(old, label)
		}
	}
	return old
}
