package inventory

import (
	"cmp"
	"math"
	"strconv"
	"time"

	"satchel/internal/attr"
	"satchel/internal/fault"
	"satchel/prototypes"
)

// GrantItem makes items. It fills stacks with the same prototype, own attributes and expiry first.
type GrantItem struct {
	PrototypeID string   `json:"prototypeId"`
	Quantity    int64    `json:"quantity"`
	Attributes  attr.Map `json:"attributes,omitempty"`
	// ExpiresAt or ExpiresIn, in seconds, take the place of the prototype's lifetime.
	ExpiresAt *time.Time `json:"expiresAt,omitzero"`
	ExpiresIn *int       `json:"expiresIn,omitzero"`
	// MailOverflow sends what does not fit to the mailbox.
	MailOverflow bool `json:"mailOverflow,omitzero"`
}

// Name implements [Operation].
func (*GrantItem) Name() string { return "grantItem" }

func (g *GrantItem) check() error {
	switch {
	case g.ExpiresAt != nil && g.ExpiresIn != nil:
		return fault.Invalid("grantItem takes expiresAt or expiresIn, not both")
	case g.ExpiresIn != nil && (*g.ExpiresIn < 1 || *g.ExpiresIn > math.MaxInt32):
		return fault.Invalid("expiresIn must be from 1 to %d seconds", math.MaxInt32)
	}
	return cmp.Or(CheckID("prototypeId", g.PrototypeID), checkQuantity("quantity", g.Quantity), attr.Check(g.Attributes))
}

func (g *GrantItem) reaches(_ *Request, own Ref) []Ref { return mailboxIf(g.MailOverflow, own) }

func mailboxIf(wanted bool, own Ref) []Ref {
	if !wanted || own.Container == prototypes.Mailbox {
		return nil
	}
	return []Ref{own.Mailbox()}
}

// Mailbox returns the same player's mailbox.
func (r Ref) Mailbox() Ref { return Ref{r.Player, prototypes.Mailbox} }

func (g *GrantItem) need(n *needer) {
	prototype := n.catalog.Resolve(g.PrototypeID)
	item, _ := g.item(prototype, n.now)
	n.room(prototype, item)
	for _, mailbox := range g.reaches(nil, n.ref) {
		n.in(mailbox).room(prototype, item)
	}
}

func (g *GrantItem) item(prototype *prototypes.Prototype, now time.Time) (item Item, err error) {
	item = fresh(prototype, g.Quantity, g.Attributes, now)
	if g.ExpiresIn != nil {
		item.ExpiresAt = now.Add(time.Duration(*g.ExpiresIn) * time.Second)
	} else if g.ExpiresAt != nil {
		item.ExpiresAt, err = futureExpiry(g.ExpiresAt, now)
	}
	return item, err
}

// futureExpiry returns a moment as it is stored, or zero for none.
func futureExpiry(moment *time.Time, now time.Time) (time.Time, error) {
	if moment == nil {
		return time.Time{}, nil
	}
	stored := moment.UTC().Truncate(time.Millisecond)
	if !stored.After(now) {
		return stored, fault.Invalid("expiresAt, %s, has already passed", stored.Format(time.RFC3339))
	}
	return stored, nil
}

// fresh returns a quantity of a prototype as it is made now, not yet split into stacks.
func fresh(prototype *prototypes.Prototype, quantity int64, attributes attr.Map, now time.Time) Item {
	item := Item{PrototypeID: prototype.ID, Quantity: quantity, Attributes: attributes}
	if prototype.Lifetime > 0 {
		item.ExpiresAt = now.Add(prototype.Lifetime).Truncate(time.Millisecond)
	}
	return item
}

func (g *GrantItem) apply(d *draft) error {
	prototype, err := d.grantable(g.PrototypeID)
	if err != nil {
		return err
	}
	item, err := g.item(prototype, d.now)
	if err != nil {
		return err
	}
	return d.grant(prototype, item, g.MailOverflow)
}

func (d *draft) grantable(id string) (*prototypes.Prototype, error) {
	prototype := d.request.Actor.Find(d.catalog, id)
	switch {
	case prototype == nil:
		return nil, ErrNoPrototype(id)
	case prototype.Retired:
		return nil, fault.New(fault.PrototypeNotFound, "the prototype %q is retired and can no longer be granted", id)
	}
	return prototype, nil
}

// ErrNoPrototype is the refusal for an id that the catalog does not have.
func ErrNoPrototype(id string) error {
	return fault.New(fault.PrototypeNotFound, "the catalog has no prototype %q", id)
}

// grant adds a quantity to the stacks like it, then to new slots, then perhaps to the mailbox.
func (d *draft) grant(prototype *prototypes.Prototype, item Item, mailOverflow bool) (err error) {
	if item.Quantity, err = d.fillStacks(prototype, item); err != nil {
		return err
	}
	slots := (item.Quantity + prototype.MaxStack - 1) / prototype.MaxStack
	if overflow := mailboxIf(mailOverflow, d.change.Ref); overflow != nil && slots > d.freeSlots() {
		mailed := item
		item.Quantity = d.freeSlots() * prototype.MaxStack
		mailed.Quantity -= item.Quantity
		mailbox, err := d.open(overflow[0])
		if err != nil {
			return err
		}
		mailbox.join(receiving)
		return cmp.Or(d.addStacks(prototype, item), mailbox.grant(prototype, mailed, false))
	}
	if slots > d.freeSlots() {
		return d.needSlots(slots, strconv.Quote(d.request.Actor.nameOf(prototype)))
	}
	return d.addStacks(prototype, item)
}

func (d *draft) fillStacks(prototype *prototypes.Prototype, item Item) (left int64, err error) {
	if left = item.Quantity; prototype.MaxStack == 1 {
		return left, nil
	}
	for _, stack := range d.stacksOf(prototype) {
		added := min(left, prototype.MaxStack-stack.Quantity)
		if added <= 0 || !stack.stacksWith(&item) {
			continue
		}
		if err := d.setQuantity(stack, stack.Quantity+added); err != nil {
			return 0, err
		}
		left -= added
	}
	return left, nil
}

// addStacks puts a quantity in new slots, whether or not they are free.
func (d *draft) addStacks(prototype *prototypes.Prototype, item Item) error {
	for left := item.Quantity; left > 0; left -= prototype.MaxStack {
		item.Quantity = min(left, prototype.MaxStack)
		if err := d.add(item); err != nil {
			return err
		}
	}
	return nil
}
