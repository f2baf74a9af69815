//go:build unix

package faults_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"satchel/internal/fault"
	"satchel/tests/internal/rig"
)

const (
	clientCount  = 24
	witnessCount = 3
	maxSwords    = 12 // for each client
	// attemptLimit is far below the servers' own, so that a retry can overtake the attempt before it.
	attemptLimit = 1500 * time.Millisecond
	retryPause   = 25 * time.Millisecond
)

// players are few, so that both servers keep changing the same inventories.
var players = []string{"ann", "bob", "cat", "dan", "eve", "fay", "gus", "hal", "ivy", "jon", "kim", "lee"}

// goods are what an inventory holds, or what an operation adds to it.
type goods struct{ gold, ore, swords int64 }

func (g goods) plus(h goods) goods { return goods{g.gold + h.gold, g.ore + h.ore, g.swords + h.swords} }

// operation is one request, however many attempts it took.
type operation struct {
	key, player string
	input       rig.Vars
	adds        goods
	// to receives what a transfer takes. sword is the one granted, removed or transferred.
	to, sword string

	client        int
	called, ended time.Duration
	receipt       receipt
	err           error
}

type receipt struct {
	Version, ItemCount int64
	Replayed           bool
	Items              []struct{ ItemID string }
	Balances           []struct{ After int64 }
	Linked             []struct {
		PlayerID string
		Version  int64
	}
}

// record is all that the clients saw.
type record struct {
	began     time.Time
	answered  [2]atomic.Int64
	retries   atomic.Int64
	witnesses []*witness

	mu         sync.Mutex
	operations []*operation
}

func (r *record) length() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.operations)
}

func (r *record) summary() string {
	refused, replayed := 0, 0
	for _, op := range r.operations {
		if op.err != nil {
			refused++
		} else if op.receipt.Replayed {
			replayed++
		}
	}
	return fmt.Sprintf("%d operations in %v: %d refused, %d retries, %d answered by a replay",
		len(r.operations), time.Since(r.began).Round(time.Second), refused, r.retries.Load(), replayed)
}

// surprises lists the errors that no operation should end with. A client names only swords that it knows to be there.
func (r *record) surprises() (problems []string) {
	accepted := map[goods]bool{}
	for _, op := range r.operations {
		kind := goods{int64(cmp.Compare(op.adds.gold, 0)), int64(cmp.Compare(op.adds.ore, 0)), op.adds.swords}
		accepted[kind] = accepted[kind] || op.err == nil
		if !slices.Contains([]fault.Code{"", fault.InsufficientFunds, fault.InsufficientQuantity}, fault.CodeOf(op.err)) {
			problems = append(problems, fmt.Sprintf("%s (%s, %v) at %v: %s: %v", op.key, op.player, op.input, op.ended, fault.CodeOf(op.err), op.err))
		}
	}
	for kind, ever := range accepted {
		if !ever {
			problems = append(problems, fmt.Sprintf("no operation like %+v was ever accepted", kind))
		}
	}
	return problems
}

type sword struct{ id, owner string }

// client sends one operation at a time. Gold and ore are shared, and swords are its own.
type client struct {
	id, sent int
	servers  [2]*rig.Server
	record   *record
	random   *rand.Rand
	swords   []sword
}

func (c *client) choose() *operation {
	c.sent++
	op := &operation{client: c.id, key: fmt.Sprintf("c%d-%d", c.id, c.sent), player: players[c.random.IntN(len(players))]}
	amount := 1 + c.random.Int64N(9)
	switch kind := c.random.IntN(12); {
	case kind < 4:
		op.adds.gold = []int64{amount, -amount}[kind%2]
		op.input = rig.Vars{"adjustBalance": rig.Vars{"currency": "gold", "amount": op.adds.gold}}
	case kind < 6:
		op.adds.ore, op.input = amount, rig.Vars{"grantItem": rig.Vars{"prototypeId": "ore", "quantity": amount}}
	case kind < 8:
		op.adds.ore, op.input = -amount, rig.Vars{"removeItem": rig.Vars{"prototypeId": "ore", "quantity": amount}}
	case len(c.swords) == 0 || kind < 10 && len(c.swords) < maxSwords:
		op.adds.swords, op.input = 1, rig.Vars{"grantItem": rig.Vars{"prototypeId": "sword"}}
	case kind < 11:
		op.sword, op.player = c.swords[0].id, c.swords[0].owner
		op.adds.swords, op.input = -1, rig.Vars{"removeItem": rig.Vars{"itemId": op.sword}}
	default:
		op.sword, op.player = c.swords[0].id, c.swords[0].owner
		op.to = players[(slices.Index(players, op.player)+1+c.random.IntN(len(players)-1))%len(players)]
		op.adds = goods{gold: -amount, swords: -1}
		op.input = rig.Vars{"transfer": rig.Vars{
			"toPlayerId": op.to, "items": []rig.Vars{{"itemId": op.sword}}, "currencies": []rig.Vars{{"currency": "gold", "amount": amount}},
		}}
	}
	return op
}

const mutation = `mutation($player: ID!, $operation: Operation!, $key: String!) {
	apply(playerId: $player, operations: [$operation], options: {idempotencyKey: $key, reason: $key}) {
		version itemCount replayed items { itemId } balances { after } linked { playerId version }
	}
}`

// perform sends an operation, with the same key and to either server, until it has an outcome.
func (c *client) perform(ctx context.Context, op *operation) {
	op.called = time.Since(c.record.began)
	for !c.attempt(ctx, op) && ctx.Err() == nil {
		c.record.retries.Add(1)
		time.Sleep(retryPause)
	}
	op.ended = time.Since(c.record.began)
	if op.err == nil {
		c.noteSwords(op)
	}
	c.record.mu.Lock()
	defer c.record.mu.Unlock()
	c.record.operations = append(c.record.operations, op)
}

func (c *client) attempt(ctx context.Context, op *operation) (settled bool) {
	ctx, cancel := context.WithTimeout(ctx, attemptLimit)
	defer cancel()
	server := rand.IntN(len(c.servers))
	var data struct{ Apply receipt }
	op.err = c.servers[server].Call(ctx, mutation, rig.Vars{"player": op.player, "operation": op.input, "key": op.key}, &data)
	if refusal, is := errors.AsType[*fault.Error](op.err); op.err != nil && (!is || refusal.Code == fault.Unavailable) {
		return false
	}
	op.receipt = data.Apply
	c.record.answered[server].Add(1)
	return true
}

func (c *client) noteSwords(op *operation) {
	switch {
	case op.adds.swords > 0:
		op.sword = op.receipt.Items[0].ItemID
		c.swords = append(c.swords, sword{op.sword, op.player})
	case op.to != "":
		c.swords = append(c.swords[1:], sword{op.sword, op.to})
	case op.adds.swords < 0:
		c.swords = c.swords[1:]
	}
}
