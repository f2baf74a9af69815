package prototypes

import (
	"cmp"
	"slices"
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
}

// Compare returns a negative number when a comes before b, and 0 only for equal ids.
func (o Order) Compare(a, b *Prototype) int {
	keyA, keyB := o.keyOf(a), o.keyOf(b)
	return o.compareKeys(&keyA, &keyB)
}

type keyKind int8

const (
	numberKey keyKind = iota
	textKey
	boolKey
	absentKey
)

type sortKey struct {
	kind   keyKind
	number float64
	// whole separates integers that are too large to differ as floats.
	whole     int64
	text      string
	prototype *Prototype
}

func (o Order) keyOf(p *Prototype) sortKey {
	key := sortKey{kind: absentKey, prototype: p}
	switch {
	case o.Field == ByCatalog && p.Index >= 0:
		key.kind, key.whole = numberKey, int64(p.Index)
	case o.Field == ByID:
		key.kind, key.text = textKey, p.ID
	case o.Field == ByName:
		key.kind, key.text = textKey, fold(p.LocalName(o.Locale))
	case o.Field == ByCategory && p.Category != "":
		key.kind, key.text = textKey, fold(p.Category)
	case o.Field == ByPrice && p.Price != nil:
		key.kind, key.whole = numberKey, *p.Price
	case o.Field == ByAttribute:
		value, _ := attr.Lookup(p.Attributes, o.Key)
		key.setValue(value)
	}
	return key
}

func (k *sortKey) setValue(value any) {
	switch typed := value.(type) {
	case int64:
		k.kind, k.number, k.whole = numberKey, float64(typed), typed
	case float64:
		k.kind, k.number = numberKey, typed
	case string:
		k.kind, k.text = textKey, fold(typed)
	case bool:
		k.kind = boolKey
		if typed {
			k.whole = 1
		}
	}
}

func (o Order) compareKeys(a, b *sortKey) int {
	order := cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.number, b.number),
		cmp.Compare(a.whole, b.whole), strings.Compare(a.text, b.text))
	switch {
	case order == 0:
		return strings.Compare(a.prototype.ID, b.prototype.ID)
	case o.Descending && a.kind != absentKey && b.kind != absentKey:
		return -order
	}
	return order
}

// sorting is a list in some order, with the Index of each member beside it.
type sorting struct {
	prototypes []*Prototype
	indexes    []int32
}

func (o Order) sort(list []*Prototype) sorting {
	keys := make([]*sortKey, len(list))
	for i, p := range list {
		keys[i] = new(o.keyOf(p))
	}
	slices.SortFunc(keys, o.compareKeys)
	sorted := sorting{make([]*Prototype, len(list)), make([]int32, len(list))}
	for i, key := range keys {
		sorted.prototypes[i], sorted.indexes[i] = key.prototype, int32(key.prototype.Index)
	}
	return sorted
}

// sorted returns the whole catalog in order. Callers that arrive together share one sort.
func (c *Catalog) sorted(o Order) sorting {
	if o.Field != ByAttribute {
		o.Key = ""
	}
	if o.Field != ByName {
		o.Locale = ""
	}
	o.Locale = parseLocale(o.Locale).canonical
	if kept, found := c.sortings.Get(o); found {
		return kept()
	}
	sort := sync.OnceValue(func() sorting { return o.sort(c.all) })
	if earlier, found, _ := c.sortings.PeekOrAdd(o, sort); found {
		return earlier()
	}
	return sort()
}
