package rowimport

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"satchel/internal/attr"
	"satchel/internal/table"
	"satchel/prototypes"
)

// shownCells is how many of a column's doubtful cells a refusal names.
const shownCells = 10

// These match headings, as synonyms spell them, that suggest a meaning and are too vague to be given it.
var (
	likeQuantity  = regexp.MustCompile(`qty|quantity|amount|copies|^stacks?(size)?$|^num$|^itemcount$|数量|數量`)
	likeContainer = regexp.MustCompile(`container|^(inventory|storage|location|bag)(id|type|name)?$`)
	likeExpiry    = regexp.MustCompile(`expir|until|^ttl|^lifetime$|duration|timeleft|^ends?(at|on|date|time)$|过期|過期|到期`)
	likeSlot      = regexp.MustCompile(`equipped|^worn$`)
	likeDeleted   = regexp.MustCompile(`deleted|^(is)?(removed|revoked|consumed)(at|on)?$`)
)

var wholeNumber = regexp.MustCompile(`^-?\d[\d,]*(\.0+)?$`)

// evidence counts the cells of one column of attributes that would fit a role.
type evidence struct {
	filled, containers, slots int
	// wholes counts the whole numbers, and quantities those of them in rows of prototypes that stack.
	wholes, quantities int
	// moments counts the dates and Unix times, and future those of them that are still to come.
	moments, future int
}

// survey reads the file once to settle its columns, and again to see that every cell fits them.
func (f *File) survey(ctx context.Context) error {
	f.cells = prototypes.NewCells(f.headings, prototypes.CellOptions{
		Separator: f.separator, Decimal: f.options.Decimal, Text: f.options.Text,
	})
	columns := make([]evidence, len(f.headings))
	stackingRows := 0
	err := f.eachRow(ctx, func(row table.Row) error {
		if f.isOtherHeader(row) {
			return fmt.Errorf("row %d is the header of another table; "+
				"put it and the rows below it in a file of their own", row.Number)
		}
		f.noteRow(row)
		prototype := f.catalog.Find(f.cell(row.Cells, rolePrototype))
		stacks := prototype != nil && prototype.MaxStack > 1
		if stacks {
			stackingRows++
		}
		for i := range columns {
			if f.roles[i] == roleAttribute && !prototypes.IsEmptyCell(row.Cell(i)) {
				columns[i].add(row.Cell(i), stacks, f.catalog)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := f.settleColumns(columns, stackingRows); err != nil {
		return err
	}
	return f.checkCells(ctx)
}

// isOtherHeader needs more than a few known headings, since values such as "bag" and "item" are among them.
func (f *File) isOtherHeader(row table.Row) bool {
	if f.catalog.Find(f.cell(row.Cells, rolePrototype)) != nil {
		return false
	}
	other := layoutOf(row.Cells, f.known, Options{})
	lacking := len(other.missing(nil))
	return lacking == 0 || lacking == 1 && other.has(roleQuantity)
}

func (f *File) noteRow(row table.Row) {
	f.Rows++
	if row.Unterminated {
		f.UnterminatedRow = row.Number
	}
	if !strings.HasPrefix(row.Cell(0), "#") {
		f.plainRows++
	}
	if f.checkWidth(row) != nil {
		return
	}
	for i, role := range f.roles {
		if role == roleAttribute || role == roleQuantity {
			f.cells.Observe(i, row.Cells[i])
		}
	}
	id, _ := f.cells.ID(f.cell(row.Cells, roleID))
	if hash := hashID(id); f.firstRows[hash] == 0 {
		f.firstRows[hash] = uint32(row.Number)
	}
}

func (e *evidence) add(text string, stacks bool, catalog *prototypes.Catalog) {
	e.filled++
	if _, declared := catalog.Container(text); declared {
		e.containers++
	}
	if catalog.Slot(text) != nil {
		e.slots++
	}
	if moment, isMoment := roughMoment(text); isMoment {
		e.moments++
		if moment.After(time.Now()) {
			e.future++
		}
	}
	if !wholeNumber.MatchString(text) {
		return
	}
	e.wholes++
	if stacks {
		e.quantities++
	}
}

func (e *evidence) suggestsExpiry(heading string) bool {
	return likeExpiry.MatchString(heading) || e.future > 0 && e.moments*2 > e.filled
}

// suggestsSlot is false for a column of positions in the bag, which may be headed "slot" too.
func (e *evidence) suggestsSlot(heading string) bool {
	return likeSlot.MatchString(heading) || e.slots*2 > e.filled || heading == "slot" && e.wholes < e.filled
}

// settleColumns refuses the columns that would lose their meaning by becoming attributes, or by being dropped.
func (f *File) settleColumns(columns []evidence, stackingRows int) error {
	var problems []error
	for i, column := range columns {
		switch {
		case column.filled == 0:
		case f.headings[i] == "":
			problems = append(problems, fmt.Errorf("column %d has values and no heading; "+
				"give it one, or give --ignore %[1]d", i+1))
		case f.normal[i] == "slot" && column.slots > 0 && column.wholes == 0 && !f.has(roleSlot):
			f.roles[i] = roleSlot
		case f.normal[i] != "" && !slices.Contains(f.options.Text, f.headings[i]):
			if doubt := f.doubtAbout(i, column, stackingRows); doubt != "" && !f.isPrototypeAttribute(f.headings[i]) {
				problems = append(problems, fmt.Errorf("the column %q %s. If it is an attribute, give --attribute %[1]q",
					f.headings[i], doubt))
			}
		}
	}
	return errors.Join(problems...)
}

// doubtAbout says what else a column of attributes may be, and what to do if so. It returns "" if nothing.
func (f *File) doubtAbout(i int, column evidence, stackingRows int) string {
	mayBe := func(r role) string {
		return fmt.Sprintf("may be the %s; if so, give --column %q", r, string(r)+"="+f.headings[i])
	}
	switch heading := f.normal[i]; {
	case f.isCurrency(strings.ToLower(f.headings[i])):
		return "is named after a currency; if it holds balances, give each a row of its own"
	case likeDeleted.MatchString(heading):
		return fmt.Sprintf("may mark items that are gone; if so, remove their rows and give --ignore %q", f.headings[i])
	case !f.has(roleExpiresAt) && !f.has(roleExpiresIn) && column.suggestsExpiry(heading):
		return mayBe(roleExpiresAt)
	case !f.has(roleContainer) && (likeContainer.MatchString(heading) || column.containers*2 > column.filled):
		return mayBe(roleContainer)
	case !f.has(roleSlot) && len(f.catalog.Slots()) > 0 && column.suggestsSlot(heading):
		return mayBe(roleSlot)
	case !f.has(roleQuantity) && (likeQuantity.MatchString(heading) || column.quantities*2 > stackingRows):
		return mayBe(roleQuantity)
	}
	return ""
}

func (f *File) isPrototypeAttribute(heading string) bool {
	return slices.ContainsFunc(f.catalog.All(), func(prototype *prototypes.Prototype) bool {
		_, found := attr.Lookup(prototype.Attributes, heading)
		return found
	})
}

// doubtfulCell is a cell whose fix may be a flag. Since that changes how the other rows are read, none may go in first.
type doubtfulCell struct{ problem, fix string }

func (d *doubtfulCell) Error() string { return d.problem + "; " + d.fix }

// checkCells refuses a file that has a [doubtfulCell].
func (f *File) checkCells(ctx context.Context) error {
	type doubt struct {
		column int
		fix    string
	}
	var doubts []doubt
	counts, places := map[doubt]int{}, map[doubt]string{}
	err := f.eachRow(ctx, func(cells table.Row) error {
		if f.checkWidth(cells) != nil {
			return nil
		}
		row := newRow(cells.Number)
		for i := range f.headings {
			cell, is := errors.AsType[*doubtfulCell](f.readCell(row, i, cells.Cells[i]))
			if !is {
				continue
			}
			key := doubt{i, cell.fix}
			if counts[key] == 0 {
				doubts = append(doubts, key)
			}
			if counts[key] < shownCells {
				places[key] += fmt.Sprintf("\n  row %d: %s", cells.Number, cell.problem)
			}
			counts[key]++
		}
		return nil
	})
	for _, key := range doubts {
		if more := counts[key] - shownCells; more > 0 {
			places[key] += fmt.Sprintf("\n  and %d more", more)
		}
		heading := f.headings[key.column]
		err = errors.Join(err, fmt.Errorf("the column %q is in doubt; %s%s", heading, key.fix, places[key]))
	}
	return err
}
