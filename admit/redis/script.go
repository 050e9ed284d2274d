package redis

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"time"

	goredis "github.com/redis/go-redis/v9"
)

//go:embed take.lua
var source string

var script = goredis.NewScript(source)

// step adds cost to the debt of a key, if that is at most room.
type step struct {
	key        string
	cost, room time.Duration
}

// runScript gives the debt that each step found.
func runScript(ctx context.Context, client goredis.UniversalClient, steps []step, clock *func() time.Duration) ([]time.Duration, error) {
	groups := [][]step{steps}
	if _, ok := client.(*goredis.ClusterClient); ok {
		groups = byKey(steps) // there a script may touch only one slot
	}
	replies := make([]*goredis.Cmd, len(groups))
	// Redis forgets scripts when it restarts. A call that it refused for that has done
	// nothing, so that alone is made again, with the source.
	for _, eval := range []func(context.Context, goredis.Scripter, []string, ...any) *goredis.Cmd{script.EvalSha, script.Eval} {
		pipeline := client.Pipeline()
		for i, group := range groups {
			if replies[i] == nil || goredis.HasErrorPrefix(replies[i].Err(), "NOSCRIPT") {
				keys, args := arguments(group, clock)
				replies[i] = eval(ctx, pipeline, keys, args...)
			}
		}
		_, _ = pipeline.Exec(ctx) // each reply has its own error
	}
	debts := make([]time.Duration, 0, len(steps))
	for _, reply := range replies {
		found, err := reply.Int64Slice()
		if err != nil {
			return nil, explain(err)
		}
		for _, debt := range found {
			debts = append(debts, time.Duration(debt))
		}
	}
	if len(debts) != len(steps) {
		return nil, errors.New("it gave the wrong number of answers")
	}
	return debts, nil
}

// byKey cuts steps wherever the key changes.
func byKey(steps []step) (groups [][]step) {
	start := 0
	for i := range steps {
		if i+1 == len(steps) || steps[i+1].key != steps[i].key {
			groups, start = append(groups, steps[start:i+1]), i+1
		}
	}
	return groups
}

func arguments(steps []step, clock *func() time.Duration) (keys []string, args []any) {
	keys, args = make([]string, len(steps)), make([]any, 0, 2*len(steps)+1)
	for i, s := range steps {
		keys[i], args = s.key, append(args, int64(s.cost), int64(s.room))
	}
	if clock != nil {
		args = append(args, (*clock)().Microseconds())
	}
	return keys, args
}

func explain(err error) error {
	if os.IsTimeout(err) {
		return errors.New("it does not answer")
	}
	if goredis.HasErrorPrefix(err, "MOVED") || goredis.HasErrorPrefix(err, "CROSSSLOT") {
		return fmt.Errorf("%w (for Redis Cluster the URL needs cluster=true)", err)
	}
	return err
}
