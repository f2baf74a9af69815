package rowimport

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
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

func newRow(number int) *Row {
	return &Row{Number: number, ImportRow: inventory.ImportRow{Quantity: 1, Attributes: attr.Map{}}}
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

// parse returns a row, with the reason if the file alone shows that it cannot be imported.
func (f *File) parse(cells table.Row) (*Row, error) {
	row := newRow(cells.Number)
	row.Table = f.table()
	if err := f.checkWidth(cells); err != nil {
		return row, err
	}
	for i, heading := range f.headings {
		if err := f.readCell(row, i, cells.Cells[i]); err != nil {
			return row, fmt.Errorf("column %q: %w", heading, err)
		}
	}
	if err := f.checkID(row, cells); err != nil {
		return row, err
	}
	row.Ref.Container = cmp.Or(row.Ref.Container, prototypes.DefaultContainer)
	if f.isCurrency(row.PrototypeID) && row.Currency == "" && f.catalog.Find(row.PrototypeID) == nil {
		row.PrototypeID, row.Currency = "", row.PrototypeID
	}
	if row.Currency != "" && row.PrototypeID == "" {
		return row, f.finishCurrency(row, cells)
	}
	if err := f.checkTimeLeft(row, cells.Cells); err != nil {
		return row, err
	}
	return row, f.finishSlot(row)
}

func (f *File) checkWidth(cells table.Row) error {
	switch count, width := len(cells.Cells), len(f.headings); {
	case count > width && strings.Join(cells.Cells[width:], "") != "":
		return fmt.Errorf("the row has %d cells and the header %d; "+
			"put quotes around a cell that holds the separator", count, width)
	case count < width:
		// An import is not done over, so a row that may have lost its end must not come in without it.
		return fmt.Errorf("the row has only %d of the header's %d cells", count, width)
	}
	return nil
}

// checkID refuses an id that is used twice, and one that may not be what a later run will read.
func (f *File) checkID(row *Row, cells table.Row) error {
	switch first := int(f.firstRows[hashID(row.RowID)]); {
	case row.RowID != "" && first != row.Number:
		return fmt.Errorf("the id %q is already on row %d", row.RowID, first)
	case cells.Unterminated && f.roles[len(f.roles)-1] == roleID:
		return errors.New("the file ends in this row's id, which may be cut short; if it is whole, add a line end")
	case strings.HasPrefix(cells.Cells[0], "#") && f.plainRows > 0 && (f.roles[0] == roleID || f.roles[0] == rolePlayer):
		return errors.New("the row starts with #; for a remark, put a space after that, " +
			"or else put another column first")
	}
	return nil
}

// finishCurrency refuses what a balance cannot have, unless a flag has said that it is only for items.
func (f *File) finishCurrency(row *Row, cells table.Row) error {
	switch {
	case prototypes.IsEmptyCell(f.cell(cells.Cells, roleQuantity)):
		return errors.New("a row of currency needs a quantity")
	case !row.ExpiresAt.IsZero() || row.ExpiresIn != nil && *row.ExpiresIn > 0:
		return errors.New("a balance cannot expire; empty the cell to import it for good")
	case row.Slot != "":
		return errors.New("a balance cannot be equipped; empty the cell")
	}
	for i, heading := range f.headings {
		text := cells.Cells[i]
		filled := !prototypes.IsEmptyCell(text) && prototypes.PlainValue(text) != nil
		if f.roles[i] == roleAttribute && filled && !slices.Contains(f.options.Attributes, heading) {
			return fmt.Errorf("column %q: a balance has no attributes, so %.40q would be lost; "+
				"give --attribute %[1]q to keep the column for items only", heading, text)
		}
	}
	row.Attributes, row.ExpiresIn = nil, nil
	return nil
}

// finishSlot finds the slot of a row that says only that its item is equipped.
func (f *File) finishSlot(row *Row) error {
	prototype := f.catalog.Find(row.PrototypeID)
	equipped, _ := prototypes.ParseFlag(row.Slot)
	if !equipped || prototype == nil || f.catalog.Slot(row.Slot) != nil {
		return nil
	}
	var accepting []string
	for _, slot := range f.catalog.Slots() {
		if slot.Accepts(prototype) {
			accepting = append(accepting, slot.ID)
		}
	}
	switch len(accepting) {
	case 0:
		return fmt.Errorf("no slot accepts %q; empty the cell to import it unequipped", prototype.ID)
	case 1:
		row.Slot = accepting[0]
		return nil
	}
	return fmt.Errorf("%q can be equipped in %s; write one of them in place of %q",
		prototype.ID, strings.Join(accepting, " or "), row.Slot)
}

func (f *File) readCell(row *Row, column int, text string) (err error) {
	if prototypes.IsEmptyCell(text) {
		return nil
	}
	switch f.roles[column] {
	case roleID:
		row.RowID, err = f.wholeID(text)
	case rolePlayer:
		row.Ref.Player, err = f.playerID(text)
	case roleContainer:
		row.Ref.Container, err = f.cells.ID(text)
	case rolePrototype:
		row.PrototypeID, err = f.cells.ID(text)
	case roleCurrency:
		row.Currency, err = f.cells.ID(text)
	case roleQuantity:
		row.Quantity, err = f.cells.Count(column, text)
	case roleExpiresAt:
		err = f.readExpiresAt(row, column, text)
	case roleExpiresIn:
		err = f.readExpiresIn(row, column, text)
	case roleSlot:
		row.Slot, err = f.slot(text)
	case roleAttribute:
		err = f.cells.SetAttribute(row.Attributes, column, text)
	case roleIgnored:
	}
	return f.withFix(column, err)
}

func (f *File) wholeID(text string) (string, error) {
	if floatID.MatchString(text) {
		return "", fmt.Errorf("%s is a whole number saved as a fraction, and would be another id; "+
			"save the column as text", text)
	}
	return f.cells.ID(text)
}

// playerID is stricter than a row's id, whose spellings [hashID] makes one.
func (f *File) playerID(text string) (string, error) {
	if strings.Contains(text, ",") && numericID.MatchString(text) {
		return "", fmt.Errorf("%s is a number saved with commas, and would be another id; save the column as text", text)
	}
	return f.wholeID(text)
}

// slot returns "" for a cell that says that the item is not equipped.
func (f *File) slot(text string) (string, error) {
	equipped, isFlag := prototypes.ParseFlag(text)
	if f.catalog.Slot(text) == nil && (isFlag && !equipped || prototypes.PlainValue(text) == nil) {
		return "", nil
	}
	return f.cells.ID(text)
}

// withFix makes a [doubtfulCell] of an error that a flag can settle.
func (f *File) withFix(column int, err error) error {
	const decimal = "give the decimal mark with --decimal . or --decimal ,"
	mistyped, is := errors.AsType[*prototypes.CellTypeError](err)
	switch {
	case is && f.roles[column] == roleAttribute:
		fix := "correct these cells"
		if mistyped.Ambiguous {
			fix = decimal
		}
		fix += fmt.Sprintf(" or, if it holds text, give --text %q", f.headings[column])
		return &doubtfulCell{err.Error(), fix}
	case is && mistyped.Ambiguous:
		return &doubtfulCell{err.Error(), decimal}
	}
	return err
}
