package inventory

import (
	"cmp"
	"math/big"
	"strconv"
	"time"

	"satchel/internal/attr"
	"satchel/internal/fault"
)

// UpdateItem edits the own attributes of a whole stack. Keys with dots are paths.
type UpdateItem struct {
	ItemID    string   `json:"itemId"`
	Set       attr.Map `json:"set,omitempty"`
	Increment attr.Map `json:"increment,omitempty"`
	Unset     []string `json:"unset,omitempty"`
	// Min and Max clamp the results of Increment.
	Min attr.Map `json:"min,omitempty"`
	Max attr.Map `json:"max,omitempty"`
	// RemoveAtZero names an attribute that removes the item when it ends at 0 or less.
	RemoveAtZero *string `json:"removeAtZero,omitzero"`
	// ExpiresAt gives the item a new time to vanish, and NeverExpires takes its time away.
	ExpiresAt    *time.Time `json:"expiresAt,omitzero"`
	NeverExpires bool       `json:"neverExpires,omitzero"`
}

// Name implements [Operation].
func (*UpdateItem) Name() string { return "updateItem" }

func (u *UpdateItem) check() error {
	edits := append(attr.Edits(u.Set, u.Unset), attr.Edits(u.Increment, nil)...)
	if len(edits) == 0 && u.RemoveAtZero == nil && u.ExpiresAt == nil && !u.NeverExpires {
		return fault.Invalid("updateItem needs set, increment, unset, removeAtZero, expiresAt or neverExpires")
	}
	if u.ExpiresAt != nil && u.NeverExpires {
		return fault.Invalid("updateItem takes expiresAt or neverExpires, not both")
	}
	if u.RemoveAtZero != nil {
		if err := attr.CheckPath(*u.RemoveAtZero); err != nil {
			return err
		}
	}
	return cmp.Or(CheckID("itemId", u.ItemID), attr.CheckEdits(edits),
		u.checkNumbers("increment", u.Increment), u.checkNumbers("min", u.Min), u.checkNumbers("max", u.Max))
}

func (u *UpdateItem) checkNumbers(field string, numbers attr.Map) error {
	for key, value := range numbers {
		if _, isNumber := attr.Number(value); !isNumber {
			return fault.Invalid("%s of %.140q must be a number; name a nested attribute with dots", field, key)
		}
		if _, incremented := u.Increment[key]; !incremented {
			return fault.Invalid("%s names %.140q, which is not incremented", field, key)
		}
		if low, high := exact(u.Min[key]), exact(u.Max[key]); low != nil && high != nil && low.Cmp(high) > 0 {
			return fault.Invalid("min of %.140q is above its max", key)
		}
	}
	return nil
}

func (u *UpdateItem) need(n *needer) { n.item(u.ItemID) }

func (u *UpdateItem) apply(d *draft) error {
	item, err := d.item(u.ItemID)
	if err != nil {
		return err
	}
	inherited := d.catalog.Resolve(item.PrototypeID).Attributes
	if key := u.RemoveAtZero; key != nil {
		// An increment starts a misspelt attribute from 0, so the item would break at the first blow.
		if _, found := attr.Effective(inherited, item.Attributes, *key); !found {
			return fault.Invalid("removeAtZero names %q, which neither the item nor its prototype has", *key)
		}
	}
	edits := attr.Edits(u.Set, u.Unset)
	for _, edit := range attr.Edits(u.Increment, nil) {
		current, found := attr.Effective(inherited, item.Attributes, edit.Path)
		if !found {
			current = int64(0)
		}
		if edit.Value, err = u.incremented(edit.Path, current); err != nil {
			return err
		}
		edits = append(edits, edit)
	}
	updated := *item
	if updated.Attributes, err = attr.Apply(item.Attributes, edits); err != nil {
		return err
	}
	for _, path := range u.Unset {
		attr.PruneParents(updated.Attributes, path)
	}
	if u.ExpiresAt != nil || u.NeverExpires {
		if updated.ExpiresAt, err = futureExpiry(u.ExpiresAt, d.now); err != nil {
			return err
		}
	}
	if u.RemoveAtZero != nil {
		value, _ := attr.Effective(inherited, updated.Attributes, *u.RemoveAtZero)
		if number, isNumber := attr.Number(value); isNumber && number <= 0 {
			return d.drop(item)
		}
	}
	if err := attr.Check(updated.Attributes); err != nil {
		return err
	}
	return d.replace(item, updated)
}

func (u *UpdateItem) incremented(key string, current any) (any, error) {
	sum := exact(current)
	if sum == nil {
		return nil, fault.Invalid("cannot increment %q: its value is not a number", key)
	}
	sum.Add(sum, exact(u.Increment[key]))
	if low := exact(u.Min[key]); low != nil && sum.Cmp(low) < 0 {
		return u.Min[key], nil
	}
	if high := exact(u.Max[key]); high != nil && sum.Cmp(high) > 0 {
		return u.Max[key], nil
	}
	result, _ := sum.Float64()
	if result > attr.MaxSafeInt || result < -attr.MaxSafeInt {
		return nil, fault.Limit("incrementing %q passes ±%d, beyond which numbers are not exact", key, attr.MaxSafeInt)
	}
	return attr.FromFloat(result)
}

// exact returns a number in a form that adds and compares without overflow or rounding, or nil for a
// non-number. A fraction counts as the decimal that a client reads and writes, so ten times 0.1 is 1.
func exact(value any) *big.Rat {
	switch number := value.(type) {
	case int64:
		return new(big.Rat).SetInt64(number)
	case float64:
		decimal, _ := new(big.Rat).SetString(strconv.FormatFloat(number, 'e', -1, 64))
		return decimal
	}
	return nil
}
