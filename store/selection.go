package store

// Selection is what a query wants of one inventory. [Compile] turns it into a projection.
type Selection struct {
	Version, Count bool
	Windows        []Window
	Lookups        []Lookup
	// Quantities each sum the items with one of some stored prototype ids.
	Quantities [][]string
}

// ItemFields are the parts of an item to fetch.
type ItemFields struct {
	Seq, ID, Prototype, Quantity bool
	AllAttributes                bool
	// Paths are single attributes.
	Paths []string
}

func (f *ItemFields) none() bool {
	return !f.Seq && !f.ID && !f.Prototype && !f.Quantity && !f.AllAttributes && len(f.Paths) == 0
}

// Lookup is one item by its id.
type Lookup struct {
	ID     string
	Fields ItemFields
}

// Window is one page of items.
type Window struct {
	// After and Before are Seqs that bound the page, or 0.
	After, Before int64
	// Size items are taken, after skipping Offset, from the start or FromEnd of those in bounds.
	Size, Offset int
	FromEnd      bool
	Fields       ItemFields
	// Counted asks for the Page's Total, HasPrevious and HasNext.
	Counted bool
}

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
