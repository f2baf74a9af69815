package prototypes

// The costs of [Catalog.Select], in the unit of package budget, which is a tenth of a microsecond.
const (
	// testsPerCost is how many plain tests of a prototype, such as of its category, make one unit.
	testsPerCost = 8
	// lookupTests is what finding an attribute, a tag or a word counts as.
	lookupTests = 4
	sortCost    = 20
)

// SelectCost estimates the work of [Catalog.Select], so that it can be charged for before it is done.
func (c *Catalog) SelectCost(f Filter, o Order) int {
	tests := lookupTests * (len(f.Attributes) + len(f.Tags) + len(searchWords(f.Search)))
	if f.Category != nil || f.HideHidden && c.anyHidden {
		tests++
	}
	if f.IDs != nil {
		return len(f.IDs) * (sortCost + tests/testsPerCost)
	}
	cost := len(c.all) * tests / testsPerCost
	if (o.Field != ByCatalog || o.Descending) && !c.sortings.Contains(o.canonical()) {
		cost += len(c.all) * sortCost
	}
	return cost
}
