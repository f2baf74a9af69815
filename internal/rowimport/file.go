// Package rowimport brings in another system's table of items, saved as CSV with one row per item.
//
// [Open] settles what each column means, and refuses a file that leaves that in doubt. [File.Import]
// compares each row with what earlier imports brought in under its id, and sends the new ones.
package rowimport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"satchel/internal/table"
	"satchel/prototypes"
)

const headerSearchRows = 30

// Options say how to read a file, where its content cannot.
type Options struct {
	Encoding string
	// Decimal is ".", "," or "".
	Decimal string
	// Columns gives the heading for a role, such as player.
	Columns map[string]string
	// Text lists the attributes that are text whatever they hold.
	Text []string
	// Attributes lists the columns that are attributes whatever they look like, and Ignored those to leave out.
	Attributes, Ignored []string
	// TimeZone is that of expiries which state none. It may be nil.
	TimeZone *time.Location
	// DateOrder is "day-first", "month-first" or "".
	DateOrder string
	// Table sets the rows' ids apart from those of other tables.
	Table string
}

// File is a table whose columns are understood.
type File struct {
	layout
	source    io.ReadSeeker
	catalog   *prototypes.Catalog
	options   Options
	known     []synonym
	separator rune
	headerRow int
	cells     *prototypes.Cells
	// firstRows finds the first row with each id.
	firstRows map[idHash]uint32
	// plainRows counts the rows that do not start with #.
	plainRows int

	// Rows counts the rows of data, good and bad.
	Rows int
	// Skipped counts the rows that are titles, remarks or the header over again.
	Skipped int
	// UnterminatedRow is the number of the last row if no line end follows it, or else 0.
	UnterminatedRow int
}

// Open reads a file through, so that one whose columns are in doubt is refused before any row is imported.
func Open(ctx context.Context, source io.ReadSeeker, catalog *prototypes.Catalog, options Options) (*File, error) {
	known, err := headingsWith(options.Columns, catalog)
	if err != nil {
		return nil, err
	}
	f := &File{source: source, catalog: catalog, options: options, known: known, firstRows: map[idHash]uint32{}}
	err = f.findHeader()
	if err == nil {
		err = f.survey(ctx)
	}
	if _, is := errors.AsType[*table.EncodingError](err); is {
		return nil, fmt.Errorf("%w. Save the file as CSV in UTF-8, "+
			"or give --encoding (windows-1252, gbk, big5, shift_jis, utf-16le ...)", err)
	} else if err != nil {
		return nil, err
	}
	return f, nil
}

// Columns says what each column is read as.
func (f *File) Columns() (meanings []string) {
	for i, heading := range f.headings {
		if f.roles[i] != roleAttribute {
			meanings = append(meanings, f.name(i)+": "+string(f.roles[i]))
		} else if heading != "" {
			meanings = append(meanings, heading+": attribute ("+f.cells.Type(i)+")")
		}
	}
	return meanings
}

// reader reads the file from its start.
func (f *File) reader() (*table.DelimitedReader, error) {
	if _, err := f.source.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	return table.NewDelimitedReader(f.source, table.DelimitedOptions{
		Encoding:  f.options.Encoding,
		IsHeading: func(cell string) bool { return !layoutOf([]string{cell}, f.known, Options{}).has(roleAttribute) },
	})
}

// eachRow visits the rows of data, from the start of the file.
func (f *File) eachRow(ctx context.Context, visit func(table.Row) error) error {
	reader, err := f.reader()
	if err != nil {
		return err
	}
	f.Skipped = 0
	for ctx.Err() == nil {
		row, err := reader.Read()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case row.Number == f.headerRow:
		case row.Number < f.headerRow || f.isRemark(row) || f.isHeader(row):
			f.Skipped++
		default:
			if err := visit(row); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// isHeader recognizes the header of a further file that was appended, with its byte order mark if it had one.
func (f *File) isHeader(row table.Row) bool {
	return strings.TrimPrefix(row.Cell(0), "\ufeff") == f.headings[0] && slices.Equal(row.Cells[1:], f.headings[1:])
}

// isRemark leaves alone a row whose first value merely starts with #, as an attribute's text may.
func (f *File) isRemark(row table.Row) bool {
	if !strings.HasPrefix(row.Cell(0), "#") {
		return false
	}
	mayBeAttribute := f.roles[0] == roleAttribute && f.headings[0] != "" && len(row.Cells) >= len(f.headings)
	return strings.Join(row.Cells[1:], "") == "" || strings.HasPrefix(row.Cell(0), "# ") && !mayBeAttribute
}

func (f *File) findHeader() error {
	reader, err := f.reader()
	if err != nil {
		return err
	}
	f.separator = reader.Separator()
	var above []table.Row
	var nearest table.Row
	var lacking []string
	for range headerSearchRows {
		row, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		f.layout = layoutOf(row.Cells, f.known, f.options)
		missing := f.missing(f.options.Columns)
		if missing == nil {
			f.headerRow = row.Number
			return errors.Join(f.check(f.known, f.options), f.checkTitles(above))
		}
		if lacking == nil || len(missing) < len(lacking) {
			nearest, lacking = row, missing
		}
		above = append(above, row)
	}
	if lacking == nil {
		return errors.New("the file is empty")
	}
	return fmt.Errorf("row %d: none of the columns %.40q is known to be the %s; name it with --column %s=HEADING",
		nearest.Number, nearest.Cells, strings.Join(lacking, " or the "), lacking[0])
}

// checkTitles refuses data above the header, which is where sorting a whole sheet puts it.
func (f *File) checkTitles(above []table.Row) error {
	for _, row := range above {
		goods := []string{f.cell(row.Cells, rolePrototype), f.cell(row.Cells, roleCurrency)}
		isGoods := func(id string) bool { return f.catalog.Find(id) != nil || f.isCurrency(id) }
		if slices.ContainsFunc(goods, isGoods) && !f.isRemark(row) {
			return fmt.Errorf("row %d holds data, and the header is below it, on row %d; move the header to the top",
				row.Number, f.headerRow)
		}
	}
	return nil
}

func (f *File) isCurrency(id string) bool {
	_, declared := f.catalog.Currency(id)
	return declared
}
