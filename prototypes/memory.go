package prototypes

import (
	"cmp"
	"maps"
	"slices"

	"satchel/internal/attr"
)

// Memory is what a database keeps from all the catalogs that it has had. Players' data outlives any
// one catalog, so a new one must still find what was stored under the earlier ones.
type Memory struct {
	// IDs has a list for each prototype that has had several ids, with the latest first.
	IDs [][]string `json:"ids,omitempty"`
	// EarlierIDs has the shorter lists that grew into those of IDs, oldest first. If two prototypes that
	// were merged part again, these say which of them each id goes with.
	EarlierIDs [][]string `json:"earlierIds,omitempty"`
	// Types names the attributes, by dotted path, that were last nothing but numbers or nothing but booleans.
	Types map[string]valueType `json:"types,omitempty"`
	// Containers holds the id of every container, sorted.
	Containers []string `json:"containers,omitempty"`
	// CountedIn gives the container that holds the purchase counts of each shop that has had limits.
	CountedIn map[string]string `json:"countedIn,omitempty"`
	// Sources say how each file was read when it last came with a catalog.yaml.
	Sources []source `json:"sources,omitempty"`
}

// After returns the memory once a catalog that was built with it has come into force.
func (m Memory) After(c *Catalog) Memory {
	next := Memory{Types: map[string]valueType{}, CountedIn: map[string]string{}, Sources: m.Sources}
	for _, p := range c.all {
		if len(p.FormerIDs) > 0 {
			next.IDs = append(next.IDs, p.StoredIDs())
		}
	}
	for _, ids := range m.IDs {
		if c.firstFound(ids) == nil {
			next.IDs = append(next.IDs, ids)
		}
	}
	for _, ids := range slices.Concat(m.EarlierIDs, m.IDs) {
		owner := c.firstFound(ids)
		parted := slices.ContainsFunc(ids, func(id string) bool { return c.Find(id) != owner })
		if !parted && owner != nil && len(owner.FormerIDs) >= len(ids) {
			next.EarlierIDs = append(next.EarlierIDs, ids)
		}
	}
	for _, ids := range m.EarlierIDs {
		if c.firstFound(ids) == nil {
			next.EarlierIDs = append(next.EarlierIDs, ids)
		}
	}

	maps.Copy(next.Types, m.Types)
	maps.Copy(next.Types, c.attributeTypes())
	maps.DeleteFunc(next.Types, func(_ string, kind valueType) bool { return kind == typeText })

	containers := slices.Concat(m.Containers, mapped(c.Containers(), func(c Container) string { return c.ID }))
	next.Containers = slices.Compact(slices.Sorted(slices.Values(containers)))

	maps.Copy(next.CountedIn, m.CountedIn)
	for _, shop := range c.settings.Shops {
		if len(shop.Limits) > 0 {
			next.CountedIn[shop.ID] = c.Shop(shop.ID).Container
		}
	}
	return next
}

// WithSourcesOf returns the memory with what a draft's catalog.yaml, if it has one, says about reading files.
func (m Memory) WithSourcesOf(d *Draft) Memory {
	if d.loader == nil || d.loader.settingsRoot == nil {
		return m
	}
	given := d.loader.settings.Sources
	others := slices.DeleteFunc(slices.Clone(m.Sources), func(old source) bool {
		return d.loader.files.has(old) || slices.ContainsFunc(given, func(entry source) bool { return entry.File == old.File })
	})
	m.Sources = slices.Concat(others, given)
	return m
}

// firstFound returns the prototype for the first of the ids that the catalog knows, or nil.
func (c *Catalog) firstFound(ids []string) *Prototype {
	for _, id := range ids {
		if p := c.Find(id); p != nil {
			return p
		}
	}
	return nil
}

// recall gives each prototype the remembered ids that the catalog does not mention, and notes which
// remembered containers it lacks. An id that the catalog does mention resolves as it says.
func (v *validator) recall() {
	c := v.catalog
	for _, ids := range slices.Concat(v.memory.EarlierIDs, v.memory.IDs) {
		owner := c.firstFound(ids)
		for _, id := range ids {
			if owner != nil && c.Find(id) == nil {
				owner.FormerIDs, c.byID[id] = append(owner.FormerIDs, id), owner
				c.recalled[owner.Index]++
			}
		}
	}
	c.formerContainers = v.memory.containersMissingFrom(c)
}

func (m Memory) containersMissingFrom(c *Catalog) []string {
	return slices.DeleteFunc(slices.Clone(m.Containers), func(id string) bool {
		_, declared := c.Container(id)
		return declared
	})
}

// HadContainer reports whether an earlier catalog declared a container that this one does not.
func (c *Catalog) HadContainer(id string) bool { return slices.Contains(c.formerContainers, id) }

// Remembering returns the catalog completed with a later memory, or itself if that adds nothing.
func (c *Catalog) Remembering(m Memory) (*Catalog, error) {
	lacksID := func(ids []string) bool {
		return c.firstFound(ids) != nil && slices.ContainsFunc(ids, func(id string) bool { return c.Find(id) == nil })
	}
	countsElsewhere := func(shop *OpenShop) bool { return cmp.Or(m.CountedIn[shop.ID], shop.Container) != shop.Container }
	if slices.ContainsFunc(m.IDs, lacksID) || slices.ContainsFunc(c.Shops(), countsElsewhere) ||
		!slices.Equal(c.formerContainers, m.containersMissingFrom(c)) {
		return c.Draft().Build(m)
	}
	return c, nil
}

// WrittenVersion is the Version that the catalog would have without the ids that a Memory gave it.
// It recognizes the same content again, whatever has been remembered since.
func (c *Catalog) WrittenVersion() string {
	if len(c.recalled) == 0 {
		return c.Version()
	}
	written := &Catalog{settings: c.settings, all: slices.Clone(c.all)}
	for index, count := range c.recalled {
		p := *c.all[index]
		p.FormerIDs = p.FormerIDs[:len(p.FormerIDs)-count]
		written.all[index] = &p
	}
	return written.hash()
}

// attributeTypes says of each attribute whether it is always a number or always a boolean. Any other counts as text.
func (c *Catalog) attributeTypes() map[string]valueType {
	types := map[string]valueType{}
	for _, p := range c.all {
		eachAttribute("", p.Attributes, func(path string, value any) {
			kind := strictTypeOf(value)
			if earlier, seen := types[path]; seen && earlier != kind {
				kind = typeText
			}
			types[path] = kind
		})
	}
	return types
}

func strictTypeOf(value any) valueType {
	switch value.(type) {
	case int64, float64:
		return typeNumber
	case bool:
		return typeBool
	}
	return typeText
}

// eachAttribute visits every value that is neither an object nor null, with its dotted path.
func eachAttribute(prefix string, attributes attr.Map, visit func(path string, value any)) {
	for key, value := range attributes {
		if nested, isObject := value.(attr.Map); isObject {
			eachAttribute(prefix+key+".", nested, visit)
		} else if value != nil {
			visit(prefix+key, value)
		}
	}
}
