package prototypes

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"satchel/internal/attr"
)

const (
	// maxWeight keeps the sum of a table's weights far from overflow.
	maxWeight = 1_000_000_000
	// maxLootDepth bounds a chain of tables, each of which keeps the odds of all that is below it.
	maxLootDepth = 200
)

// LootTable is a loot table as declared. Its Name defaults to its ID.
type LootTable struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Rolls is how many times an entry is drawn. It defaults to 1.
	Rolls int `json:"rolls" zero:"default"`
	// Contents are always given.
	Contents Goods       `json:"contents,omitzero"`
	Entries  []LootEntry `json:"entries,omitempty"`
	// Pity guarantees a Rare entry in any so many consecutive draws, unless it is 0.
	Pity int `json:"pity,omitempty"`
}

// LootEntry is one outcome of a draw: exactly one of Item, Currency, Table and Nothing.
type LootEntry struct {
	Item     string `json:"item,omitempty"`
	Currency string `json:"currency,omitempty"`
	Table    string `json:"table,omitempty"`
	Nothing  bool   `json:"nothing,omitempty"`
	// Weight defaults to 1.
	Weight int64 `json:"weight" zero:"default"`
	// Quantity is one number, or the least and the most. It defaults to 1. A Table is rolled so many times.
	Quantity []int64 `json:"quantity"`
	// Attributes are set on an Item. A list of two numbers is a range to roll.
	Attributes attr.Map `json:"attributes,omitempty"`
	Rare       bool     `json:"rare,omitempty"`
}

func (t LootTable) withDefaults() LootTable {
	t.Name, t.Rolls = cmp.Or(t.Name, t.ID), cmp.Or(t.Rolls, 1)
	t.Contents, t.Entries = t.Contents.clone(), mapped(t.Entries, LootEntry.withDefaults)
	return t
}

func (e LootEntry) withDefaults() LootEntry {
	e.Weight = cmp.Or(e.Weight, 1)
	switch len(e.Quantity) {
	case 0:
		e.Quantity = []int64{1, 1}
	case 1:
		e.Quantity = []int64{e.Quantity[0], e.Quantity[0]}
	default:
		e.Quantity = slices.Clone(e.Quantity)
	}
	// What cannot be normalized is left for checkEntryAttributes to report.
	if len(e.Attributes) == 0 {
		e.Attributes = nil
	} else if normal, err := attr.Normalize(e.Attributes); err == nil {
		e.Attributes, _ = normal.(attr.Map)
	}
	return e
}

func (v *validator) checkLootTables() {
	tables := v.catalog.settings.LootTables
	v.tables = idSet{}
	for i, table := range tables {
		report := v.tables.declare("loot table", table.ID, v.inSettings("lootTables", i))
		checkText(table.Name, report)
		checkBetween("rolls", table.Rolls, 1, maxDraws, report)
		checkRange("pity", int64(table.Pity), 0, report)
		v.checkYield("contains", table.Contents, report)
		if len(table.Entries) == 0 && table.Contents.IsZero() {
			report("has neither entries nor contents")
		}
		if table.Pity > 0 && !slices.ContainsFunc(table.Entries, func(e LootEntry) bool { return e.Rare }) {
			report("has pity, but no entry with rare: true")
		}
	}
	for i, table := range tables {
		for j, entry := range table.Entries {
			v.checkEntry(entry, v.inSettings("lootTables", i, "entries", strconv.Itoa(j)).about("loot table", table.ID))
		}
	}
}

func (v *validator) checkTableID(id string, report reporter) {
	if !v.tables[id] {
		report("rolls %q, which is not declared under lootTables", id)
	}
}

func (v *validator) checkEntry(entry LootEntry, report reporter) {
	kinds := []bool{entry.Item != "", entry.Currency != "", entry.Table != "", entry.Nothing}
	switch given := slices.DeleteFunc(kinds, func(isGiven bool) bool { return !isGiven }); {
	case len(given) != 1:
		report("an entry takes exactly one of item, currency, table and nothing: true")
	case entry.Item != "":
		v.checkItem("drops", entry.Item, report)
	case entry.Currency != "":
		v.checkCurrency("drops", entry.Currency, report)
	case entry.Table != "":
		v.checkTableID(entry.Table, report)
	case entry.Rare:
		report("nothing cannot be rare, since pity would guarantee it")
	}
	checkBetween("weight", entry.Weight, 1, maxWeight, report)
	if q := entry.Quantity; len(q) != 2 || q[0] < 1 || q[0] > q[1] || q[1] > attr.MaxSafeInt {
		report("quantity must be a number from 1 to %d, or two of them as [least, most]", int64(attr.MaxSafeInt))
	}
	if entry.Attributes != nil && entry.Item == "" {
		report("only an entry for an item can have attributes")
	} else if entry.Attributes != nil {
		checkEntryAttributes(entry.Attributes, report)
	}
}

// lootResolver resolves each table once, and those that it rolls before it.
type lootResolver struct {
	*validator
	// path holds the ids of the tables being resolved, outermost first.
	path []string
}

func (v *validator) resolveLoot() {
	for _, table := range v.catalog.settings.LootTables {
		v.catalog.loot.add(table.ID, &Loot{ID: table.ID, Name: table.Name, Rolls: table.Rolls})
	}
	resolver := lootResolver{validator: v}
	for _, l := range v.catalog.loot.all {
		resolver.resolve(l)
	}
}

func (r *lootResolver) resolve(l *Loot) {
	if l.odds != nil {
		return
	}
	c := r.catalog
	index := c.loot.positions[l.ID]
	table, report := c.settings.LootTables[index], r.inSettings("lootTables", index).about("loot table", l.ID)
	if l.resolving {
		if !l.refused {
			report("rolls itself: %s -> %s", strings.Join(r.path[slices.Index(r.path, l.ID):], " -> "), l.ID)
		}
		l.refused = true
		return
	}
	r.path, l.resolving, l.depth = append(r.path, l.ID), true, 1
	l.contents = c.drops(table.Contents)
	for _, declared := range table.Entries {
		r.addEntry(l, declared)
	}
	r.path, l.resolving = r.path[:len(r.path)-1], false
	if l.depth > maxLootDepth && !l.refused {
		report("tables nest more than %d deep from here", maxLootDepth)
		l.refused = true
	}

	if l.rare.total > 0 {
		l.Pity = table.Pity
		if l.Pity > 0 {
			l.pityTables = append(l.pityTables, l.ID)
		}
	}
	l.pityTables = slices.Compact(slices.Sorted(slices.Values(l.pityTables)))
	l.odds = sync.OnceValue(l.findOdds)
	l.worst = l.findWorst()
	l.refused = l.refused || !l.worst.check(report)
}

// addEntry leaves out a retired prototype, and a table that has only those.
func (r *lootResolver) addEntry(l *Loot, declared LootEntry) {
	e := &outcome{
		drop:  Drop{Prototype: r.catalog.Find(declared.Item), Currency: declared.Currency, Attributes: declared.Attributes},
		table: r.catalog.LootTable(declared.Table), weight: declared.Weight, rare: declared.Rare,
		least: declared.Quantity[0], most: declared.Quantity[1], ranged: hasRanges(declared.Attributes),
	}
	if inner := e.table; inner != nil {
		r.resolve(inner)
		l.refused = l.refused || inner.refused
		if inner.refused || len(inner.contents)+len(inner.any.entries) == 0 {
			return
		}
		l.pityTables, l.depth = append(l.pityTables, inner.pityTables...), max(l.depth, inner.depth+1)
	} else if p := e.drop.Prototype; p != nil && p.Retired {
		return
	}
	l.any.add(e)
	if e.rare {
		l.rare.add(e)
	}
}
