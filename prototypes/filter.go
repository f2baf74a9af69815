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

// Matcher returns a filter as a test of the catalog's prototypes and placeholders.
func (c *Catalog) Matcher(f Filter) func(*Prototype) bool {
	words, ids := searchWords(f.Search), make(map[string]bool, len(f.IDs))
	for _, id := range f.IDs {
		if p := c.Find(id); p != nil {
			id = p.ID
		}
		ids[id] = true
	}
	return func(p *Prototype) bool {
		switch {
		case f.IDs != nil && !ids[p.ID] || !f.matchesFields(p):
			return false
		case p.Index < 0:
			return containsAll(searchText(p), words)
		}
		return containsAll(c.searchTexts[p.Index], words)
	}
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
