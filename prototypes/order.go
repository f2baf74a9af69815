package prototypes

import (
	"slices"
	"sort"
	"strings"
	"sync"

	"satchel/internal/attr"
)

// sortingsKept bounds the orders that a catalog remembers, at 12 bytes a prototype each.
const sortingsKept = 32

// OrderField is what an Order compares.
type OrderField int

// The fields to order by.
const (
	ByCatalog OrderField = iota
	ByID
	ByName
	ByCategory
	ByPrice
	ByAttribute
)

// Order is a total order of prototypes. Those without the value come last in both directions, and
// ties go by ascending id. Text other than ids compares without case, width and accents.
type Order struct {
	Field OrderField
	// Key is the attribute's path, for ByAttribute. Numbers come before text, and text before booleans.
	Key string
	// Locale chooses the name, for ByName.
	Locale     string
	Descending bool
	// HideHidden numbers the rows without the hidden ones, for ByCatalog, so that no gap between keys shows one.
	HideHidden bool
}

// Compare returns a negative number when a comes before b, and 0 only for equal ids.
func (o Order) Compare(a, b *Prototype) int {
	return o.compare(&ranked{o.KeyOf(a), a}, &ranked{o.KeyOf(b), b})
}

// KeyOf returns what the order compares of a prototype.
func (o Order) KeyOf(p *Prototype) SortKey {
	var value any
	switch {
	case o.Field == ByCatalog && o.HideHidden && p.Hidden:
		// It lies between its listed neighbours, for the player who holds it.
		return SortKey{Kind: numberKey, Number: float64(p.listedAbove) - 0.5, Whole: int64(p.hiddenSince)}
	case o.Field == ByCatalog && o.HideHidden && p.Index >= 0:
		value = int64(p.listedAbove)
	case o.Field == ByCatalog && p.Index >= 0:
		value = int64(p.Index)
	case o.Field == ByID:
		return SortKey{Kind: textKey, Text: p.ID}
	case o.Field == ByName:
		value = p.LocalName(o.Locale)
	case o.Field == ByCategory && p.Category != "":
		value = p.Category
	case o.Field == ByPrice && p.Price != nil:
		value = *p.Price
	case o.Field == ByAttribute:
		value, _ = attr.Lookup(p.Attributes, o.Key)
	}
	return KeyOf(value)
}

// After returns where, in a list in this order, the prototypes begin that follow a key and an id.
func (o Order) After(list []*Prototype, key SortKey, id string) int {
	place := &ranked{key, &Prototype{ID: id}}
	return sort.Search(len(list), func(i int) bool { return o.compare(&ranked{o.KeyOf(list[i]), list[i]}, place) > 0 })
}

type ranked struct {
	key       SortKey
	prototype *Prototype
}

func (o Order) compare(a, b *ranked) int {
	if order := a.key.Compare(&b.key, o.Descending); order != 0 {
		return order
	}
	return strings.Compare(a.prototype.ID, b.prototype.ID)
}

// sorting is a list in some order, with the Index of each member beside it.
type sorting struct {
	prototypes []*Prototype
	indexes    []int32
}

func (o Order) sort(list []*Prototype) sorting {
	keys := make([]*ranked, len(list))
	for i, p := range list {
		keys[i] = &ranked{o.KeyOf(p), p}
	}
	slices.SortFunc(keys, o.compare)
	sorted := sorting{make([]*Prototype, len(list)), make([]int32, len(list))}
	for i, key := range keys {
		sorted.prototypes[i], sorted.indexes[i] = key.prototype, int32(key.prototype.Index)
	}
	return sorted
}

// canonical makes orders that sort alike equal.
func (o Order) canonical() Order {
	o.HideHidden = false // It changes the keys, but not their order.
	if o.Field != ByAttribute {
		o.Key = ""
	}
	if o.Field != ByName {
		o.Locale = ""
	}
	o.Locale = parseLocale(o.Locale).canonical
	return o
}

// sorted returns the whole catalog in order. Callers that arrive together share one sort.
func (c *Catalog) sorted(o Order) sorting {
	o = o.canonical()
	if kept, found := c.sortings.Get(o); found {
		return kept()
	}
	sortAll := sync.OnceValue(func() sorting { return o.sort(c.all) })
	if earlier, found, _ := c.sortings.PeekOrAdd(o, sortAll); found {
		return earlier()
	}
	return sortAll()
}
