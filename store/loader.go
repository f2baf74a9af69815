package store

import (
	"context"
	"math"
	"sync"
	"time"

	"github.com/graph-gophers/dataloader/v7"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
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
}

type gate struct {
	loader   *dataloader.Loader[lookup, bson.Raw]
	gathered int
	// since is when the first of them began. Their round's time counts from then.
	since time.Time
	// began is since, for the round in flight.
	began time.Time
}

// load returns one document, or nil if there is none.
func (s *Store) load(ctx context.Context, from *mongo.Collection, shape *shape, wanted lookup) (found bson.Raw, err error) {
	if err := ctx.Err(); err != nil {
		return nil, unavailable(err)
	}
	defer startSpan(ctx, "find", from.Name())()
	key := gateKey{from, shape.key}
	round := func(_ context.Context, lookups []lookup) []*dataloader.Result[bson.Raw] {
		defer s.gates.next(key)
		return s.loadAll(s.gates.began(key).Add(s.timeout), from, shape, lookups)
	}
	wait := s.gates.gather(ctx, key, wanted, round)
	if wait == nil {
		wait = func() (bson.Raw, error) {
			result := round(ctx, []lookup{wanted})[0]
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
		found, err := wait()
		answer <- dataloader.Result[bson.Raw]{Data: found, Error: err}
	}()
	select {
	case result := <-answer:
		return result.Data, result.Error
	case <-ctx.Done():
		return nil, unavailable(ctx.Err())
	}
}

// gather adds a load to the next round. It returns nil if the gate was open: the caller then runs a round itself.
func (g *gates) gather(ctx context.Context, key gateKey, wanted lookup, round dataloader.BatchFunc[lookup, bson.Raw]) dataloader.Thunk[bson.Raw] {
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
			dataloader.WithCache[lookup, bson.Raw](&dataloader.NoCache[lookup, bson.Raw]{}),
			dataloader.WithWait[lookup, bson.Raw](math.MaxInt64),
			dataloader.WithInputCapacity[lookup, bson.Raw](maxLoadsPerCommand))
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
func (s *Store) loadAll(deadline time.Time, from *mongo.Collection, shape *shape, lookups []lookup) []*dataloader.Result[bson.Raw] {
	ctx, cancel := context.WithDeadline(s.lifetime, deadline)
	defer cancel()
	results := make([]*dataloader.Result[bson.Raw], len(lookups))
	commands := packCommands(lookups, results)
	var others sync.WaitGroup
	for _, command := range commands[1:] {
		others.Go(func() { s.loadCommand(ctx, from, shape, command) })
	}
	s.loadCommand(ctx, from, shape, commands[0])
	others.Wait()
	return results
}

// command is the distinct lookups of one find, and where each answer goes.
type command struct {
	lookups []lookup
	results []*dataloader.Result[bson.Raw]
}

// packCommands points results at the commands' answers. Equal lookups share an answer,
// and those of one document with different arguments go in different commands.
func packCommands(lookups []lookup, results []*dataloader.Result[bson.Raw]) []command {
	var commands []command
	answers := make(map[lookup]*dataloader.Result[bson.Raw], len(lookups))
	firstFree := make(map[string]int, len(lookups))
	for i, wanted := range lookups {
		if results[i] = answers[wanted]; results[i] != nil {
			continue
		}
		at := firstFree[wanted.id]
		for at < len(commands) && len(commands[at].lookups) == maxLoadsPerCommand {
			at++
		}
		if at == len(commands) {
			commands = append(commands, command{})
		}
		results[i] = &dataloader.Result[bson.Raw]{}
		answers[wanted], firstFree[wanted.id] = results[i], at+1
		commands[at].lookups = append(commands[at].lookups, wanted)
		commands[at].results = append(commands[at].results, results[i])
	}
	return commands
}

func (s *Store) loadCommand(ctx context.Context, from *mongo.Collection, shape *shape, c command) {
	s.batched("read", len(c.lookups))
	docs, err := s.fetch(ctx, from, shape, c.lookups)
	for i, result := range c.results {
		switch {
		case err == nil:
			result.Data = docs[i]
		case passing(err) || len(c.lookups) == 1:
			result.Error = unavailableIfPassing(err)
		default:
			// One member may have broken the command for all.
			s.loadCommand(ctx, from, shape, command{c.lookups[i : i+1], c.results[i : i+1]})
		}
	}
}
