package model

import (
	"bytes"
	"errors"
	"io"
	"sync"
)

// Written is a GraphQL object, with all that is selected below it, that appends its own JSON.
type Written struct {
	Append func(out []byte) []byte
}

var scratch = sync.Pool{New: func() any { return new([]byte) }}

// MarshalGQL implements graphql.Marshaler.
func (v Written) MarshalGQL(w io.Writer) {
	const largestKept, closingBrackets = 1 << 20, 64
	out, _ := scratch.Get().(*[]byte)
	*out = v.Append((*out)[:0])
	if response, isBuffer := w.(*bytes.Buffer); isBuffer {
		response.Grow(len(*out) + closingBrackets)
	}
	_, _ = w.Write(*out)
	if cap(*out) <= largestKept {
		scratch.Put(out)
	}
}

// UnmarshalGQL completes the pair of methods by which gqlgen recognises a type that writes itself.
func (Written) UnmarshalGQL(any) error { return errors.ErrUnsupported }
