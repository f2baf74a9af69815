package prototypes

import (
	"slices"

	"satchel/internal/attr"
)

// Filter selects the prototypes that meet all of its conditions. The zero Filter selects all.
type Filter struct {
	// IDs is nil for any id. Former ids count.
	IDs      []string
	Category *string
	// Tags must all be present.
	Tags []string
	// Search holds words that must each occur in the id or in a name of any locale, whatever their
	// case, width and accents.
	Search     string
	Attributes []attr.Filter
	HideHidden bool
}

// Matches reports whether a prototype or placeholder meets the filter.
func (f Filter) Matches(p *Prototype) bool {
	return (f.IDs == nil || slices.ContainsFunc(f.IDs, p.answersTo)) && f.matchesFields(p) &&
		(f.Search == "" || containsAll(searchText(p), searchWords(f.Search)))
}

func (f *Filter) testsFields() bool {
	return f.HideHidden || f.Category != nil || len(f.Tags) > 0 || len(f.Attributes) > 0
}

func (f *Filter) matchesFields(p *Prototype) bool {
	if f.HideHidden && p.Hidden || f.Category != nil && p.Category != *f.Category {
		return false
	}
	for _, tag := range f.Tags {
		if !slices.Contains(p.Tags, tag) {
			return false
		}
	}
	return attr.MatchAll(f.Attributes, p.Attributes)
}

// Select returns the prototypes that match, in order. Callers must not modify the result.
func (c *Catalog) Select(f Filter, o Order) []*Prototype {
	f.HideHidden = f.HideHidden && c.anyHidden
	words, testsFields := searchWords(f.Search), f.testsFields()
	matches := func(i int) bool {
		return containsAll(c.searchTexts[i], words) && (!testsFields || f.matchesFields(c.all[i]))
	}
	if f.IDs != nil {
		return c.selectByID(f.IDs, matches, o)
	}
	inCatalogOrder := o.Field == ByCatalog && !o.Descending
	if len(words) == 0 && !testsFields {
		if inCatalogOrder {
			return c.all
		}
		return c.sorted(o).prototypes
	}

	// Testing in catalog order and arranging afterwards reads memory in sequence.
	matched, count := make([]bool, len(c.all)), 0
	for i := range c.all {
		if matched[i] = matches(i); matched[i] {
			count++
		}
	}
	selected := make([]*Prototype, 0, count)
	if inCatalogOrder {
		for i, p := range c.all {
			if matched[i] {
				selected = append(selected, p)
			}
		}
		return selected
	}
	sorted := c.sorted(o)
	for position, i := range sorted.indexes {
		if matched[i] {
			selected = append(selected, sorted.prototypes[position])
		}
	}
	return selected
}

func (c *Catalog) selectByID(ids []string, matches func(index int) bool, o Order) []*Prototype {
	var selected []*Prototype
	for _, id := range ids {
		if p := c.Find(id); p != nil && matches(p.Index) {
			selected = append(selected, p)
		}
	}
	return slices.Compact(o.sort(selected).prototypes)
}
