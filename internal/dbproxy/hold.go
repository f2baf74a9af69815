package dbproxy

import (
	"context"
	"net"
	"slices"
	"sync"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
)

// patience is how long a test waits for a command that never comes.
const patience = 2 * time.Minute

// Match picks a command by its body, which lacks the statements of a write.
type Match func(command bson.Raw) bool

// Command matches a command such as "update" on a collection, or on any if that is empty.
func Command(name, collection string) Match {
	return func(command bson.Raw) bool {
		first := command.Index(0)
		on, _ := first.Value().StringValueOK()
		return first.Key() == name && (collection == "" || collection == on)
	}
}

type stage int

const (
	beforeCommand stage = iota
	beforeAnswer
)

// Hold stops one command, or its answer, on its way. Other connections carry on.
type Hold struct {
	proxy  *Proxy
	match  Match
	at     stage
	client net.Conn
	// reached has a channel for each stage.
	reached  [2]chan struct{}
	released chan struct{}
	release  sync.Once
}

// HoldCommand holds the next matching command before mongod sees it.
func (p *Proxy) HoldCommand(match Match) *Hold { return p.hold(match, beforeCommand) }

// HoldAnswer lets mongod run the next matching command, and holds its answer.
func (p *Proxy) HoldAnswer(match Match) *Hold { return p.hold(match, beforeAnswer) }

func (p *Proxy) hold(match Match, at stage) *Hold {
	h := &Hold{
		proxy: p, match: match, at: at, released: make(chan struct{}),
		reached: [2]chan struct{}{make(chan struct{}), make(chan struct{})},
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.holds = append(p.holds, h)
	return h
}

// claim returns the oldest unused hold that matches, or nil.
func (p *Proxy) claim(command message, client net.Conn) *Hold {
	body := command.body()
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, h := range p.holds {
		if body != nil && h.match(body) {
			h.client, p.holds = client, slices.Delete(p.holds, i, i+1)
			return h
		}
	}
	return nil
}

func (h *Hold) pause(ctx context.Context, at stage) error {
	if h != nil {
		close(h.reached[at])
	}
	if h != nil && h.at == at {
		select {
		case <-h.released:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// Wait returns once something is held. Like WaitAnswered and Cut, it belongs on the test's goroutine.
func (h *Hold) Wait() { h.await(h.at) }

// WaitAnswered returns once mongod has answered the command.
func (h *Hold) WaitAnswered() { h.await(beforeAnswer) }

func (h *Hold) await(at stage) {
	select {
	case <-h.reached[at]:
	case <-time.After(patience):
		h.proxy.t.Fatal("the command that the proxy was to hold never came")
	}
}

// Cut waits until something is held, and closes its client's connection.
// A held command still reaches mongod on Release, as one that the network delayed does.
func (h *Hold) Cut() {
	h.Wait()
	_ = h.client.Close()
}

// Release sends on what is held.
func (h *Hold) Release() { h.release.Do(func() { close(h.released) }) }
