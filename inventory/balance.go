package inventory

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"satchel/internal/attr"
	"satchel/internal/fault"
)

// Amount is a sum of one currency.
type Amount struct {
	Currency string `json:"currency"`
	Amount   int64  `json:"amount"`
}

// SortedAmounts lists sums in order of currency.
func SortedAmounts(byCurrency map[string]int64) []Amount {
	amounts := make([]Amount, 0, len(byCurrency))
	for _, currency := range slices.Sorted(maps.Keys(byCurrency)) {
		amounts = append(amounts, Amount{currency, byCurrency[currency]})
	}
	return amounts
}

func (a Amount) checkPositive() error {
	return cmp.Or(CheckID("currency", a.Currency), checkQuantity("amount", a.Amount))
}

// AdjustBalance adds to a balance, or takes from it with a negative amount.
type AdjustBalance Amount

// Name implements [Operation].
func (*AdjustBalance) Name() string { return "adjustBalance" }

func (a *AdjustBalance) check() error {
	if a.Amount == 0 {
		return fault.Invalid("amount cannot be 0")
	}
	return Amount{a.Currency, max(a.Amount, -a.Amount)}.checkPositive()
}

func (*AdjustBalance) need(*needer) {}

func (a *AdjustBalance) apply(d *draft) error { return d.adjust(a.Currency, a.Amount) }

// SetBalance makes a balance an exact amount.
type SetBalance Amount

// Name implements [Operation].
func (*SetBalance) Name() string { return "setBalance" }

func (s *SetBalance) check() error {
	if s.Amount < 0 {
		return fault.Invalid("a balance cannot be negative")
	}
	return Amount{s.Currency, max(s.Amount, 1)}.checkPositive()
}

func (*SetBalance) need(*needer) {}

func (s *SetBalance) apply(d *draft) error {
	return d.adjust(s.Currency, s.Amount-d.Balances[s.Currency])
}

// ReclaimBalance takes back as much of an amount as is left, as after a chargeback.
type ReclaimBalance Amount

// Name implements [Operation].
func (*ReclaimBalance) Name() string { return "reclaimBalance" }

func (r *ReclaimBalance) check() error { return Amount(*r).checkPositive() }

func (*ReclaimBalance) need(*needer) {}

func (r *ReclaimBalance) apply(d *draft) error {
	return d.adjust(r.Currency, -min(r.Amount, d.Balances[r.Currency]))
}

// adjust changes a balance. A currency that has left the catalog can still be taken away.
func (d *draft) adjust(currency string, amount int64) error {
	if _, declared := d.catalog.Currency(currency); !declared && (amount > 0 || d.Balances[currency] == 0) {
		return ErrNoCurrency(currency)
	}
	return d.credit(currency, amount)
}

// ErrNoCurrency is the refusal for a currency that the catalog does not declare.
func ErrNoCurrency(id string) error {
	return fault.Invalid("the catalog declares no currency %.140q", id)
}

// credit is the only way in which a balance changes.
func (d *draft) credit(currency string, amount int64) error {
	before := d.Balances[currency]
	switch after := before + amount; {
	case after < 0:
		return d.errFunds(currency, -amount)
	case after > attr.MaxSafeInt:
		return errBalanceTooHigh(currency)
	}
	place := slices.IndexFunc(d.change.Balances, func(b BalanceChange) bool { return b.Currency == currency })
	if place < 0 {
		place, d.change.Balances = len(d.change.Balances), append(d.change.Balances, BalanceChange{Currency: currency, Before: before})
	}
	d.change.Balances[place].After = before + amount
	d.addCost(len(d.Balances))
	d.Balances = with(d.Balances, currency, before+amount)
	return nil
}

func (d *draft) errFunds(currency string, needed int64) error {
	return fault.New(fault.InsufficientFunds, "%d %s are needed, and %s", needed, currency, d.holds(d.Balances[currency]))
}

// holds says how much the inventory has, unless that is no business of the player asking.
func (d *draft) holds(amount int64) string {
	if d.private() {
		return fmt.Sprintf("player %q holds fewer", d.change.Ref.Player)
	}
	return fmt.Sprintf("the inventory holds %d", amount)
}

// private reports whether a player is asking, and the inventory is another's.
func (d *draft) private() bool {
	return !d.request.Actor.SeesPlayer(d.change.Ref.Player)
}

func errBalanceTooHigh(currency string) error {
	return fault.Limit("the balance of %s would pass %d", currency, attr.MaxSafeInt)
}

// with returns a copy of a map with one value set, or left out if it is zero.
func with[V comparable](old map[string]V, key string, value V) map[string]V {
	updated := make(map[string]V, len(old)+1)
	maps.Copy(updated, old)
	if updated[key] = value; value == *new(V) {
		delete(updated, key)
	}
	return updated
}

// times multiplies two positive numbers. The label names the product in a refusal.
func times(a, b int64, label string) (int64, error) {
	if a > attr.MaxSafeInt/b {
		return 0, fault.Limit("%s, %d × %d, is above %d", label, a, b, attr.MaxSafeInt)
	}
	return a * b, nil
}
