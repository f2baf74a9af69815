package inventory

import (
	"slices"

	"satchel/internal/attr"
	"satchel/internal/fault"
	"satchel/prototypes"
)

// Limits on a filter.
const (
	MaxConditions  = 32
	MaxFilterIDs   = 10_000
	MaxSearchBytes = 256
)

// Filter selects the items that meet all of its conditions.
type Filter struct {
	Prototype *PrototypeFilter `json:"prototype,omitzero"`
	// Attributes are tested on an item's effective attributes.
	Attributes []attr.Filter `json:"attributes,omitempty"`
	Equipped   *bool         `json:"equipped,omitzero"`
}

// PrototypeFilter is a [prototypes.Filter] as a client writes it.
type PrototypeFilter struct {
	IDs        []string      `json:"ids,omitzero"`
	Category   *string       `json:"category,omitzero"`
	Tags       []string      `json:"tags,omitempty"`
	Search     string        `json:"search,omitzero"`
	Attributes []attr.Filter `json:"attributes,omitempty"`
}

// Check refuses a filter that is past a limit.
func (f *Filter) Check() error {
	if len(f.Attributes) > MaxConditions {
		return errTooManyConditions
	}
	return f.Prototype.Check()
}

var errTooManyConditions = fault.Limit("a filter has at most %d conditions on attributes and %[1]d tags", MaxConditions)

// Check refuses a filter that is past a limit. A nil filter is none.
func (f *PrototypeFilter) Check() error {
	switch {
	case f == nil:
	case len(f.Attributes) > MaxConditions || len(f.Tags) > MaxConditions:
		return errTooManyConditions
	case len(f.IDs) > MaxFilterIDs:
		return fault.Limit("a filter lists at most %d ids", MaxFilterIDs)
	case len(f.Search) > MaxSearchBytes:
		return fault.Limit("a search is at most %d bytes long", MaxSearchBytes)
	}
	return nil
}

// OfCatalog returns the filter in the catalog's terms.
func (f *PrototypeFilter) OfCatalog() prototypes.Filter {
	if f == nil {
		return prototypes.Filter{}
	}
	return prototypes.Filter{IDs: f.IDs, Category: f.Category, Tags: f.Tags, Search: f.Search, Attributes: f.Attributes}
}

// Any reports whether the filter has no condition.
func (f *PrototypeFilter) Any() bool { return f == nil || f.IDs == nil && !f.testsFields() }

func (f *PrototypeFilter) testsFields() bool {
	return f.Category != nil || len(f.Tags) > 0 || f.Search != "" || len(f.Attributes) > 0
}

// StoredIDs returns every prototype id with which a matching item can be stored.
func (f *PrototypeFilter) StoredIDs(catalog *prototypes.Catalog) []string {
	ids := []string{}
	for _, p := range catalog.Select(f.OfCatalog(), prototypes.Order{}) {
		ids = append(append(ids, p.ID), p.FormerIDs...)
	}
	if f.testsFields() {
		return ids
	}
	return append(ids, slices.DeleteFunc(slices.Clone(f.IDs), func(id string) bool { return catalog.Find(id) != nil })...)
}

// Matcher returns the filter as a test. A prototype that has left the catalog is found by its id alone.
func (f *Filter) Matcher(catalog *prototypes.Catalog) func(*Item) bool {
	wanted := catalog.Matcher(f.Prototype.OfCatalog())
	needsFields := f.Prototype != nil && f.Prototype.testsFields()
	return func(item *Item) bool {
		prototype := catalog.Resolve(item.PrototypeID)
		return (!prototype.Missing || !needsFields) && wanted(prototype) &&
			(f.Equipped == nil || *f.Equipped == (item.Slot != "")) && unmet(f.Attributes, prototype, item) == nil
	}
}

// unmet returns the first condition that an item's effective attributes fail, or nil.
func unmet(conditions []attr.Filter, prototype *prototypes.Prototype, item *Item) *attr.Filter {
	for i, condition := range conditions {
		if !condition.Accepts(attr.Effective(prototype.Attributes, item.Attributes, condition.Key)) {
			return &conditions[i]
		}
	}
	return nil
}
