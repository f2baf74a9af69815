// Package table reads the files that designers save: rows of cells from delimited text and
// workbooks, and trees of values from JSON and YAML. It knows nothing of what they mean.
package table

import (
	"fmt"
	"slices"
	"strings"
)

const (
	// MaxValues is the most cells or values in a workbook or document, with aliases expanded.
	MaxValues = 10_000_000
	// MaxUnpackedBytes bounds a workbook once unzipped, and the text of YAML with aliases expanded.
	MaxUnpackedBytes = 256 << 20
	// MaxDepth is how deep a document may nest.
	MaxDepth = 64
)

// Row is one row that holds something. Its cells have no surrounding space.
type Row struct {
	// Number is the row as a spreadsheet would show it, counted from 1.
	Number int
	Cells  []string
	// Unterminated marks a last row of text with no line end after it.
	Unterminated bool
}

// Cell returns the cell in a column counted from 0, or "" beyond the row's end.
func (r Row) Cell(column int) string {
	if column < len(r.Cells) {
		return r.Cells[column]
	}
	return ""
}

func (r Row) isBlank() bool {
	return !slices.ContainsFunc(r.Cells, func(cell string) bool { return cell != "" })
}

func trimAll(cells []string) []string {
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	return cells
}

// Error is a mistake at a known row or line of a file.
type Error struct {
	Row     int
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("row %d: %s", e.Row, e.Message) }

func errorAt(row int, format string, args ...any) error {
	return &Error{Row: row, Message: fmt.Sprintf(format, args...)}
}
