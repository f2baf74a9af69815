package resolvers

import (
	"encoding/base64"
	"encoding/json"
	"strconv"
	"strings"

	"satchel/graph"
	"satchel/internal/fault"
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

// pageOf answers first and offset on a list in memory.
func pageOf[T any](all []T, first, offset *int) ([]T, error) {
	size, err := pageSize("first", first)
	if orZero(offset) < 0 {
		return nil, errNegativeOffset
	}
	all = all[min(orZero(offset), len(all)):]
	return all[:min(size, len(all))], err
}

var errNegativeOffset = fault.Invalid("offset cannot be negative")

// valuesOf is pageOf for a list of pointers.
func valuesOf[T any](all []*T, first, offset *int) ([]T, error) {
	page, err := pageOf(all, first, offset)
	return convert(page, orZero), err
}

func convert[From, To any](list []From, to func(From) To) []To {
	converted := make([]To, len(list))
	for i, element := range list {
		converted[i] = to(element)
	}
	return converted
}

// trimPage cuts a list that was read with one element to spare, and says where the page lies.
func trimPage[T any](found []T, size int, after *string, cursorOf func(T) *string) ([]T, *graph.PageInfo) {
	page := found[:min(size, len(found))]
	info := &graph.PageInfo{HasNextPage: len(found) > size, HasPreviousPage: after != nil}
	if len(page) > 0 {
		info.StartCursor, info.EndCursor = cursorOf(page[0]), cursorOf(page[len(page)-1])
	}
	return page, info
}

// cursorKind starts a cursor, so that one from another kind of list is refused.
type cursorKind byte

const (
	itemCursor      cursorKind = 'i'
	playerCursor    cursorKind = 'p'
	prototypeCursor cursorKind = 't'
	sortedCursor    cursorKind = 's'
	changeCursor    cursorKind = 'c'
	tradeCursor     cursorKind = 'd'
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

func (k cursorKind) ofValue(value any) *string {
	encoded, _ := json.Marshal(value) // Cursors hold strings and finite numbers.
	return k.ofText(string(encoded))
}

// value reads what ofValue wrote, and leaves into as it is if there is no cursor.
func (k cursorKind) value(cursor *string, into any) error {
	text, err := k.text(cursor)
	if text != "" && json.Unmarshal([]byte(text), into) != nil {
		return errBadCursor(*cursor)
	}
	return err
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
	write, err = object(field, func(member selected) (writer[graph.PageInfo], error) {
		switch member.name() {
		case "hasNextPage":
			flags = true
			return func(out *output, info graph.PageInfo) { out.Bool(info.HasNextPage) }, nil
		case "hasPreviousPage":
			flags = true
			return func(out *output, info graph.PageInfo) { out.Bool(info.HasPreviousPage) }, nil
		case "startCursor":
			cursors = true
			return func(out *output, info graph.PageInfo) { writeOptional(out, orZero(info.StartCursor)) }, nil
		case "endCursor":
			cursors = true
			return func(out *output, info graph.PageInfo) { writeOptional(out, orZero(info.EndCursor)) }, nil
		}
		return nil, errNoWriter(member)
	})
	return write, flags, cursors, err
}
