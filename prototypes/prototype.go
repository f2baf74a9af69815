// Package prototypes turns a game's catalog files into a validated, immutable, indexed catalog.
//
// Load reads files, New builds a catalog from values, and Import reads what Export wrote. Nothing
// that a Catalog returns may be modified.
package prototypes

import (
	"slices"
	"time"

	"satchel/internal/attr"
)

// Prototype is one kind of item: what all of its instances share.
type Prototype struct {
	ID string
	// Index is the position in Catalog.All, or -1 for a placeholder.
	Index int
	// listedAbove counts the prototypes before it that are not hidden, and hiddenSince those after the last of them.
	listedAbove, hiddenSince int32
	// Name is the id when the file has none.
	Name string
	// Names holds translations by locale, such as zh-TW.
	Names    map[string]string
	Category string
	Tags     []string
	Price    *int64
	// MaxStack is at least 1.
	MaxStack int64
	// Lifetime is how long an item lasts from when it is made, in whole seconds, or 0 for ever.
	Lifetime time.Duration
	// Tradable is true unless a file says otherwise. New and With take it as given.
	Tradable bool
	// Retired stops new grants, Hidden keeps it from players who do not hold it, and Missing marks a
	// placeholder for an id that the catalog does not have.
	Retired, Hidden, Missing bool
	// FormerIDs are the ids it had before, which stored items may still carry.
	FormerIDs  []string
	Attributes attr.Map
}

// Masked stands in for a hidden prototype, for those who may not see it. Its id is empty, as no real one can be.
var Masked = &Prototype{Index: -1, Name: "???", MaxStack: 1, Hidden: true, Attributes: attr.Map{}}

// LocalName returns the name in the locale, else in the closest locale of the same language and
// script, else Name.
func (p *Prototype) LocalName(locale string) string {
	if locale == "" || len(p.Names) == 0 {
		return p.Name
	}
	if name, found := p.Names[locale]; found {
		return name
	}
	if closest := closestLocale(locale, p.Names); closest != "" {
		return p.Names[closest]
	}
	return p.Name
}

// StoredIDs returns every id under which an instance may be stored: ID, then FormerIDs.
func (p *Prototype) StoredIDs() []string { return append([]string{p.ID}, p.FormerIDs...) }

func (p *Prototype) answersTo(id string) bool { return id == p.ID || slices.Contains(p.FormerIDs, id) }
