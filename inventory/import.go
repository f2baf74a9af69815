package inventory

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"satchel/internal/attr"
	"satchel/internal/fault"
)

// ImportMarkKind is the first letter of every imported row's mark.
const ImportMarkKind = "i"

// ImportRow brings in one row of another system's table of items, once. It ignores capacity and
// retirement, since the player already owns what it describes.
type ImportRow struct {
	// RowID is unique within Table, which may be empty.
	RowID string `json:"rowId"`
	Table string `json:"-"`
	// One of PrototypeID and Currency is set.
	PrototypeID string   `json:"prototypeId,omitzero"`
	Currency    string   `json:"currency,omitzero"`
	Quantity    int64    `json:"quantity"`
	Attributes  attr.Map `json:"attributes,omitempty"`
	// ExpiresAt or ExpiresIn take the place of the prototype's lifetime. ExpiresIn is in seconds, and 0 is for ever.
	ExpiresAt time.Time `json:"expiresAt,omitzero"`
	ExpiresIn *int64    `json:"expiresIn,omitzero"`
	// Slot is where the row's first stack is equipped.
	Slot string `json:"slot,omitzero"`

	// Note says what the row holds. It is kept with the mark, so that a repeat can be told from an edit.
	Note string `json:"-"`
	// MarkOnly records, under this Table, a row whose goods came in under another.
	MarkOnly bool `json:"-"`
}

// ErrImported refuses a row that is already in.
var ErrImported = fault.New(fault.ConditionFailed, "the row has already been imported")

// Mark is on the change that imported the row.
func (i *ImportRow) Mark() string {
	if i.Table == "" {
		return ImportMarkKind + i.RowID
	}
	return ImportMarkKind + i.RowID + Separator + i.Table
}

// ParseImportMark is the reverse of [ImportRow.Mark]. It reports false for another kind of mark.
func ParseImportMark(mark string) (rowID, table string, ok bool) {
	name, ok := strings.CutPrefix(mark, ImportMarkKind)
	rowID, table, _ = strings.Cut(name, Separator)
	return rowID, table, ok
}

// MarkNote returns the note of one of the change's marks, or "" if it has none.
func (c *Change) MarkNote(mark string) string {
	if c.MarkNotes == nil {
		return ""
	}
	return c.MarkNotes[slices.Index(c.Marks, mark)]
}

// Name implements [Operation].
func (*ImportRow) Name() string { return "import" }

func (i *ImportRow) check() error {
	if (i.PrototypeID == "") == (i.Currency == "") {
		return fault.Invalid("a row has either a prototype or a currency")
	}
	return cmp.Or(CheckID("the row id", i.RowID), checkQuantity("quantity", i.Quantity), attr.Check(i.Attributes))
}

func (i *ImportRow) need(n *needer) {
	n.Keys = append(n.Keys, i.Mark())
	n.Equipped = n.Equipped || i.Slot != ""
}

func (i *ImportRow) apply(d *draft) error {
	mark := i.Mark()
	earlier := d.Receipts[mark]
	if slices.Contains(d.change.Marks, mark) {
		earlier = d.change
	}
	if earlier != nil && earlier.MarkNote(mark) == i.Note {
		return ErrImported
	}
	if earlier != nil {
		return fault.New(fault.ConditionFailed,
			"another import has just brought in a different row with the id %q", i.RowID)
	}
	d.change.Marks = append(d.change.Marks, mark)
	d.change.MarkNotes = append(d.change.MarkNotes, i.Note)
	switch {
	case i.MarkOnly:
		return nil
	case i.Currency != "":
		return d.adjust(i.Currency, i.Quantity)
	}
	return i.addItems(d)
}

func (i *ImportRow) addItems(d *draft) error {
	prototype := d.catalog.Find(i.PrototypeID)
	if prototype == nil {
		return ErrNoPrototype(i.PrototypeID)
	}
	item := fresh(prototype, i.Quantity, i.Attributes, d.now)
	switch {
	case !i.ExpiresAt.IsZero():
		item.ExpiresAt = i.ExpiresAt
	case i.ExpiresIn != nil && *i.ExpiresIn == 0:
		item.ExpiresAt = time.Time{}
	case i.ExpiresIn != nil:
		item.ExpiresAt = d.now.Add(time.Duration(*i.ExpiresIn) * time.Second)
	}
	first := len(d.Items)
	if err := d.addStacks(prototype, item); err != nil || i.Slot == "" {
		return err
	}
	if worn := d.inSlot(i.Slot); worn != nil {
		return fault.New(fault.ConditionFailed, "%s is already equipped in the slot %q; "+
			"empty the row's slot to import it unequipped", worn.PrototypeID, i.Slot)
	}
	equip := Equip{ItemID: d.Items[first].ID, Slot: i.Slot}
	return equip.apply(d)
}
