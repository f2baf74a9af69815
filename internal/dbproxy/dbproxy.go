// Package dbproxy stands between a test's client and the test's own mongod, and cuts, holds or
// delays what passes. It reads the wire protocol, so it needs an uncompressed connection.
package dbproxy

import (
	"bytes"
	"context"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

// Proxy forwards everything until it is told otherwise. It is safe for concurrent use.
type Proxy struct {
	t   testing.TB
	uri string
	// standIns has the proxy's own address for each server's.
	standIns map[string]string
	delay    atomic.Int64
	running  sync.WaitGroup

	mu    sync.Mutex
	holds []*Hold
	// open ends at the next Cut, and its connections with it.
	open context.Context //nolint:containedctx // it spans connections
	cut  context.CancelFunc
	down bool
}

// New starts a proxy on loopback for a URI from package mongotest. It stops when the test ends.
// If the URI names all members of a replica set, the one proxy stands before them all.
func New(t testing.TB, uri string) *Proxy {
	t.Helper()
	p := &Proxy{t: t, uri: uri, standIns: map[string]string{}}
	p.open, p.cut = context.WithCancel(context.Background())
	t.Cleanup(func() {
		p.Down()
		p.running.Wait()
	})
	listeners := map[string]net.Listener{}
	for _, target := range options.Client().ApplyURI(uri).Hosts {
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = listener.Close() })
		standIn := listener.Addr().String()
		if len(standIn) != len(target) {
			t.Fatalf("%s cannot take the place of %s in a message: their lengths differ", standIn, target)
		}
		listeners[target], p.standIns[target], p.uri = listener, standIn, strings.Replace(p.uri, target, standIn, 1)
	}
	for target, listener := range listeners {
		p.running.Go(func() { p.accept(listener, target) })
	}
	return p
}

// URI is the one given to [New], with the proxy's address.
func (p *Proxy) URI() string { return p.uri }

// Delay makes every later command wait before it is forwarded.
func (p *Proxy) Delay(delay time.Duration) { p.delay.Store(int64(delay)) }

// Cut closes every connection and drops what they hold. New ones are accepted.
func (p *Proxy) Cut() { p.reset(false) }

// Down is Cut, and also closes new connections until [Proxy.Up].
func (p *Proxy) Down() { p.reset(true) }

// Up ends [Proxy.Down].
func (p *Proxy) Up() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.down = false
}

func (p *Proxy) reset(down bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cut()
	p.open, p.cut = context.WithCancel(context.Background())
	p.down = down
}

func (p *Proxy) accept(listener net.Listener, target string) {
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		p.mu.Lock()
		open, down := p.open, p.down
		p.mu.Unlock()
		if down {
			_ = client.Close()
			continue
		}
		p.running.Go(func() { p.serve(open, client, target) })
	}
}

func (p *Proxy) serve(ctx context.Context, client net.Conn, target string) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = client.Close() })
	server, err := new(net.Dialer).DialContext(ctx, "tcp", target)
	if err != nil {
		return
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	for err == nil {
		err = p.exchange(ctx, client, server)
	}
}

// exchange passes on one command and its answers.
func (p *Proxy) exchange(ctx context.Context, client, server net.Conn) error {
	command, err := readMessage(client)
	if err != nil {
		return err
	}
	select {
	case <-time.After(time.Duration(p.delay.Load())):
	case <-ctx.Done():
	}
	hold := p.claim(command, client)
	if err := hold.pause(ctx, beforeCommand); err != nil {
		return err
	}
	if _, err := server.Write(command); err != nil || command.moreToCome() {
		return err
	}
	for more := true; more; hold = nil {
		answer, err := readMessage(server)
		if err != nil {
			return err
		}
		if err := hold.pause(ctx, beforeAnswer); err != nil {
			return err
		}
		if _, err := client.Write(p.disguise(answer)); err != nil {
			return err
		}
		more = answer.moreToCome()
	}
	return nil
}

// disguise rewrites a replica set's description of itself, or the driver would go around the proxy.
func (p *Proxy) disguise(answer message) message {
	if bytes.Contains(answer, []byte("setName\x00")) {
		for target, standIn := range p.standIns {
			answer = bytes.ReplaceAll(answer, []byte(target), []byte(standIn))
		}
	}
	return answer
}
