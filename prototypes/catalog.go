package prototypes

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"satchel/internal/attr"
)

// Catalog is one immutable version of a game's prototypes and settings. It is safe for concurrent use.
type Catalog struct {
	settings Settings
	all      []*Prototype
	// byID holds former ids too.
	byID map[string]*Prototype
	// recalled counts, by Index, the FormerIDs at the end of a prototype's list that a Memory gave it.
	recalled         map[int]int
	formerContainers []string
	// searchTexts holds the folded id and names of each prototype, by Index.
	searchTexts []string
	anyHidden   bool
	sortings    *lru.Cache[Order, func() sorting]
	version     func() string
	byTag       func() map[string][]*Prototype
	byCategory  func() map[string][]*Prototype
	warnings    func() []string

	mailbox *MailboxSettings
	shops   listing[*OpenShop]
	// conversions holds the best exchange from each currency to each other.
	conversions []exchange
	recipes     listing[Recipe]
	loot        listing[*Loot]
	bundles     listing[*OpenBundle]
}

// New validates and indexes a catalog, and fills defaults. It keeps no reference to its arguments.
// The error is a Problems that lists everything that is wrong.
func New(settings Settings, all []Prototype) (*Catalog, error) {
	var v validator
	owned := slices.Clone(all)
	for i := range owned {
		v.detach(&owned[i])
	}
	return v.build(settings, owned)
}

// detach copies what a caller could still change and build does not copy.
func (v *validator) detach(p *Prototype) {
	if p.Price != nil {
		p.Price = new(*p.Price)
	}
	normal, err := attr.Normalize(p.Attributes)
	if err != nil {
		v.inPrototype(p, fieldAttribute)("%v", err)
	}
	p.Attributes, _ = normal.(attr.Map)
}

// build takes ownership of all, whose attribute values are normalized.
func (v *validator) build(settings Settings, all []Prototype) (*Catalog, error) {
	c := &Catalog{
		settings: settings.withDefaults(),
		all:      make([]*Prototype, len(all)),
		byID:     make(map[string]*Prototype, len(all)),
		recalled: map[int]int{},
		sortings: newCache[Order, func() sorting](sortingsKept),
	}
	c.mailbox, c.warnings = c.settings.Mailbox.filled(), sync.OnceValue(c.findWarnings)
	c.byTag = c.indexBy(func(p *Prototype) []string { return p.Tags })
	c.byCategory = c.indexBy(func(p *Prototype) []string { return []string{p.Category} })
	v.catalog = c
	var listed, hiddenSince int32
	for i := range all {
		p := &all[i]
		p.Index, c.all[i] = i, p
		v.complete(p)
		v.checkPrototype(p)
		p.listedAbove, p.hiddenSince = listed, hiddenSince
		hiddenSince++
		if !p.Hidden {
			listed, hiddenSince = listed+1, 0
		}
	}
	c.anyHidden = int(listed) < len(all)
	v.indexIDs()
	v.recall()
	v.checkSettings()
	if len(v.problems) == 0 {
		v.resolveSettings()
	}
	if len(v.problems) > 0 {
		return nil, v.problems
	}
	c.searchTexts = searchTexts(c.all)
	c.version = sync.OnceValue(c.hash)
	return c, nil
}

// All returns the prototypes in the order of their files and rows.
func (c *Catalog) All() []*Prototype { return c.all }

// Find returns the prototype with this id or former id, or nil.
func (c *Catalog) Find(id string) *Prototype { return c.byID[id] }

// Resolve is Find for stored items, which outlive their prototypes: it returns a placeholder with
// Missing set in place of nil. The id of [Masked] gives that.
func (c *Catalog) Resolve(id string) *Prototype {
	if p := c.byID[id]; p != nil {
		return p
	}
	if id == Masked.ID {
		return Masked
	}
	return &Prototype{ID: id, Index: -1, Name: id, MaxStack: 1, Missing: true, Attributes: attr.Map{}}
}

// Tagged returns the prototypes that have a tag, in the order of All.
func (c *Catalog) Tagged(tag string) []*Prototype { return c.byTag()[tag] }

func (c *Catalog) inCategory(category string) []*Prototype { return c.byCategory()[category] }

// indexBy groups the prototypes under each of their keys, when first asked.
func (c *Catalog) indexBy(keys func(*Prototype) []string) func() map[string][]*Prototype {
	return sync.OnceValue(func() map[string][]*Prototype {
		index := map[string][]*Prototype{}
		for _, p := range c.all {
			for _, key := range keys(p) {
				index[key] = append(index[key], p)
			}
		}
		return index
	})
}

// Containers returns the containers in the order declared, without the Mailbox. There is at least one.
func (c *Catalog) Containers() []Container { return c.settings.Containers }

// Container returns the container with this id, which may be Mailbox.
func (c *Catalog) Container(id string) (Container, bool) {
	if id == Mailbox {
		return Container{ID: Mailbox, Capacity: c.mailbox.Capacity}, true
	}
	for _, container := range c.settings.Containers {
		if container.ID == id {
			return container, true
		}
	}
	return Container{}, false
}

// Currencies returns the currencies in the order declared. There is at least one.
func (c *Catalog) Currencies() []Currency { return c.settings.Currencies }

// Currency returns the currency with this id.
func (c *Catalog) Currency(id string) (Currency, bool) {
	for _, currency := range c.settings.Currencies {
		if currency.ID == id {
			return currency, true
		}
	}
	return Currency{}, false
}

// PlayerMay reports whether a player's own token may take an action, such as "remove".
func (c *Catalog) PlayerMay(action string) bool { return slices.Contains(c.settings.PlayerMay, action) }

// Settings returns the settings with their defaults filled in.
func (c *Catalog) Settings() Settings { return c.settings }

// Version returns a short hash of the content, whatever files it came from.
func (c *Catalog) Version() string { return c.version() }

func (c *Catalog) hash() string {
	sum := sha256.Sum256(c.Export())
	return hex.EncodeToString(sum[:8])
}
