package route

// Dialect is what a route that speaks another system's protocol does in that system's way.
type Dialect struct {
	// Fail words every failure, the door's own too. The status and Retry-After are already set.
	Fail func(*Request, *Failure) error
	// Token, if set, finds the caller's token, and no other credential counts. A browser
	// sends none by itself, so pages of any origin may call the route.
	Token func(*Request) string
}

// TakesOnlyTokens reports whether there is a dialect, and it has a Token.
func (d *Dialect) TakesOnlyTokens() bool { return d != nil && d.Token != nil }
