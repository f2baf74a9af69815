package inventory

import (
	"cmp"

	"satchel/internal/attr"
	"satchel/internal/fault"
)

// Require fails a request unless an item is held and its effective attributes match.
type Require struct {
	ItemID     string        `json:"itemId"`
	Attributes []attr.Filter `json:"attributes,omitempty"`
}

// Name implements [Operation].
func (*Require) Name() string { return "require" }

func (r *Require) check() error {
	return cmp.Or(CheckID("itemId", r.ItemID), (&Filter{Attributes: r.Attributes}).Check())
}

func (r *Require) need(n *needer) { n.item(r.ItemID) }

func (r *Require) apply(d *draft) error {
	item, err := d.item(r.ItemID)
	if err != nil {
		return fault.New(fault.ConditionFailed, "%v", err)
	}
	d.addCost(conditionsCost(r.Attributes) + ownAttributesCost(r.Attributes, item))
	if failed := unmet(r.Attributes, d.catalog.Resolve(item.PrototypeID), item); failed != nil {
		return fault.New(fault.ConditionFailed, "the attribute %.140q of item %q does not match", failed.Key, r.ItemID)
	}
	return nil
}
