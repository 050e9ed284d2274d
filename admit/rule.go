package admit

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"time"
)

// Rule gives a token bucket to each distinct value of its Key.
type Rule struct {
	// On lists what spends a token: "judging", "read", "write" or "failed-sign-in".
	On []string `toml:"on"`
	// Key lists the dimensions that tell buckets apart; with none there is one bucket.
	Key []string `toml:"key"`
	// Only narrows the rule to these values of these dimensions.
	Only map[string][]string `toml:"only"`
	// Rate tokens arrive in every Per, and the bucket holds Burst of them.
	Rate  float64       `toml:"rate"`
	Per   time.Duration `toml:"per"`
	Burst int           `toml:"burst"`
	// At is "door", where the rule refuses, or "consumer", where it paces the queue.
	At  string `toml:"at"`
	Off bool   `toml:"off"`
}

const (
	atDoor     = "door"
	atConsumer = "consumer"

	onJudging = "judging"
	onRead    = "read"
	onWrite   = "write"
	onSignIn  = "failed-sign-in"
)

var kindsOf = map[string][]Kind{
	onJudging: {Submit, Run},
	onRead:    {Read, View},
	onWrite:   {Write},
	onSignIn:  {failedSignIn},
}

var (
	onlyAnonymous = map[string][]string{"role": {AnonymousRole}}
	anyRequest    = []string{onJudging, onRead, onWrite}

	defaultRules = map[string]Rule{
		"judging":   {On: []string{onJudging}, Key: []string{"user"}, Rate: 5},
		"read":      {On: []string{onRead}, Key: []string{"user"}, Rate: 50},
		"write":     {On: []string{onWrite}, Key: []string{"user"}, Rate: 200, Burst: 2000},
		"anonymous": {On: anyRequest, Key: []string{"address"}, Only: onlyAnonymous, Rate: 500, Burst: 5000},
		"tenant":    {On: anyRequest, Key: []string{"tenant"}, Rate: 50000, Burst: 100000},
		"pace":      {On: []string{onJudging}, Rate: 1000, At: atConsumer},
		// See Attempt for what the token and the role mean in a sign-in.
		"sign-in": {On: []string{onSignIn}, Key: []string{"user", "address", "token"}, Rate: 1, Per: time.Minute, Burst: 10},
		"sign-in-new-devices": {
			On: []string{onSignIn}, Key: []string{"user", "address"}, Only: onlyAnonymous,
			Rate: 4, Per: time.Minute, Burst: 50,
		},
	}
)

// or fills in r from the default rule of the same name. A new rate does not
// inherit the period or the burst that went with the old one.
func (r Rule) or(d Rule) Rule {
	if r.On == nil {
		r.On = d.On
	}
	if r.Key == nil {
		r.Key = d.Key
	}
	if r.Only == nil {
		r.Only = d.Only
	}
	if r.Rate == 0 {
		r.Rate, r.Per, r.Burst = d.Rate, cmp.Or(r.Per, d.Per), cmp.Or(r.Burst, d.Burst)
	}
	r.Per = cmp.Or(r.Per, time.Second)
	r.Burst = cmp.Or(r.Burst, max(1, int(math.Ceil(r.Rate))))
	r.At = cmp.Or(r.At, d.At, atDoor)
	return r
}

// dimension is a field of Subject. They are ordered from narrow to wide.
type dimension uint8

const (
	byUser dimension = iota
	byToken
	byAddress
	byProblem
	byRoute
	byRole
	byTenant
)

var (
	dimensionNames = []string{"user", "token", "address", "problem", "route", "role", "tenant"}
	// queuedDimensions are those that a submission still has once it is stored.
	queuedDimensions = []string{"user", "problem", "role", "tenant"}
)

func (s *Subject) get(d dimension) string {
	switch d {
	case byUser:
		return s.User
	case byToken:
		return s.Token
	case byAddress:
		return s.Address
	case byProblem:
		return s.Problem
	case byRoute:
		return s.Route
	case byRole:
		return cmp.Or(s.Role, AnonymousRole)
	default:
		return s.Tenant
	}
}

// rule is a Rule made ready for use.
type rule struct {
	name string
	// id includes the rate, since what was spent at one rate means nothing at another.
	id     string
	hash   uint64
	policy string
	limit  Limit
	key    []dimension
	only   []filter
}

type filter struct {
	dimension dimension
	values    []string
}

// global rules have one bucket, which all work draws on.
func (r *rule) global() bool { return len(r.key) == 0 && len(r.only) == 0 }

func (r *rule) applies(s *Subject) bool {
	for _, d := range r.key {
		if d != byTenant && s.get(d) == "" {
			return false
		}
	}
	for _, f := range r.only {
		if !slices.Contains(f.values, s.get(f.dimension)) {
			return false
		}
	}
	return true
}

var ruleName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,40}$`)

func (c *config) compileRules(f *faults) {
	all := maps.Clone(defaultRules)
	maps.Copy(all, c.Rules)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		given := all[name].or(defaultRules[name])
		before := len(*f)
		if given.check(name, f); given.Off || len(*f) > before {
			continue
		}
		r := given.compile(name)
		if given.At == atConsumer {
			c.consumer = append(c.consumer, r)
			continue
		}
		for _, on := range slices.Compact(slices.Sorted(slices.Values(given.On))) {
			for _, kind := range kindsOf[on] {
				c.door[kind] = append(c.door[kind], r)
			}
		}
	}
	// The caller's own bucket is asked first, so that a flooder never touches a shared one.
	for _, rules := range append(c.door[:], c.consumer) {
		slices.SortStableFunc(rules, func(a, b *rule) int { return cmp.Compare(a.width(), b.width()) })
	}
}

func (r *rule) width() dimension {
	if len(r.key) == 0 {
		return byTenant + 1
	}
	return r.key[0]
}

func (r Rule) check(name string, f *faults) {
	key := "rules." + name
	if !ruleName.MatchString(name) {
		f.add(key, "a rule's name is up to 40 letters, digits, - and _")
	}
	spenders, dimensions := slices.Sorted(maps.Keys(kindsOf)), dimensionNames
	if r.At == atConsumer {
		spenders, dimensions = []string{onJudging}, queuedDimensions
	}
	if len(r.On) == 0 {
		f.add(key, `a new rule must say what it is on, such as on = ["judging"]`)
	}
	for _, on := range r.On {
		f.oneOf(key+".on", on, spenders)
	}
	for _, d := range r.Key {
		f.oneOf(key+".key", d, dimensions)
	}
	for _, d := range slices.Sorted(maps.Keys(r.Only)) {
		f.oneOf(key+".only", d, dimensions)
	}
	f.oneOf(key+".at", r.At, []string{atDoor, atConsumer})
	f.between(key+".rate", r.Rate, 1e-6, 1e9)
	f.duration(key+".per", r.Per)
	f.count(key+".burst", r.Burst)
	if r.Rate > 0 && r.Per.Hours()/r.Rate*float64(r.Burst) > 366*24 {
		f.add(key, "the bucket would take more than a year to fill")
	}
}

func (r Rule) compile(name string) *rule {
	limit := Limit{Every: max(1, time.Duration(float64(r.Per)/r.Rate)), Burst: r.Burst}
	id := name + "/" + limit.Every.String()
	compiled := &rule{name: name, id: id, hash: fold(0, id), limit: limit, policy: policyHeader(name, limit)}
	for d, dimensionName := range dimensionNames {
		if slices.Contains(r.Key, dimensionName) {
			compiled.key = append(compiled.key, dimension(d))
		}
		if values, ok := r.Only[dimensionName]; ok {
			compiled.only = append(compiled.only, filter{dimension(d), values})
		}
	}
	return compiled
}
