// Package rowimport brings in another system's table of items, saved as CSV with one row per item.
package rowimport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"satchel/internal/table"
	"satchel/prototypes"
)

const (
	headerSearchRows = 30
	// sampledCells is how many of a column's first values settle its type.
	sampledCells = 5000
)

// Options say how to read a file, where its content cannot.
type Options struct {
	Encoding string
	// Decimal is ".", "," or "".
	Decimal string
	// Columns gives the heading for id, player, container, prototype, currency or quantity.
	Columns map[string]string
	// Text lists the attributes that are text whatever they hold.
	Text []string
}

// File is a table whose columns are understood.
type File struct {
	layout
	source    io.ReadSeeker
	options   Options
	known     []synonym
	separator rune
	cells     *prototypes.Cells
	// Rows counts the rows of data, good and bad.
	Rows int
}

// Open reads a file through once, so that one which is not a table is refused before any row is imported.
func Open(ctx context.Context, source io.ReadSeeker, options Options) (_ *File, err error) {
	f := &File{source: source, options: options}
	if f.known, err = headingsWith(options.Columns); err != nil {
		return nil, err
	}
	var sample []table.Row
	sampled := map[int]int{}
	err = f.eachRow(ctx, func(row table.Row) error {
		wanted := false
		for i := range f.headings {
			if !prototypes.IsEmptyCell(row.Cell(i)) && sampled[i] < sampledCells {
				sampled[i], wanted = sampled[i]+1, true
			}
		}
		if f.Rows++; wanted {
			sample = append(sample, row)
		}
		return nil
	})
	if _, is := errors.AsType[*table.EncodingError](err); is {
		return nil, fmt.Errorf("%w. Save the file as UTF-8, or give --encoding (windows-1252, gbk, big5, shift_jis, utf-16le ...)", err)
	} else if err != nil {
		return nil, err
	}
	f.cells = prototypes.NewCells(f.headings, sample, prototypes.CellOptions{Separator: f.separator, Decimal: options.Decimal, Text: options.Text})
	return f, nil
}

// Columns says what each column is read as.
func (f *File) Columns() (meanings []string) {
	for i, heading := range f.headings {
		if heading != "" {
			meanings = append(meanings, heading+": "+cmp.Or(string(f.roles[i]), "attribute ("+f.cells.Type(i)+")"))
		}
	}
	return meanings
}

// eachRow visits the rows of data, from the start of the file.
func (f *File) eachRow(ctx context.Context, visit func(table.Row) error) error {
	if _, err := f.source.Seek(0, io.SeekStart); err != nil {
		return err
	}
	reader, err := table.NewDelimitedReader(f.source, table.DelimitedOptions{
		Encoding:  f.options.Encoding,
		IsHeading: func(cell string) bool { return layoutOf([]string{cell}, f.known).roles[0] != "" },
	})
	if err != nil {
		return err
	}
	f.separator = reader.Separator()
	if err := f.findHeader(reader); err != nil {
		return err
	}
	for ctx.Err() == nil {
		row, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil && !f.isRemark(row) && !slices.Equal(row.Cells, f.headings) {
			err = visit(row)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// isRemark leaves alone a row whose first value merely starts with #, as an attribute's text may.
func (f *File) isRemark(row table.Row) bool {
	if !strings.HasPrefix(row.Cell(0), "#") {
		return false
	}
	mayBeAttribute := f.roles[0] == "" && f.headings[0] != "" && len(row.Cells) >= len(f.headings)
	return strings.Join(row.Cells[1:], "") == "" || strings.HasPrefix(row.Cell(0), "# ") && !mayBeAttribute
}

func (f *File) findHeader(reader *table.DelimitedReader) error {
	var nearest table.Row
	var lacking []string
	for range headerSearchRows {
		row, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		f.layout = layoutOf(row.Cells, f.known)
		missing := f.missing(f.options.Columns)
		if missing == nil {
			return f.check(f.options.Text)
		}
		if lacking == nil || len(missing) < len(lacking) {
			nearest, lacking = row, missing
		}
	}
	if lacking == nil {
		return errors.New("the file is empty")
	}
	return fmt.Errorf("row %d: none of the columns %.40q is known to be the %s; name it with --column %s=HEADING",
		nearest.Number, nearest.Cells, strings.Join(lacking, " or the "), lacking[0])
}
