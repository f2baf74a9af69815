package prototypes

import (
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// keyColumn is how `fields` names the keys of an object keyed by id.
	keyColumn = "$key"
	// negationPrefix goes before a column in `fields` that says the opposite of its flag.
	negationPrefix = "not "
)

// source is an entry of `sources` in catalog.yaml: how to read one table, where rules cannot tell.
type source struct {
	// File is a path within the catalog's folder, or a pattern.
	File         string `json:"file"`
	Skip         bool   `json:"skip,omitempty"`
	Encoding     string `json:"encoding,omitempty"`
	Separator    string `json:"separator,omitempty"`
	Decimal      string `json:"decimal,omitempty"`
	Sheet        string `json:"sheet,omitempty"`
	Root         string `json:"root,omitempty"`
	HeaderRow    int    `json:"headerRow,omitempty"`
	FirstDataRow int    `json:"firstDataRow,omitempty"`
	LastDataRow  int    `json:"lastDataRow,omitempty"`
	Comments     *bool  `json:"comments,omitempty"`
	// Fields gives the column or path for a field, or "" for none.
	Fields map[string]string `json:"fields,omitempty"`
	// Attributes gives the column or path for an attribute.
	Attributes map[string]string `json:"attributes,omitempty"`
	Types      map[string]string `json:"types,omitempty"`
	Ignore     []string          `json:"ignore,omitempty"`
}

func (s *source) covers(file string) bool {
	matches, _ := path.Match(s.File, file)
	return matches || s.File == file
}

func (s *source) separator() rune {
	if s.Separator == "tab" || s.Separator == `\t` {
		return '\t'
	}
	if separator, size := utf8.DecodeRuneInString(s.Separator); size > 0 && size == len(s.Separator) {
		return separator
	}
	return 0
}

// check reports values that are wrong whatever the file holds.
func (s *source) check(report reporter) {
	if s.Separator != "" && (s.separator() == 0 || strings.ContainsAny(s.Separator, "\"\r\n\ufffd")) {
		report("separator must be one character other than a quote, or the word tab")
	}
	if !slices.Contains([]string{"", ".", ","}, s.Decimal) {
		report(`decimal must be "." or ","`)
	}
	if min(s.HeaderRow, s.FirstDataRow, s.LastDataRow) < 0 || s.FirstDataRow > 0 && s.FirstDataRow <= s.HeaderRow {
		report("rows are counted from 1, and firstDataRow comes after headerRow")
	}
	var known []string
	for _, entry := range synonyms {
		if !entry.negated {
			known = append(known, string(entry.field))
		}
	}
	for _, name := range sortedKeys(s.Fields) {
		if !slices.Contains(known, name) && headingLocale(name) == "" {
			report("fields: %q is not one of %s or name.<locale>; other names go under attributes", name, strings.Join(known, ", "))
		}
	}
	for _, name := range sortedKeys(s.Types) {
		if !slices.Contains([]valueType{typeText, typeNumber, typeBool, typeList, typeMixed}, valueType(s.Types[name])) {
			report("types: %q is not one of text, number, bool, list, mixed", s.Types[name])
		}
	}
}

// checkFormat reports settings that the kind of file has no use for.
func (s *source) checkFormat(file string, report reporter) {
	format := formatOf(file)
	for _, setting := range []struct {
		name         string
		given, suits bool
	}{
		{"encoding", s.Encoding != "", format != formatWorkbook},
		{"separator or decimal", s.Separator+s.Decimal != "", format == formatDelimited},
		{"sheet", s.Sheet != "", format == formatWorkbook},
		{"root", s.Root != "", format == formatJSON || format == formatYAML},
		{"a row number", s.HeaderRow+s.FirstDataRow+s.LastDataRow != 0, format == formatDelimited || format == formatWorkbook},
	} {
		if setting.given && !setting.suits {
			report("%s does not apply to %s", setting.name, file)
		}
	}
}

// mentions reports whether the entry takes a field or an attribute from a column.
func (s *source) mentions(heading string) bool {
	isHeading := func(name string) bool { return name == heading || name == negationPrefix+heading }
	return slices.ContainsFunc(slices.Collect(maps.Values(s.Fields)), isHeading) ||
		slices.ContainsFunc(slices.Collect(maps.Values(s.Attributes)), isHeading)
}

// is reports whether two entries are the same one. A file without any has a blank entry, which names no file.
func (s *source) is(other *source) bool { return s == other || s.File == "" && other.File == "" }

// sourcesFor returns the entries that say how to read a file. There is at least one.
func (l *loader) sourcesFor(file string) []*source {
	var named, patterns []*source
	for i := range l.settings.Sources {
		if entry := &l.settings.Sources[i]; entry.File == file {
			named = append(named, entry)
		} else if entry.covers(file) {
			patterns = append(patterns, entry)
		}
	}
	// An entry that names the file overrides patterns.
	entries := named
	if len(named) == 0 {
		entries = patterns
	}
	// Entries that only skip sheets leave the other sheets to be read.
	if !slices.ContainsFunc(entries, func(entry *source) bool { return !entry.Skip || entry.Sheet == "" }) {
		entries = append(entries, &source{})
	}
	return entries
}

// has reports whether an entry is about any of the files.
func (s fileSet) has(entry source) bool { return slices.ContainsFunc(s.names, entry.covers) }
