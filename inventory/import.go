package inventory

import (
	"cmp"
	"slices"

	"satchel/internal/attr"
	"satchel/internal/fault"
)

// ImportRow brings in one row of another system's table of items, once. It ignores capacity and
// retirement, since the player already owns what it describes.
type ImportRow struct {
	// RowID is unique within the inventory's rows.
	RowID string `json:"rowId"`
	// One of PrototypeID and Currency is set.
	PrototypeID string   `json:"prototypeId,omitzero"`
	Currency    string   `json:"currency,omitzero"`
	Quantity    int64    `json:"quantity"`
	Attributes  attr.Map `json:"attributes,omitempty"`
}

// ErrImported refuses a row that is already in. See [ImportRow.Mark] for finding those beforehand.
var ErrImported = fault.New(fault.ConditionFailed, "the row has already been imported")

// Mark is on the change that imported the row.
func (i *ImportRow) Mark() string { return "i" + i.RowID }

// Name implements [Operation].
func (*ImportRow) Name() string { return "import" }

func (i *ImportRow) check() error {
	if (i.PrototypeID == "") == (i.Currency == "") {
		return fault.Invalid("a row has either a prototype or a currency")
	}
	return cmp.Or(CheckID("the row id", i.RowID), checkQuantity("quantity", i.Quantity), attr.Check(i.Attributes))
}

func (i *ImportRow) need(n *needer) { n.Keys = append(n.Keys, i.Mark()) }

func (i *ImportRow) apply(d *draft) error {
	if d.Receipts[i.Mark()] != nil || slices.Contains(d.change.Marks, i.Mark()) {
		return ErrImported
	}
	d.change.Marks = append(d.change.Marks, i.Mark())
	if i.Currency != "" {
		return d.adjust(i.Currency, i.Quantity)
	}
	prototype := d.catalog.Find(i.PrototypeID)
	if prototype == nil {
		return ErrNoPrototype(i.PrototypeID)
	}
	return d.addStacks(prototype, Item{PrototypeID: prototype.ID, Quantity: i.Quantity, Attributes: i.Attributes})
}
