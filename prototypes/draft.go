package prototypes

import (
	"cmp"
	"slices"
)

// Draft is a catalog as someone wrote it, before it is validated. An upload may leave out the
// settings or the prototypes, and its settings may name ids that only a database's [Memory] knows.
type Draft struct {
	// Readings say how each file was read. A draft that does not come from files has none.
	Readings []Reading
	// Notes say what has been kept from earlier catalogs.
	Notes []string

	settings Settings
	all      []Prototype
	// lacksSettings and lacksPrototypes say what the files left out.
	lacksSettings, lacksPrototypes bool
	// checks holds the problems that reading has found, and knows where each part was written.
	checks validator
	// loader is nil for a draft that does not come from files.
	loader *loader
	// proven marks a copy of a whole catalog, such as an earlier revision, which may always return.
	proven bool
}

// Draft returns the catalog as a draft that [Draft.Contradictions] never objects to.
func (c *Catalog) Draft() *Draft {
	return &Draft{settings: c.settings, all: c.copies(), proven: true}
}

// With returns a draft of the catalog in which p is added, or replaces the prototype with its id.
// A new id renames: p takes the place of the prototype whose id is the first such of its FormerIDs.
func (c *Catalog) With(p Prototype) *Draft {
	draft := &Draft{settings: c.settings, all: c.copies()}
	draft.checks.detach(&p)
	for _, id := range p.StoredIDs() {
		if replaced := c.Find(id); replaced != nil && replaced.ID == id {
			draft.all[replaced.Index] = p
			return draft
		}
	}
	draft.all = append(draft.all, p)
	return draft
}

// WithSources returns the draft, read again if it has no catalog.yaml and an earlier one said how to read its files.
// Without that, the same sheet could mean something else the second time.
func (d *Draft) WithSources(memory Memory) *Draft {
	if d.loader.settingsName != "" {
		return d
	}
	applying := slices.DeleteFunc(slices.Clone(memory.Sources), func(entry source) bool { return !d.loader.files.has(entry) })
	if len(applying) == 0 {
		return d
	}
	again := readFiles(d.loader.files, applying...)
	again.Notes = []string{"The files hold no catalog.yaml, so they are read by the sources of the last one."}
	return again
}

// Over returns the draft with whatever its files left out taken from the catalog in force.
func (d *Draft) Over(current *Catalog) *Draft {
	whole := *d
	whole.Notes = slices.Clone(d.Notes)
	if d.lacksSettings {
		whole.settings, whole.lacksSettings = current.settings, false
		whole.Notes = append(whole.Notes, "The files hold no settings, so the settings in force stay.")
	}
	if d.lacksPrototypes && len(current.all) > 0 {
		whole.all, whole.lacksPrototypes = current.copies(), false
		whole.Notes = append(whole.Notes, "The files hold no table, so the prototypes in force stay.")
	}
	return &whole
}

// Build validates the draft and completes it with what a database remembers, which is nothing for
// the zero Memory. The error is a Problems.
func (d *Draft) Build(memory Memory) (*Catalog, error) {
	v := d.checks
	v.memory, v.problems = memory, slices.Clone(v.problems)
	if d.lacksPrototypes && len(v.problems) == 0 {
		v.incomplete = true
		v.problems = append(v.problems, errNoTable)
	}
	catalog, _ := v.build(d.settings, slices.Clone(d.all))
	return catalog, v.problems.inFileOrder()
}

var errNoTable = Problem{Message: "the folder holds no table of prototypes (CSV, TSV, XLSX, JSON or YAML)"}

// inFileOrder returns the problems as an error, sorted by their place, or nil if there are none.
func (ps Problems) inFileOrder() error {
	if len(ps) == 0 {
		return nil
	}
	slices.SortStableFunc(ps, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Row, b.Row))
	})
	return ps
}

// copies returns the prototypes for another catalog to own, with room for one more.
func (c *Catalog) copies() []Prototype {
	all := make([]Prototype, len(c.all), len(c.all)+1)
	for i, p := range c.all {
		all[i] = *p
	}
	return all
}
