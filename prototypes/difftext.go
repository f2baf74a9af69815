package prototypes

import (
	"fmt"
	"strings"
)

// linesPerKind keeps the first publication of a large catalog from flooding the terminal.
const linesPerKind = 100

// String lists the difference for a terminal and ends with a summary, without a final line break.
func (d Difference) String() string {
	if d.Empty() {
		return d.Summary()
	}
	var out strings.Builder
	writeLines(&out, d.Added, func(id string) string { return "+ " + id })
	writeLines(&out, d.Removed, func(id string) string { return "- " + id })
	writeLines(&out, d.Renamed, func(r Rename) string { return "> " + r.From + " is now " + r.To })
	writeLines(&out, d.Changed, func(c Change) string {
		text := "~ " + c.ID
		for _, change := range c.Fields {
			text += "\n    " + change.String()
		}
		return text
	})
	writeLines(&out, d.Settings, func(change FieldChange) string { return "* " + change.String() })
	if d.Reordered {
		out.WriteString("* the prototypes are in another order\n")
	}
	writeLines(&out, d.Removals, func(sentence string) string { return sentence })
	return out.String() + d.Summary()
}

// Summary counts the difference in one line.
func (d Difference) Summary() string {
	if d.Empty() {
		return "No changes."
	}
	return fmt.Sprintf("Prototypes: %d added, %d removed, %d renamed, %d changed. Settings: %d changed.",
		len(d.Added), len(d.Removed), len(d.Renamed), len(d.Changed), len(d.Settings))
}

func (c FieldChange) String() string {
	return fmt.Sprintf("%s: %.200s -> %.200s", c.Field, jsonText(c.Before), jsonText(c.After))
}

func writeLines[T any](out *strings.Builder, entries []T, line func(T) string) {
	for _, entry := range entries[:min(len(entries), linesPerKind)] {
		out.WriteString(line(entry) + "\n")
	}
	if more := len(entries) - linesPerKind; more > 0 {
		fmt.Fprintf(out, "  ... and %d more\n", more)
	}
}
