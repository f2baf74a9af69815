package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"satchel/internal/bench"
	"satchel/resolvers"
)

// A row is the median of up to mostSamples, and of fewer once they have taken sampleTime.
const (
	fewestSamples, mostSamples = 3, 21
	sampleTime                 = 500 * time.Millisecond
)

// untimedFields returns the schema's root fields that have no row.
func untimedFields() (missing []string) {
	timed := []string{subscriptionField}
	for _, c := range slices.Concat(reads, slices.Concat(writes...), []call{reload}) {
		if c.about != setUp {
			timed = append(timed, c.root())
		}
	}
	for _, m := range operations {
		for _, s := range m.steps {
			timed = append(timed, s.name)
		}
	}
	schema := resolvers.Schema()
	for _, field := range slices.Concat(schema.Query.Fields, schema.Mutation.Fields, schema.Subscription.Fields) {
		if !slices.Contains(timed, field.Name) {
			missing = append(missing, field.Name)
		}
	}
	// Every schema has it, and it reads what __schema does.
	return slices.DeleteFunc(missing, func(name string) bool { return name == "__type" })
}

// timeAPI gives player0 goods and a history, and then sends everything from one client.
func (s *survey) timeAPI(ctx context.Context, server bench.Server) error {
	client := server.Connect()
	defer client.Close()
	t := &turn{player: 0, other: 1, items: measuredItems * s.scale}
	s.values["<blade>"] = t.value("<blade>")
	err := cmp.Or(t.stockUp(client), s.send(client, firstChange))
	for n := 0; n < measuredChanges*s.scale && err == nil; n++ {
		err = cmp.Or(ctx.Err(), s.send(client, laterChange))
	}
	if err := cmp.Or(err, s.settle(ctx)); err != nil {
		return err
	}
	var rounds []func() error
	for _, c := range reads {
		rounds = append(rounds, s.inTurn(client, c))
	}
	for _, m := range operations {
		rounds = append(rounds, s.operation(client, t, m))
	}
	for _, calls := range writes {
		rounds = append(rounds, s.inTurn(client, calls...))
	}
	for _, round := range rounds {
		if err := s.repeat(ctx, round); err != nil {
			return err
		}
	}
	return s.timeSubscription(ctx, server, client)
}

func (s *survey) repeat(ctx context.Context, round func() error) error {
	for n, started := 0, time.Now(); n < fewestSamples || n < mostSamples && time.Since(started) < sampleTime; n++ {
		s.values["<round>"] = strconv.Itoa(n)
		if err := cmp.Or(ctx.Err(), round()); err != nil {
			return err
		}
	}
	return nil
}

func (s *survey) inTurn(client *bench.Client, calls ...call) func() error {
	return func() error {
		for _, c := range calls {
			if err := s.send(client, c); err != nil {
				return err
			}
		}
		return nil
	}
}

func (s *survey) operation(client *bench.Client, t *turn, m measured) func() error {
	_, about, _ := strings.Cut(m.label, ": ")
	return func() error {
		for _, step := range m.steps {
			send := step.compile()
			if err := s.time(rowName(step.name, about), func() error { return send(client, t) }); err != nil {
				return err
			}
		}
		return nil
	}
}

var keptValue = regexp.MustCompile(`"keep_([a-z]+)":"?([^",}]*)`)

func (s *survey) send(client *bench.Client, c call) error {
	query := "{ r: " + s.fill(c.field) + " }"
	if resolvers.Schema().Mutation.Fields.ForName(c.root()) != nil {
		query = "mutation " + query
	}
	var body []byte
	err := s.time(rowName(c.root(), c.about), func() (err error) {
		if body, err = client.Send(query, ""); bytes.HasPrefix(body, []byte(`{"data":{"r":null`)) {
			return errors.New("it found nothing")
		}
		return err
	})
	for _, kept := range keptValue.FindAllSubmatch(body, -1) {
		s.values["<"+string(kept[1])+">"] = string(kept[2])
	}
	return err
}

const subscriptionField = "inventoryChanged"

func (s *survey) timeSubscription(ctx context.Context, server bench.Server, client *bench.Client) error {
	ctx, cancel := context.WithTimeout(ctx, deliveryPatience)
	defer cancel()
	conn, err := subscribe(ctx, server, playerID(0))
	if err != nil {
		return err
	}
	defer conn.CloseNow() //nolint:errcheck // the measurement is over
	return s.repeat(ctx, func() error {
		return s.time(rowName(subscriptionField, "a grant until it is delivered"), func() error {
			if err := sendChange(client, playerID(0), time.Now()); err != nil {
				return err
			}
			_, err := timeDelivery(ctx, conn)
			return err
		})
	})
}
