package remote

import (
	"context"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	group = "judges"
	field = "ticket"
	// redisPatience bounds each call, beyond the time that a read may block.
	redisPatience = time.Second
	readBlock     = 500 * time.Millisecond
	// streamLife is how long a stream outlasts its node.
	streamLife    = time.Minute
	longestTicket = 64
)

// stream carries tickets to one node. Each node has its own, since home has
// chosen the node by its toolchains and its free slots.
type stream struct {
	redis redis.UniversalClient
	node  string
}

func (s stream) key() string { return "gavel:leases:" + s.node }

var errNoStream = errors.New("its stream is not in Redis, which was emptied or is not the one that the node uses")

func (s stream) send(ctx context.Context, ticket string) error {
	ctx, cancel := context.WithTimeout(ctx, redisPatience)
	defer cancel()
	err := s.redis.XAdd(ctx, &redis.XAddArgs{Stream: s.key(), NoMkStream: true, Values: []string{field, ticket}}).Err()
	if errors.Is(err, redis.Nil) {
		return errNoStream
	}
	return err
}

func (s stream) create(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, redisPatience)
	defer cancel()
	if err := s.redis.XGroupCreateMkStream(ctx, s.key(), group, "0").Err(); !redis.HasErrorPrefix(err, "BUSYGROUP") {
		return err
	}
	return nil
}

// receive waits a moment for tickets. They are acknowledged at once, since home
// itself takes back what is not claimed or not finished.
func (s stream) receive(ctx context.Context, most int, take func(ticket string)) error {
	ctx, cancel := context.WithTimeout(ctx, readBlock+redisPatience)
	defer cancel()
	read, err := s.redis.XReadGroup(ctx, &redis.XReadGroupArgs{
		Group: group, Consumer: s.node, Streams: []string{s.key(), ">"}, Count: int64(most), Block: readBlock,
	}).Result()
	if err != nil && !errors.Is(err, redis.Nil) {
		return err
	}
	tidy := s.redis.Pipeline()
	for _, batch := range read {
		var ids []string
		for _, message := range batch.Messages {
			if ticket, _ := message.Values[field].(string); len(ticket) <= longestTicket {
				take(ticket)
			}
			ids = append(ids, message.ID)
		}
		tidy.XAck(ctx, s.key(), group, ids...)
		tidy.XDel(ctx, s.key(), ids...)
	}
	tidy.Expire(ctx, s.key(), streamLife)
	_, err = tidy.Exec(ctx)
	return err
}
