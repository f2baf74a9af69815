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
}

var outputs = sync.Pool{New: func() any { return new(Output) }}

// MarshalGQL implements graphql.Marshaler.
func (v Written) MarshalGQL(w io.Writer) {
	out, _ := outputs.Get().(*Output)
	*out = Output{Pending: out.Pending[:0], to: w}
	v.Write(out)
	out.flush()
	if cap(out.Pending) <= 4*pendingBytes {
		out.to = nil
		outputs.Put(out)
	}
}

// UnmarshalGQL completes the pair of methods by which gqlgen recognises a type that writes itself.
func (Written) UnmarshalGQL(any) error { return errors.ErrUnsupported }

// pendingBytes is how much JSON gathers before it goes to the response, where its memory is charged for.
const pendingBytes = 64 << 10

// Output gathers the JSON of a [Written] on its way to the response.
type Output struct {
	// Pending is what has not been passed on yet.
	Pending []byte
	// Flushes counts the times that Pending has been emptied.
	Flushes int
	to      io.Writer
}

func (o *Output) flush() {
	_, _ = o.to.Write(o.Pending) // A response that cannot take more unwinds the writers itself.
	o.Pending = o.Pending[:0]
	o.Flushes++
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
