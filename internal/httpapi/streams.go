package httpapi

import (
	"context"
	"sync"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"satchel/internal/fault"
	"satchel/resolvers"
)

const (
	// DefaultStreamTimeout is how long a stream's client has to sign in, to take a message, or to answer a ping.
	DefaultStreamTimeout = 10 * time.Second
	// MaxStreams bounds the WebSockets and event streams of one server.
	MaxStreams = 50_000

	// keepAliveInterval is below the 30 seconds after which some proxies close a quiet connection.
	keepAliveInterval = 25 * time.Second
	// farewellTimeout is how long a client has to take the message that ends its stream.
	farewellTimeout = time.Second
)

var errStopping = fault.New(fault.Unavailable, "the server is stopping; connect again")

// streams are the connections that outlast one response.
type streams struct {
	mu      sync.Mutex
	ended   bool
	open    map[*func()]bool
	serving sync.WaitGroup
}

func newStreams() *streams { return &streams{open: map[*func()]bool{}} }

// add counts a stream until remove is called. If the server stops first, it calls stop.
func (s *streams) add(stop func()) (remove func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.ended:
		return nil, errStopping
	case len(s.open) >= MaxStreams:
		return nil, fault.New(fault.Unavailable, "the server has its limit of %d streams open", MaxStreams)
	}
	s.open[&stop] = true
	s.serving.Add(1)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.open, &stop)
		s.serving.Done()
	}, nil
}

func (s *streams) end() {
	s.mu.Lock()
	s.ended = true
	for stop := range s.open {
		go (*stop)()
	}
	s.mu.Unlock()
	s.serving.Wait()
}

// start runs an operation of a stream. Its context must end once the last response is sent.
func (g *graphQL) start(ctx context.Context, operation *graphql.OperationContext) resolvers.Delivery {
	hold := g.admission.awaitTurn
	if isSubscription(operation) {
		hold = g.admission.subscribe
	}
	release, err := hold(ctx)
	if err != nil {
		return refusing(err)
	}
	var deliver resolvers.Delivery
	defer func() {
		if deliver == nil {
			release() // A panic must not cost the player a place for good.
		}
	}()
	deliver = g.launch(ctx, operation)
	return func(send func(*graphql.Response), done func()) {
		deliver(send, func() {
			release()
			done()
		})
	}
}

// launch counts a query or mutation as in flight until it has its response, and a subscription until it is set up.
func (g *graphQL) launch(ctx context.Context, operation *graphql.OperationContext) resolvers.Delivery {
	if err := g.admission.enter(); err != nil {
		return refusing(err)
	}
	defer g.admission.leave()
	if isSubscription(operation) {
		return g.exec.Subscribe(ctx, operation)
	}
	return resolvers.Only(g.execute(ctx, operation))
}

func refusing(err error) resolvers.Delivery {
	_, response := refuse(err)
	return resolvers.Only(response)
}
