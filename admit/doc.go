// Package admit decides who may enter, and when.
//
// It asks two questions. Quota: has this caller had its share? Token buckets
// answer it, with a 429. Capacity: can this machine finish more work in time?
// Permits and queues that are sized by their deadlines answer it, with a 503.
// In a cluster, what a node's own buckets allow is put to the [Shared] ones too.
//
// A server meets three actors, all reached through one [Gate]:
//
//   - The door, [Gate.Enter], admits a request before its body is read. The
//     [Ticket] carries the request's class inward and holds its permits.
//   - The [Scheduler] hands out judge slots one turn at a time: by the classes'
//     weights, then fairly by tenant and by user, charged by the time used.
//   - The governor, driven by [Gate.Run], turns signals of saturation into the
//     overload state, which pauses batch work, narrows the interactive class and
//     lets [Gate.View] answer from its cache.
//
// The goals are that valuable work keeps its share under any load, that a
// refusal is cheap and explains itself, and that every table and queue has a
// bound. Speaking HTTP, storing records and retrying are left to others.
//
// The time is an argument: a Gate reads the clock in its [Options] and passes
// the reading to its parts. Locks are taken in the order gate, scheduler,
// quotas; a pool's lock is taken last.
package admit
