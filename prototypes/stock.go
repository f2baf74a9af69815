package prototypes

import "slices"

// Stock names the prototypes that have any of its categories, tags or ids.
type Stock struct {
	Categories []string `json:"categories,omitempty"`
	Tags       []string `json:"tags,omitempty"`
	Items      []string `json:"items,omitempty"`
}

func (s Stock) clone() Stock {
	return Stock{slices.Clone(s.Categories), slices.Clone(s.Tags), slices.Clone(s.Items)}
}

func (s Stock) includes(p *Prototype) bool {
	return slices.Contains(s.Categories, p.Category) || slices.ContainsFunc(s.Items, p.answersTo) ||
		slices.ContainsFunc(s.Tags, func(tag string) bool { return slices.Contains(p.Tags, tag) })
}

// stocked returns all that a stock includes, without a pass over the catalog.
func (c *Catalog) stocked(s Stock) map[*Prototype]bool {
	groups := slices.Concat(mapped(s.Categories, c.inCategory), mapped(s.Tags, c.Tagged))
	included := map[*Prototype]bool{}
	for _, p := range slices.Concat(append(groups, mapped(s.Items, c.Find))...) {
		included[p] = true
	}
	return included
}

func (v *validator) checkStock(verb string, stock Stock, report reporter) {
	for _, category := range stock.Categories {
		if !v.incomplete && len(v.catalog.inCategory(category)) == 0 {
			report("no prototype has the category %q", category)
		}
	}
	for _, tag := range stock.Tags {
		v.checkTag(tag, report)
	}
	for _, id := range stock.Items {
		v.checkItem(verb, id, report)
	}
}
