package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"golang.org/x/sync/errgroup"

	"satchel/internal/bench"
)

const (
	subscribersAtOnce = 50
	changeSenders     = 50
	deliveryPatience  = 30 * time.Second
)

type subscriptionsCommand struct {
	Count int `default:"10000" help:"Subscriptions, each on its own connection and player. The limit on open files must be higher."`
	Rate  int `default:"500" help:"Changes a second."`
}

// Run reports the server's peak memory, and the time from sending a mutation to receiving its change.
func (s *subscriptionsCommand) Run(ctx context.Context, l *lab) error {
	d, err := l.satchel(ctx, world{s.Count, bench.StandardItems, standardPrototypes})
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	changes := int(l.Duration.Seconds()*float64(s.Rate)) * l.Rounds
	delays := make(chan time.Duration, changes)

	note("opening %d subscriptions", s.Count)
	var opening errgroup.Group
	opening.SetLimit(subscribersAtOnce)
	for player := range s.Count {
		opening.Go(func() error {
			conn, err := subscribe(ctx, d.Server, playerID(player))
			if err == nil {
				go func() { stop(timeDeliveries(ctx, conn, delays)) }()
			}
			return err
		})
	}
	if err := opening.Wait(); err != nil {
		return err
	}
	idle, started := peakMemory(d.process.Pid), time.Now()
	if err := s.change(d, changes); err != nil {
		return err
	}
	rate := float64(changes) / time.Since(started).Seconds()

	var sorted []time.Duration
	for deadline := time.After(deliveryPatience); len(sorted) < changes; {
		select {
		case delay := <-delays:
			sorted = append(sorted, delay)
		case <-deadline:
			return fmt.Errorf("only %d of %d changes arrived", len(sorted), changes)
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	slices.Sort(sorted)
	percentile := func(p int) string { return fmt.Sprintf("%.1f", bench.Percentile(sorted, p)) }
	megabytes := func(bytes int64) string { return strconv.FormatInt(bytes/1e6, 10) }
	printTable([]string{"Subscriptions", "Changes a second", "p50 ms", "p99 ms", "MB when open", "Peak MB"}, [][]string{{
		strconv.Itoa(s.Count), fmt.Sprintf("%.0f", rate), percentile(50), percentile(99), megabytes(idle), megabytes(peakMemory(d.process.Pid)),
	}})
	return nil
}

// change sends changes on a fixed schedule, so a server that falls behind is charged for the wait.
func (s *subscriptionsCommand) change(d *deployment, changes int) error {
	var sending errgroup.Group
	start := time.Now()
	for sender := range changeSenders {
		sending.Go(func() error {
			client := d.Server.Connect()
			defer client.Close()
			for n := sender; n < changes; n += changeSenders {
				due := start.Add(time.Duration(n) * time.Second / time.Duration(s.Rate))
				time.Sleep(time.Until(due))
				if err := sendChange(client, playerID(n%s.Count), due); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return sending.Wait()
}

// sendChange gives as the change's reason the time from which its delivery counts.
func sendChange(client *bench.Client, player string, due time.Time) error {
	const mutation = `mutation($p: ID!, $r: String) {
		grantItem(playerId: $p, input: {prototypeId: "item0"}, options: {reason: $r}) { version } }`
	_, err := client.Send(mutation, `"p":%q,"r":%q`, player, due.Format(time.RFC3339Nano))
	return err
}

type socketMessage struct {
	Type    string `json:"type"`
	ID      string `json:"id,omitempty"`
	Payload any    `json:"payload"`
}

// subscribe starts from the inventory's present version, so that a change which overtakes it still arrives.
func subscribe(ctx context.Context, server bench.Server, id string) (*websocket.Conn, error) {
	const query = `subscription($p: ID!, $v: SafeInt) {
		inventoryChanged(playerId: $p, afterVersion: $v) { version reason items { itemId after { quantity } } } }`
	client := server.Connect()
	defer client.Close()
	now, err := bench.Ask[struct{ Inventory struct{ Version int64 } }](client, `query($p: ID!) { inventory(playerId: $p) { version } }`, `"p":%q`, id)
	if err != nil {
		return nil, err
	}
	conn, _, err := websocket.Dial(ctx, server.URL, &websocket.DialOptions{Subprotocols: []string{"graphql-transport-ws"}})
	if err != nil {
		return nil, err
	}
	return conn, errors.Join(
		wsjson.Write(ctx, conn, socketMessage{"connection_init", "", map[string]any{"Authorization": "Bearer " + server.Token}}),
		wsjson.Read(ctx, conn, &socketMessage{}),
		wsjson.Write(ctx, conn, socketMessage{"subscribe", "1", map[string]any{"query": query, "variables": map[string]any{"p": id, "v": now.Inventory.Version}}}))
}

// timeDelivery waits for the next change, and returns how long after it was due it came.
func timeDelivery(ctx context.Context, conn *websocket.Conn) (time.Duration, error) {
	var response struct {
		Data   struct{ InventoryChanged struct{ Reason time.Time } }
		Errors []struct{ Message string }
	}
	message := socketMessage{Payload: &response}
	if err := wsjson.Read(ctx, conn, &message); err != nil {
		return 0, err
	}
	if message.Type != "next" || response.Errors != nil {
		return 0, fmt.Errorf("a subscription got %s %v", message.Type, response.Errors)
	}
	return time.Since(response.Data.InventoryChanged.Reason), nil
}

// timeDeliveries returns only with an error.
func timeDeliveries(ctx context.Context, conn *websocket.Conn, delays chan<- time.Duration) error {
	for {
		delay, err := timeDelivery(ctx, conn)
		if err != nil {
			return err
		}
		delays <- delay
	}
}
