package prototypes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"satchel/internal/attr"
)

// Contradictions compares next, which was built from the draft, with the catalog before it and with
// what the database remembers. It returns Problems for whatever would change the meaning of stored
// items or of a game's code unnoticed. What the catalog before already did is no problem.
func (d *Draft) Contradictions(next, before *Catalog, memory Memory) error {
	if d.proven {
		return nil
	}
	v := validator{catalog: next, origins: d.checks.origins}
	for _, ids := range memory.IDs {
		v.checkOneOwner(ids, before)
	}
	inUse, stillTyped := sync.OnceValue(before.attributeTypes), sync.OnceValue(next.typedAttributes)
	// An edit or an export cannot declare a type. It may choose one for an attribute that is not in use, and an
	// export, which is a whole catalog, also for one that it has made text throughout.
	meansText := func(p *Prototype, path string) bool {
		if reader := d.tableOf(p); reader != nil {
			return reader.declaredText[path]
		}
		return inUse()[path] == "" || d.loader != nil && !stillTyped()[path]
	}
	for _, p := range next.all {
		earlier := before.Resolve(p.ID).Attributes
		eachAttribute("", p.Attributes, func(path string, value any) {
			text, isText := value.(string)
			if !isText {
				return
			}
			was := memory.Types[path]
			if old, _ := attr.Lookup(earlier, path); old != nil {
				was = strictTypeOf(old)
			}
			if (was == typeNumber || was == typeBool) && !meansText(p, path) {
				v.problems = append(v.problems, d.turnedToText(p, path, text, was))
			}
		})
	}
	slices.SortStableFunc(v.problems, func(a, b Problem) int { return strings.Compare(a.Message, b.Message) })
	return v.problems.inFileOrder()
}

// checkOneOwner refuses a second prototype that takes one of the ids that a single prototype has had.
func (v *validator) checkOneOwner(ids []string, before *Catalog) {
	owner, ownerBefore := v.catalog.firstFound(ids), before.firstFound(ids)
	for _, id := range ids {
		taker := v.catalog.Find(id)
		if apartAlready := before.Find(id) != nil && before.Find(id) != ownerBefore; taker == owner || apartAlready {
			continue
		}
		column, fix := fieldID, "give this prototype another id"
		if taker.ID != id {
			column, fix = fieldFormerIDs, "take it out of formerIds"
		}
		v.inPrototype(taker, column)("the id %q belongs to %q, which once had it, and players' items may still carry it; %s",
			id, owner.ID, fix)
	}
}

func (d *Draft) turnedToText(p *Prototype, path, text string, was valueType) Problem {
	kind := map[valueType]string{typeNumber: "a number", typeBool: "true or false"}[was]
	problem := Problem{Message: fmt.Sprintf("prototype %.140q: ", p.ID)}
	fix := "take the attribute from every prototype first, or upload files that declare its type"
	if reader := d.tableOf(p); reader != nil {
		problem = d.loader.ofPrototype(p.Index, fieldAttribute)
		problem.Column = cmp.Or(reader.attributeHeadings[path], path)
		fix = reader.advice("types: {%s: text}", yamlWord(problem.Column))
	}
	problem.Message += fmt.Sprintf("the attribute %q has been %s, and %.40q would make it text. Correct the value; "+
		"if text is meant, %s", path, kind, text, fix)
	return problem
}

// tableOf returns the table that a prototype was read from, or nil if it was edited, exported or kept.
func (d *Draft) tableOf(p *Prototype) *tableReader {
	if d.loader == nil {
		return nil
	}
	if reader := d.loader.readerOf(p.Index); reader != nil && reader.file != d.loader.settingsName {
		return reader
	}
	return nil
}

// typedAttributes holds the paths at which any prototype has a number or a boolean.
func (c *Catalog) typedAttributes() map[string]bool {
	typed := map[string]bool{}
	for _, p := range c.all {
		eachAttribute("", p.Attributes, func(path string, value any) {
			typed[path] = typed[path] || strictTypeOf(value) != typeText
		})
	}
	return typed
}
