package store

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/graph-gophers/dataloader/v7"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"satchel/internal/budget"
	"satchel/internal/fault"
)

// maxLoadsPerCommand splits a crowd into commands that MongoDB runs in parallel.
const maxLoadsPerCommand = 128

// gates lets one round of commands for each shape be in flight. A load that finds its gate open is
// sent at once. Others gather, and are sent together when that round returns: there is no timer,
// and no load joins a command that was sent before it began.
type gates struct {
	sync.Mutex
	closed map[gateKey]*gate
}

type gateKey struct {
	from  *mongo.Collection
	shape string
	// players read apart from staff, because only their commands wait for room for the reply.
	players bool
}

// wish is a lookup, and the account that pays for its document.
type wish struct {
	lookup
	account *budget.Account
}

type gate struct {
	loader   *dataloader.Loader[wish, bson.Raw]
	gathered int
	// since is when the first of them began. Their round's time counts from then.
	since time.Time
	// began is since, for the round in flight.
	began time.Time
}

// load returns one document, or nil if there is none, and charges the request for it.
func (s *Store) load(ctx context.Context, from *mongo.Collection, shape *shape, wanted lookup) (found bson.Raw, err error) {
	if err := ctx.Err(); err != nil {
		return nil, unavailable(err)
	}
	defer startSpan(ctx, "find", from.Name())()
	account := budget.Of(ctx)
	if err := account.BeginRead(ctx); err != nil {
		return nil, unavailableIfPassing(err)
	}
	defer account.EndRead()
	key := gateKey{from, shape.key, account.IsPlayers()}
	round := func(_ context.Context, wishes []wish) []*dataloader.Result[bson.Raw] {
		defer s.gates.next(key)
		return s.loadAll(s.gates.began(key).Add(s.timeout), from, shape, wishes)
	}
	wait := s.gates.gather(ctx, key, wish{wanted, account}, round)
	if wait == nil {
		wait = func() (bson.Raw, error) {
			result := round(ctx, []wish{{wanted, account}})[0]
			return result.Data, result.Error
		}
	}
	// A round takes up to the whole timeout. A request that has spent part of its own may have to leave first.
	if deadline, limited := ctx.Deadline(); limited && time.Until(deadline) < s.timeout-s.timeout/20 {
		found, err = waitUnlessDone(ctx, wait)
	} else {
		found, err = wait()
	}
	traceOf(ctx).read(from, shape, wanted, found)
	return found, err
}

func waitUnlessDone(ctx context.Context, wait dataloader.Thunk[bson.Raw]) (bson.Raw, error) {
	answer := make(chan dataloader.Result[bson.Raw], 1)
	go func() {
		var result dataloader.Result[bson.Raw]
		defer func() { answer <- result }()
		defer fault.Catch(&result.Error)
		result.Data, result.Error = wait()
	}()
	select {
	case result := <-answer:
		return result.Data, result.Error
	case <-ctx.Done():
		return nil, unavailable(ctx.Err())
	}
}

// gather adds a load to the next round. It returns nil if the gate was open: the caller then runs a round itself.
func (g *gates) gather(ctx context.Context, key gateKey, wanted wish, round dataloader.BatchFunc[wish, bson.Raw]) dataloader.Thunk[bson.Raw] {
	g.Lock()
	defer g.Unlock()
	waiting := g.closed[key]
	if waiting == nil {
		if g.closed == nil {
			g.closed = map[gateKey]*gate{}
		}
		g.closed[key] = &gate{began: time.Now()}
		return nil
	}
	if waiting.loader == nil {
		waiting.loader = dataloader.NewBatchedLoader(round,
			dataloader.WithCache[wish, bson.Raw](&dataloader.NoCache[wish, bson.Raw]{}),
			dataloader.WithWait[wish, bson.Raw](math.MaxInt64),
			dataloader.WithInputCapacity[wish, bson.Raw](maxLoadsPerCommand))
	}
	if waiting.gathered++; waiting.gathered == 1 {
		waiting.since = time.Now()
	}
	return waiting.loader.Load(ctx, wanted)
}

func (g *gates) began(key gateKey) time.Time {
	g.Lock()
	defer g.Unlock()
	return g.closed[key].began
}

// next sends the loads that have gathered, or opens the gate if none has.
func (g *gates) next(key gateKey) {
	g.Lock()
	defer g.Unlock()
	if waiting := g.closed[key]; waiting.gathered > 0 {
		waiting.gathered, waiting.began = 0, waiting.since
		waiting.loader.Flush()
	} else {
		delete(g.closed, key)
	}
}

// loadAll answers one round of loads with as few commands as it can.
func (s *Store) loadAll(deadline time.Time, from *mongo.Collection, shape *shape, wishes []wish) []*dataloader.Result[bson.Raw] {
	ctx, cancel := context.WithDeadline(s.lifetime, deadline)
	defer cancel()
	commands, results := packCommands(wishes)
	var others sync.WaitGroup
	for _, command := range commands[1:] {
		others.Go(func() { s.loadCommand(ctx, from, shape, command) })
	}
	s.loadCommand(ctx, from, shape, commands[0])
	others.Wait()
	return results
}

// command is the distinct lookups of one find, and who waits for each.
type command struct {
	lookups []lookup
	waiting []*waiter
}

// waiter is one load of a round, in a list of those that want the same document.
type waiter struct {
	dataloader.Result[bson.Raw]
	account *budget.Account
	next    *waiter
}

// packCommands returns the commands of a round, and the result that each wish will get from them. Equal lookups
// share a document, and those of one document with different arguments go in different commands.
func packCommands(wishes []wish) (commands []command, results []*dataloader.Result[bson.Raw]) {
	results = make([]*dataloader.Result[bson.Raw], len(wishes))
	waiters := make([]waiter, len(wishes))
	firstWaiter := make(map[lookup]*waiter, len(wishes))
	firstFree := make(map[string]int, len(wishes))
	for i, wanted := range wishes {
		own := &waiters[i]
		own.account, results[i] = wanted.account, &own.Result
		if first := firstWaiter[wanted.lookup]; first != nil {
			own.next, first.next = first.next, own
			continue
		}
		at := firstFree[wanted.id]
		for at < len(commands) && len(commands[at].lookups) == maxLoadsPerCommand {
			at++
		}
		if at == len(commands) {
			commands = append(commands, command{})
		}
		firstWaiter[wanted.lookup], firstFree[wanted.id] = own, at+1
		commands[at].lookups = append(commands[at].lookups, wanted.lookup)
		commands[at].waiting = append(commands[at].waiting, own)
	}
	return commands, results
}

// deliver gives one copy of a document to each waiter of a list whose account has room for it.
func (w *waiter) deliver(stored bson.Raw) {
	var copied bson.Raw
	for ; w != nil; w = w.next {
		if w.Error = w.account.ChargeNow(len(stored), len(stored)/storedBytesPerCost); w.Error != nil {
			continue
		}
		if copied == nil {
			copied = bytes.Clone(stored)
		}
		w.Data = copied
	}
}

func (w *waiter) fail(err error) {
	for ; w != nil; w = w.next {
		w.Data, w.Error = nil, err
	}
}

func (s *Store) loadCommand(ctx context.Context, from *mongo.Collection, shape *shape, c command) {
	s.batched("read", len(c.lookups))
	mostBytes := min(len(c.lookups)*shape.mostBytes, maxReplyBytes)
	err := c.waiting[0].account.WithRoomForReply(ctx, mostBytes, func() error {
		return s.causallyOn(ctx, from, s.timeout, func(ctx context.Context) (err error) {
			defer fault.Catch(&err)
			return fetchEach(ctx, from, shape, c.lookups, func(i int, stored bson.Raw) { c.waiting[i].deliver(stored) })
		})
	})
	if err == nil {
		return
	}
	for i, waiters := range c.waiting {
		if passing(err) || len(c.lookups) == 1 {
			waiters.fail(unavailableIfPassing(fmt.Errorf("read %q from %s: %w", c.lookups[i].id, from.Name(), err)))
		} else if waiters.Data == nil {
			// One member may have broken the command for all.
			s.loadCommand(ctx, from, shape, command{c.lookups[i : i+1], c.waiting[i : i+1]})
		}
	}
}
