package resolvers

import (
	"encoding/base64"
	"strconv"
	"strings"

	"satchel/graph"
	"satchel/internal/fault"
	"satchel/resolvers/model"
)

// Page sizes, for every list.
const (
	DefaultPageSize = 50
	MaxPageSize     = 1000
)

func pageSize(name string, size *int) (int, error) {
	switch {
	case size == nil:
		return DefaultPageSize, nil
	case *size < 0:
		return 0, fault.Invalid("%s cannot be negative", name)
	case *size > MaxPageSize:
		return 0, fault.Limit("%s is %d; a page has at most %d", name, *size, MaxPageSize)
	}
	return *size, nil
}

// cursorKind starts a cursor, so that one from another kind of list is refused.
type cursorKind byte

const (
	itemCursor      cursorKind = 'i'
	playerCursor    cursorKind = 'p'
	prototypeCursor cursorKind = 't'
)

func (k cursorKind) ofText(text string) *string {
	return new(string(k) + "_" + base64.RawURLEncoding.EncodeToString([]byte(text)))
}

// text returns what a cursor holds, or "" for none.
func (k cursorKind) text(cursor *string) (string, error) {
	if cursor == nil {
		return "", nil
	}
	text, err := base64.RawURLEncoding.DecodeString(k.body(*cursor))
	if err != nil || len(text) == 0 {
		return "", errBadCursor(*cursor)
	}
	return string(text), nil
}

func (k cursorKind) appendNumber(out []byte, number int64) []byte {
	return strconv.AppendInt(append(out, byte(k), '_'), number, 36)
}

// number returns the positive number that a cursor holds, or 0 for none.
func (k cursorKind) number(cursor *string) (int64, error) {
	if cursor == nil {
		return 0, nil
	}
	number, err := strconv.ParseInt(k.body(*cursor), 36, 64)
	if err != nil || number < 1 {
		return 0, errBadCursor(*cursor)
	}
	return number, nil
}

// body is empty for a cursor of another kind.
func (k cursorKind) body(cursor string) string {
	if body, matches := strings.CutPrefix(cursor, string(k)+"_"); matches {
		return body
	}
	return ""
}

func errBadCursor(cursor string) error {
	return fault.Invalid("%.60q is not a cursor of this list", cursor)
}

// compilePageInfo returns a writer, and whether it shows the two flags and the cursors.
func compilePageInfo(field selected) (write writer[graph.PageInfo], flags, cursors bool, err error) {
	appendCursor := func(out []byte, cursor *string) []byte {
		if cursor == nil {
			return appendNull(out)
		}
		return model.AppendString(out, *cursor)
	}
	write, err = object(field, func(member selected) (writer[graph.PageInfo], error) {
		switch member.name() {
		case "hasNextPage":
			flags = true
			return func(out []byte, info graph.PageInfo) []byte { return strconv.AppendBool(out, info.HasNextPage) }, nil
		case "hasPreviousPage":
			flags = true
			return func(out []byte, info graph.PageInfo) []byte { return strconv.AppendBool(out, info.HasPreviousPage) }, nil
		case "startCursor":
			cursors = true
			return func(out []byte, info graph.PageInfo) []byte { return appendCursor(out, info.StartCursor) }, nil
		case "endCursor":
			cursors = true
			return func(out []byte, info graph.PageInfo) []byte { return appendCursor(out, info.EndCursor) }, nil
		}
		return nil, errNoWriter(member)
	})
	return write, flags, cursors, err
}
