package prototypes

type idSet map[string]bool

// declare checks and records an id, and returns a reporter that names its owner.
func (set idSet) declare(kind, id string, report reporter) reporter {
	named := report.about(kind, id)
	checkID(id, named)
	if set[id] {
		named("the id is repeated")
	}
	set[id] = true
	return named
}

func (v *validator) checkTag(tag string, report reporter) {
	if !v.incomplete && len(v.catalog.Tagged(tag)) == 0 {
		report("no prototype has the tag %q", tag)
	}
}

// checkItem returns the prototype that a setting refers to, or nil.
func (v *validator) checkItem(verb, id string, report reporter) *Prototype {
	p := v.catalog.Find(id)
	if p == nil && !v.incomplete {
		report("%s %q, which is not a prototype", verb, id)
	}
	return p
}

func (v *validator) checkCurrency(verb, id string, report reporter) {
	if _, declared := v.catalog.Currency(id); !declared {
		report("%s %q, which is not declared under currencies", verb, id)
	}
}
