package prototypes

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"satchel/internal/table"
)

// advice spells out the entries of `sources` that settle a problem, given the keys to set. They keep
// all that the file's entries say already, so that following one piece of advice never undoes another.
func (t *tableReader) advice(format string, args ...any) string {
	keys := fmt.Sprintf(format, args...)
	// Every row of a column may need the same.
	if t.advised[keys] == "" {
		t.advised[keys] = t.adviceFor(keys)
	}
	return t.advised[keys]
}

// adviceFor is advice in which the table gets one entry for each set of keys.
func (t *tableReader) adviceFor(keySets ...string) string {
	file := "file: " + yamlWord(t.file)
	own := file
	if t.sheet != "" {
		own += ", sheet: " + yamlWord(t.sheet)
	}
	var entries []string
	for _, entry := range t.loader.sourcesFor(t.file) {
		written := t.loader.writtenEntry(entry)
		// A sheet that gets an entry of its own leaves the one that covers the other sheets in place.
		if !entry.is(t.source) || entry.Sheet == "" && t.sheet != "" {
			entries = append(entries, flowYAML(withKeys(written, file)))
		}
		if entry.is(t.source) {
			for _, keys := range keySets {
				entries = append(entries, flowYAML(withKeys(written, own+", "+keys)))
			}
		}
	}
	advice := "in catalog.yaml write `sources: [" + strings.Join(entries, ", ") + "]`"
	if t.loader.files.single {
		return advice + " (and give the folder's path)"
	}
	if len(t.loader.settings.Sources) > 0 {
		return advice + " (in place of this file's entries, and beside those of other files)"
	}
	return advice
}

// writtenEntry returns an entry as catalog.yaml has it, which is nothing for a blank one.
func (l *loader) writtenEntry(entry *source) table.Node {
	for i := range l.settings.Sources {
		if entry != &l.settings.Sources[i] {
			continue
		}
		if l.settingsRoot != nil {
			return l.settingsRoot.Member("sources").Children[i]
		}
		// The entry is a remembered one, of an upload that has no catalog.yaml.
		if remembered, err := table.ParseYAML([]byte(jsonText(entry))); err == nil {
			return *remembered
		}
	}
	return table.Node{Kind: table.Object}
}

// withKeys returns an entry with some keys set, or removed if their value is null.
func withKeys(entry table.Node, keys string) table.Node {
	changes, err := table.ParseYAML([]byte("{" + keys + "}"))
	if err != nil {
		return entry // A heading that YAML cannot spell, such as one of several megabytes.
	}
	entry = merged(entry, *changes)
	entry.Children = slices.DeleteFunc(entry.Children, func(member table.Node) bool { return member.Kind == table.Null })
	return entry
}

func merged(base, changes table.Node) table.Node {
	if base.Kind != table.Object || changes.Kind != table.Object {
		return changes
	}
	base.Children = slices.Clone(base.Children)
	for _, change := range changes.Children {
		if member := base.Member(change.Key); member != nil {
			*member = merged(*member, change)
		} else {
			base.Children = append(base.Children, change)
		}
	}
	return base
}

// flowYAML writes a value on one line.
func flowYAML(node table.Node) string {
	switch node.Kind {
	case table.Null:
		return "null"
	case table.List:
		return "[" + strings.Join(mapped(node.Children, flowYAML), ", ") + "]"
	case table.Object:
		pair := func(member table.Node) string { return yamlWord(member.Key) + ": " + flowYAML(member) }
		return "{" + strings.Join(mapped(node.Children, pair), ", ") + "}"
	}
	return yamlWord(node.Text)
}

// yamlWord quotes text that YAML would otherwise take for syntax.
func yamlWord(text string) string {
	quoted := strconv.Quote(text)
	isReserved := slices.Contains([]string{"", ".", "~", "null"}, strings.ToLower(text))
	hasEscapes := len(quoted) != len(text)+2
	if isReserved || hasEscapes || strings.ContainsAny(text, " #,:[]{}&*!|<>'%@`?") || text[0] == '-' {
		return quoted
	}
	return text
}

// adviceToReadOn says that every row is data. It names a row that no file reaches, so that the table can still grow.
func (t *tableReader) adviceToReadOn() string { return t.advice("lastDataRow: %d", table.MaxValues) }

// keepAsAttribute is the advice for a column that was taken for a field, and may be meant otherwise.
func (t *tableReader) keepAsAttribute(f field) string {
	return "to keep the column as an attribute, " + t.advice("fields: {%s: null}", f)
}

// typeAdvice is the advice for a column whose type may not be what most of its cells suggest.
func (t *tableReader) typeAdvice(c *column) string {
	return "Correct the cell, or if the column holds text, " + t.advice("types: {%s: text}", yamlWord(c.heading)) +
		"; mixed in place of text lets each cell keep its own type"
}
