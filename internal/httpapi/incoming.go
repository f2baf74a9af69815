package httpapi

import (
	"bytes"
	"io"
	"net/http"
	"net/url"

	"satchel/internal/budget"
)

const (
	// requestBytes is what a request holds before it has done anything: its connection's buffers and goroutines.
	requestBytes = 24 << 10

	// What JSON takes once it is decoded, coerced and copied into arguments, besides twice its text.
	decodedObjectBytes = 768
	decodedValueBytes  = 96
)

// headBytes is the memory that a request holds before its body is read.
func headBytes(r *http.Request) int {
	parameters, _ := url.QueryUnescape(r.URL.RawQuery) // readParams refuses what is malformed.
	total := requestBytes + len(r.RequestURI) + decodedBytes([]byte(parameters))
	for name, values := range r.Header {
		for _, value := range values {
			total += decodedValueBytes + len(name) + len(value)
		}
	}
	return total
}

// decodedBytes estimates the memory that some JSON will take, from the punctuation in it. Strings count too, since
// variables may come as JSON inside one, and there an escape can stand for a brace.
func decodedBytes(text []byte) int {
	count := func(mark string) int { return bytes.Count(text, []byte(mark)) }
	objects := count("{") + count(`\u007`)
	values := count(",") + count("[") + count(`\u002`) + count(`\u005`)
	return 2*len(text) + objects*decodedObjectBytes + values*decodedValueBytes
}

// chargedJSON charges an account for JSON as it is read, and so before it is decoded.
type chargedJSON struct {
	io.Reader
	account *budget.Account
	// assured is how much the account may come to hold without being refused.
	assured int
}

func (c chargedJSON) Read(into []byte) (int, error) {
	n, err := c.Reader.Read(into)
	memory := decodedBytes(into[:n])
	if c.assured > 0 && c.account.Held()+memory <= c.assured {
		c.account.Hold(memory)
	} else if refusal := c.account.Take(memory); refusal != nil {
		return 0, refusal
	}
	return n, err
}

// Close leaves a request's body for net/http to close.
func (chargedJSON) Close() error { return nil }
