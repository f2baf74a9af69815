package inventory

import (
	"cmp"
	"slices"

	"satchel/internal/attr"
	"satchel/internal/fault"
	"satchel/prototypes"
)

// Portion is one stack, or a quantity from it.
type Portion struct {
	ItemID   string `json:"itemId"`
	Quantity *int64 `json:"quantity,omitzero"`
}

// checkGoods refuses malformed lists, and anything listed twice.
func checkGoods(portions []Portion, amounts []Amount) error {
	if len(portions)+len(amounts) > MaxGoods {
		return errTooManyGoods
	}
	listed := map[string]bool{}
	for _, portion := range portions {
		if listed[portion.ItemID] {
			return fault.Invalid("the item %.140q is listed twice", portion.ItemID)
		}
		listed[portion.ItemID] = true
		if err := checkPortion(portion.ItemID, portion.Quantity); err != nil {
			return err
		}
	}
	clear(listed)
	for _, amount := range amounts {
		if listed[amount.Currency] {
			return fault.Invalid("the currency %.140q is listed twice", amount.Currency)
		}
		listed[amount.Currency] = true
		if err := amount.checkPositive(); err != nil {
			return err
		}
	}
	return nil
}

var errTooManyGoods = fault.Limit("at most %d items and currencies can be listed together", MaxGoods)

// parcel is goods that have left one inventory and not yet reached another.
type parcel struct {
	items   []Item
	amounts []Amount
}

// pack takes goods out of the inventory. Those for another player must be tradable.
func (d *draft) pack(portions []Portion, amounts []Amount, to Ref) (parcel, error) {
	packed, changesOwner := parcel{amounts: amounts}, to.Player != d.change.Ref.Player
	for _, portion := range portions {
		item, err := d.detach(portion.ItemID, portion.Quantity)
		if err != nil {
			return packed, err
		}
		if changesOwner && !d.catalog.Resolve(item.PrototypeID).Tradable {
			return packed, errBound(item.PrototypeID)
		}
		item.Sender = ""
		packed.items = append(packed.items, item)
	}
	for _, amount := range amounts {
		if changesOwner {
			if err := checkTradable(d.catalog, amount.Currency); err != nil {
				return packed, err
			}
		}
		if err := d.adjust(amount.Currency, -amount.Amount); err != nil {
			return packed, err
		}
	}
	return packed, nil
}

func checkTradable(catalog *prototypes.Catalog, currencyID string) error {
	switch currency, declared := catalog.Currency(currencyID); {
	case !declared:
		return ErrNoCurrency(currencyID)
	case !currency.Tradable:
		return errBound(currencyID)
	}
	return nil
}

func errBound(id string) error { return fault.New(fault.NotTradable, "%q is bound to its owner", id) }

// unpack puts goods in the inventory. A sender marks them as gifts.
func (d *draft) unpack(packed parcel, sender string) error {
	for _, item := range packed.items {
		item.Sender = sender
		if err := d.place(item); err != nil {
			return err
		}
	}
	return d.creditAll(packed.amounts, 1)
}

// Transfer moves items and currency to another inventory. What a player sends to another player
// goes to the part of that player's mailbox that is kept for gifts.
type Transfer struct {
	ToPlayerID  string    `json:"toPlayerId"`
	ToContainer string    `json:"toContainer"`
	Items       []Portion `json:"items,omitempty"`
	Currencies  []Amount  `json:"currencies,omitempty"`
}

// Name implements [Operation].
func (*Transfer) Name() string { return "transfer" }

func (t *Transfer) check() error {
	if len(t.Items)+len(t.Currencies) == 0 {
		return fault.Invalid("there are no items or currencies to move")
	}
	return cmp.Or(CheckID("toPlayerId", t.ToPlayerID), CheckID("toContainer", t.ToContainer), checkGoods(t.Items, t.Currencies))
}

func (t *Transfer) isGift(request *Request, own Ref) bool {
	return request.Actor.Role == PlayerRole && t.ToPlayerID != own.Player
}

func (t *Transfer) reaches(request *Request, own Ref) []Ref {
	return []Ref{t.destination(request, own)}
}

func (t *Transfer) destination(request *Request, own Ref) Ref {
	if t.isGift(request, own) {
		return Ref{t.ToPlayerID, prototypes.Mailbox}
	}
	return Ref{t.ToPlayerID, t.ToContainer}
}

func (t *Transfer) need(n *needer) { n.portions(t.Items) }

func (n *needer) portions(portions []Portion) {
	for _, portion := range portions {
		n.item(portion.ItemID)
	}
}

func (t *Transfer) apply(d *draft) error {
	to, sender := t.destination(d.request, d.change.Ref), ""
	if to == d.change.Ref {
		return fault.Invalid("an inventory cannot send to itself")
	}
	if t.isGift(d.request, d.change.Ref) {
		sender = d.change.Ref.Player
	}
	receiver, err := d.open(to)
	if err != nil {
		return err
	}
	packed, err := d.pack(t.Items, t.Currencies, to)
	if err != nil {
		return err
	}
	receiver.join(receiving)
	return receiver.unpack(packed, sender)
}

// receiving is the part of an inventory to which goods are sent.
const receiving = "receive"

// join notes, in an inventory that another's operation reached, what its part was.
func (d *draft) join(role string) {
	if !slices.Contains(d.change.Operations, role) {
		d.change.Operations = append(d.change.Operations, role)
	}
}

// MoveItem moves a stack, or part of it, to another of the same player's containers.
type MoveItem struct {
	ItemID      string `json:"itemId"`
	Quantity    *int64 `json:"quantity,omitzero"`
	ToContainer string `json:"toContainer"`
}

// Name implements [Operation].
func (*MoveItem) Name() string { return "moveItem" }

func (m *MoveItem) check() error {
	return cmp.Or(checkPortion(m.ItemID, m.Quantity), CheckID("toContainer", m.ToContainer))
}

func (m *MoveItem) reaches(_ *Request, own Ref) []Ref { return []Ref{{own.Player, m.ToContainer}} }

func (m *MoveItem) need(n *needer) { n.item(m.ItemID) }

func (m *MoveItem) apply(d *draft) error {
	return (&Transfer{d.change.Ref.Player, m.ToContainer, []Portion{{m.ItemID, m.Quantity}}, nil}).apply(d)
}

// ClaimMail takes items from the mailbox: those named, or else the oldest that fit and all its currency.
type ClaimMail struct {
	Items []Portion `json:"items,omitzero"`
}

// Name implements [Operation].
func (*ClaimMail) Name() string { return "claimMail" }

func (c *ClaimMail) check() error { return checkGoods(c.Items, nil) }

func (*ClaimMail) reaches(_ *Request, own Ref) []Ref { return []Ref{own.Mailbox()} }

func (c *ClaimMail) need(n *needer) {
	if mailbox := n.in(n.ref.Mailbox()); c.Items == nil {
		mailbox.addStock(Stock{Quantity: MaxGoods})
	} else {
		mailbox.portions(c.Items)
	}
}

func (c *ClaimMail) apply(d *draft) error {
	if d.change.Ref.Container == prototypes.Mailbox {
		return fault.Invalid("mail is claimed into another container")
	}
	mailbox, err := d.open(d.change.Ref.Mailbox())
	if err != nil {
		return err
	}
	mailbox.join("claimMail")
	portions, amounts := c.Items, []Amount(nil)
	if portions == nil {
		portions, amounts = d.claimable(mailbox)
	}
	if len(portions)+len(amounts) == 0 {
		if mailbox.Count > 0 && c.Items == nil {
			return d.needSlots(1, "the mail")
		}
		return fault.New(fault.ItemNotFound, "there is no mail to claim")
	}
	packed, err := mailbox.pack(portions, amounts, d.change.Ref)
	if err != nil {
		return err
	}
	return d.unpack(packed, "")
}

// claimable returns as much of the mailbox as fits in the inventory and in one change.
func (d *draft) claimable(mailbox *draft) (portions []Portion, amounts []Amount) {
	bytes := min(MaxChangeBytes/2, d.bytesLeft())
	for _, item := range mailbox.Items[:min(len(mailbox.Items), int(d.freeSlots()), MaxGoods)] {
		if bytes -= item.Bytes(); bytes < 0 && portions != nil {
			break
		}
		portions = append(portions, Portion{ItemID: item.ID})
	}
	for _, amount := range SortedAmounts(mailbox.Balances) {
		if amount.Amount = min(amount.Amount, attr.MaxSafeInt-d.Balances[amount.Currency]); amount.Amount > 0 {
			amounts = append(amounts, amount)
		}
	}
	return portions, amounts
}
