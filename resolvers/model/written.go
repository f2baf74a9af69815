package model

import (
	"errors"
	"io"
	"strconv"
	"sync"
)

// Written is a GraphQL object, with all that is selected below it, that writes its own JSON.
type Written struct {
	Write func(out *Output)
	Meter Meter
}

// Meter decides whether a response may grow.
type Meter interface {
	// Allow is asked about some more bytes, and the work done for them. Once it refuses, the response is not sent.
	Allow(bytes, cost int) bool
}

// cutShort unwinds the writers, which have no errors to return.
type cutShort struct{}

var outputs = sync.Pool{New: func() any { return new(Output) }}

// MarshalGQL implements graphql.Marshaler.
func (v Written) MarshalGQL(w io.Writer) {
	out, _ := outputs.Get().(*Output)
	*out = Output{Pending: out.Pending[:0], to: w, meter: v.Meter}
	defer func() {
		if cause := recover(); cause != nil && cause != (cutShort{}) {
			panic(cause)
		}
		if cap(out.Pending) <= 4*pendingBytes {
			out.to, out.meter = nil, nil
			outputs.Put(out)
		}
	}()
	out.flush() // A response that has been cut short is not worth any more work.
	v.Write(out)
	out.flush()
}

// UnmarshalGQL completes the pair of methods by which gqlgen recognises a type that writes itself.
func (Written) UnmarshalGQL(any) error { return errors.ErrUnsupported }

// How much JSON and work gather before the meter is asked about them.
const (
	pendingBytes = 64 << 10
	pendingCost  = 5000
)

// Output gathers the JSON of a [Written] on its way to the response.
type Output struct {
	// Pending is what has not been passed on yet.
	Pending []byte
	// Flushes counts the times that Pending has been emptied.
	Flushes int

	cost  int
	to    io.Writer
	meter Meter
}

func (o *Output) flush() {
	if !o.meter.Allow(len(o.Pending), o.cost) {
		panic(cutShort{})
	}
	_, _ = o.to.Write(o.Pending) // It is a buffer.
	o.Pending, o.cost = o.Pending[:0], 0
	o.Flushes++
}

// Spend counts work that the length of the JSON does not show, before it is done.
func (o *Output) Spend(cost int) {
	o.cost += cost
	if o.cost > pendingCost {
		o.flush()
	}
}

// Raw writes text that is JSON already. It comes between any two values, so it is what keeps Pending small.
func (o *Output) Raw(text string) {
	if len(o.Pending) > pendingBytes {
		o.flush()
	}
	o.Pending = append(o.Pending, text...)
}

// Null writes null.
func (o *Output) Null() { o.Raw("null") }

// Bool writes true or false.
func (o *Output) Bool(value bool) { o.Pending = strconv.AppendBool(o.Pending, value) }

// Int writes a whole number.
func (o *Output) Int(number int64) { o.Pending = strconv.AppendInt(o.Pending, number, 10) }

// Text writes a string.
func (o *Output) Text(text string) { o.Pending = AppendString(o.Pending, text) }

// Value writes an attribute value.
func (o *Output) Value(value any) { o.Pending = AppendJSON(o.Pending, value) }
