package prototypes

import "satchel/internal/attr"

// Bundle declares that opening an item yields fixed contents, a roll of a loot table, or both.
type Bundle struct {
	Item string `json:"item"`
	// Key is a prototype of which opening consumes one too.
	Key      string `json:"key,omitempty"`
	Contents Goods  `json:"contents,omitzero"`
	Table    string `json:"table,omitempty"`
}

// OpenBundle is a Bundle with its references resolved.
type OpenBundle struct {
	// Key is nil if opening takes none.
	Prototype, Key *Prototype
	// Contents leaves out retired prototypes.
	Contents []Drop
	// Table is nil for a bundle with fixed contents only.
	Table *Loot
}

// Drop is a quantity of one prototype or currency that a bundle yields.
type Drop struct {
	// Prototype is nil for a currency.
	Prototype *Prototype
	Currency  string
	Quantity  int64
	// Attributes may be shared with the catalog, and must not be changed in place.
	Attributes attr.Map
}

// Bundles returns the bundles in the order declared.
func (c *Catalog) Bundles() []*OpenBundle { return c.bundles.all }

// Bundle returns what opening an item of a prototype does, or nil if it cannot be opened.
func (c *Catalog) Bundle(p *Prototype) *OpenBundle {
	if p == nil {
		return nil
	}
	return c.bundles.find(p.ID)
}

func (b Bundle) clone() Bundle {
	b.Contents = b.Contents.clone()
	return b
}

func (v *validator) checkBundles() {
	opened := namedOnce{}
	for i, bundle := range v.catalog.settings.Bundles {
		report := v.inSettings("bundles", i).about("bundle", bundle.Item)
		p := v.checkItem("opens", bundle.Item, report)
		opened.add(p, report)
		if bundle.Key != "" && v.checkItem("takes the key", bundle.Key, report) == p && p != nil {
			report("is its own key")
		}
		if bundle.Table != "" {
			v.checkTableID(bundle.Table, report)
		} else if bundle.Contents.IsZero() {
			report("has neither contents nor a table")
		}
		v.checkYield("contains", bundle.Contents, report)
	}
}

func (v *validator) resolveBundles() {
	c := v.catalog
	for i, bundle := range c.settings.Bundles {
		open := &OpenBundle{c.Find(bundle.Item), c.Find(bundle.Key), c.drops(bundle.Contents), c.LootTable(bundle.Table)}
		worst := worstOf(open.Contents...)
		if open.Table != nil {
			worst.add(open.Table.worst)
		}
		if open.Table == nil || !open.Table.refused {
			worst.check(v.inSettings("bundles", i).about("bundle", bundle.Item))
		}
		c.bundles.add(open.Prototype.ID, open)
	}
}

// drops lists the items that are not retired and then the currencies, each sorted by id.
func (c *Catalog) drops(goods Goods) (drops []Drop) {
	goods = c.underCurrentIDs(goods)
	for _, id := range sortedKeys(goods.Items) {
		if p := c.Find(id); !p.Retired {
			drops = append(drops, Drop{Prototype: p, Quantity: goods.Items[id]})
		}
	}
	for _, id := range sortedKeys(goods.Currencies) {
		drops = append(drops, Drop{Currency: id, Quantity: goods.Currencies[id]})
	}
	return drops
}
