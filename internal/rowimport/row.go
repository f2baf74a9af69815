package rowimport

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"satchel/internal/attr"
	"satchel/internal/table"
	"satchel/inventory"
	"satchel/prototypes"
)

// floatID is what pandas makes of 12 in a column that has an empty cell.
var floatID = regexp.MustCompile(`^\d+[.,]0+$`)

// Row is one row of data, understood.
type Row struct {
	// Number is the row as a spreadsheet shows it.
	Number int
	Ref    inventory.Ref
	inventory.ImportRow
}

// Check visits every row, with the reason if it cannot be imported. It needs no database.
func (f *File) Check(ctx context.Context, catalog *prototypes.Catalog, visit func(row *Row, bad error) error) error {
	// Hashes, because this is the one thing that grows with the file.
	firstRows := map[[12]byte]uint32{}
	return f.eachRow(ctx, func(cells table.Row) error {
		row, bad := f.parse(cells, catalog)
		if row.RowID != "" {
			sum := sha256.Sum256([]byte(row.RowID))
			if first, seen := firstRows[[12]byte(sum[:])]; seen {
				bad = fmt.Errorf("the id %q is already on row %d", row.RowID, first)
			} else {
				firstRows[[12]byte(sum[:])] = uint32(row.Number)
			}
		}
		if bad == nil {
			bad = tryAlone(row, catalog)
		}
		return visit(row, bad)
	})
}

// tryAlone applies a row to an empty inventory, so that the rules judge it.
func tryAlone(row *Row, catalog *prototypes.Catalog) error {
	request := requestFor(catalog, inventory.Actor{}, row)
	if err := request.Prepare(); err != nil {
		return err
	}
	_, err := inventory.States{row.Ref: {}}.Apply(request, time.Now())
	return err
}

// requestFor takes rows of one inventory.
func requestFor(catalog *prototypes.Catalog, actor inventory.Actor, rows ...*Row) *inventory.Request {
	operations := make([]inventory.Operation, len(rows))
	for i, row := range rows {
		operations[i] = &row.ImportRow
	}
	return &inventory.Request{Actor: actor, Catalog: catalog, Parts: []inventory.Part{{Ref: rows[0].Ref, Operations: operations}}}
}

func (f *File) parse(cells table.Row, catalog *prototypes.Catalog) (*Row, error) {
	row := &Row{Number: cells.Number, ImportRow: inventory.ImportRow{Quantity: 1, Attributes: attr.Map{}}}
	switch count, width := len(cells.Cells), len(f.headings); {
	case count > width && strings.Join(cells.Cells[width:], "") != "":
		return row, fmt.Errorf("the row has %d cells and the header %d; put quotes around a cell that holds the separator", count, width)
	case count < width:
		// An import is not done over, so a row that may have lost its end must not come in without it.
		return row, fmt.Errorf("the row has only %d of the header's %d cells", count, width)
	}
	var bad error
	counted := false
	for i, text := range cells.Cells[:len(f.headings)] {
		counted = counted || f.roles[i] == roleQuantity && !prototypes.IsEmptyCell(text)
		if err := f.readCell(row, i, text); err != nil && bad == nil {
			bad = fmt.Errorf("column %q: %w%s", f.headings[i], err, f.advice(i, err))
		}
	}
	row.Ref.Container = cmp.Or(row.Ref.Container, prototypes.DefaultContainer)
	if _, isCurrency := catalog.Currency(row.PrototypeID); isCurrency && row.Currency == "" && catalog.Find(row.PrototypeID) == nil {
		row.PrototypeID, row.Currency = "", row.PrototypeID
	}
	if bad == nil && row.Currency != "" && !counted {
		bad = errors.New("a row of currency needs a quantity")
	}
	return row, bad
}

func (f *File) readCell(row *Row, column int, text string) (err error) {
	switch f.roles[column] {
	case roleID:
		row.RowID, err = f.cells.ID(text)
	case rolePlayer:
		row.Ref.Player, err = f.cells.ID(text)
	case roleContainer:
		row.Ref.Container, err = f.cells.ID(text)
	case rolePrototype:
		row.PrototypeID, err = f.cells.ID(text)
	case roleCurrency:
		row.Currency, err = f.cells.ID(text)
	case roleQuantity:
		if !prototypes.IsEmptyCell(text) {
			row.Quantity, err = f.cells.Count(column, text)
		}
	default:
		if f.headings[column] != "" {
			err = f.cells.SetAttribute(row.Attributes, column, text)
		}
	}
	if role := f.roles[column]; (role == roleID || role == rolePlayer) && floatID.MatchString(text) {
		return fmt.Errorf("%s is a whole number saved as a fraction, and would be another id; save the column as text", text)
	}
	return err
}

func (f *File) advice(column int, err error) (advice string) {
	mistyped, is := errors.AsType[*prototypes.CellTypeError](err)
	if is && mistyped.Ambiguous {
		advice = `; give the decimal mark with --decimal . or --decimal ,`
	}
	if is && f.roles[column] == "" {
		advice += fmt.Sprintf("; if the column holds text, give --text %q", f.headings[column])
	}
	return advice
}
