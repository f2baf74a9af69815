package store

import (
	"satchel/inventory"
	"satchel/prototypes"
)

// Selection is what a query wants of one inventory. [Compile] turns it into a projection.
type Selection struct {
	Version, Count, Capacity, AllBalances bool
	// Sized also fetches how large the inventory is, by which a player is charged for the read.
	Sized bool
	// Balances are single currencies, and Counters are named by package inventory.
	Balances, Counters []string
	Windows            []Window
	Lookups            []Lookup
	// Quantities each sum the items with one of some stored prototype ids.
	Quantities [][]string
	// Catalog is needed by windows that filter or sort.
	Catalog *prototypes.Catalog
}

// ItemFields are the parts of an item to fetch.
type ItemFields struct {
	Seq, ID, Prototype, Quantity bool
	Expiry, Slot, Sender         bool
	AllAttributes                bool
	// Paths are single attributes.
	Paths []string
}

// Lookup is one item by its id.
type Lookup struct {
	ID     string
	Fields ItemFields
}

// Window is one page of items.
type Window struct {
	// Where is nil for all items, and Order is nil for order of arrival.
	Where *inventory.Filter
	Order []Sort
	// After and Before bound the page, unless their Seq is 0.
	After, Before Cursor
	// Size items are taken, after skipping Offset, from the start or FromEnd of those in bounds.
	Size, Offset int
	FromEnd      bool
	Fields       ItemFields
	// Counted asks for the Page's Total, HasPrevious and HasNext.
	Counted bool

	// surveyed is set when the page is chosen here and not by MongoDB; see survey.go.
	surveyed bool
	// condition is Where as an expression, or nil if there is none or it is left to the survey.
	condition any
	// matches is Where as a test, if it is left to the survey.
	matches func(*inventory.Item) bool
	// completion fetches what a survey leaves out, if it leaves out anything.
	completion *shape
	// blank is set when no field of any item is wanted.
	blank bool
}

// Cursor is a place in a list of items: a key for each Sort, and the Seq that breaks ties.
type Cursor struct {
	Seq  int64                `json:"s"`
	Keys []prototypes.SortKey `json:"k"`
}

// Sort is one thing to sort items by.
type Sort struct {
	// Item is what to sort by, unless it is ByPrototype. Key and Descending serve either way.
	Item ItemOrder
	prototypes.Order
}

// ItemOrder is a field of an item.
type ItemOrder int

// The fields.
const (
	ByPrototype ItemOrder = iota
	ByArrival
	ByQuantity
	ByExpiry
	ByAttribute
)

// span returns where the page starts and ends, given where the items in bounds do.
func (w *Window) span(low, high int) (start, end int) {
	high = max(low, high)
	if w.FromEnd {
		end = max(high-w.Offset, low)
		return max(end-w.Size, low), end
	}
	start = min(low+w.Offset, high)
	return start, min(start+w.Size, high)
}
