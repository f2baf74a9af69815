package inventory

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"satchel/internal/fault"
	"satchel/prototypes"
)

// How long an offer stands.
const (
	DefaultOfferLifetime = 7 * 24 * time.Hour
	MaxOfferLifetime     = 90 * 24 * time.Hour
)

// TradeStatus says where a trade stands.
type TradeStatus string

// The statuses. TradeExpired is never stored: it is an open trade whose time has passed.
const (
	TradeOpen      TradeStatus = "OPEN"
	TradeAccepted  TradeStatus = "ACCEPTED"
	TradeDeclined  TradeStatus = "DECLINED"
	TradeCancelled TradeStatus = "CANCELLED"
	TradeExpired   TradeStatus = "EXPIRED"
)

// Trade is an offer from one inventory to another. It holds nothing: goods stay with their owners
// until it is accepted. Only Status and ClosedAt ever change.
type Trade struct {
	ID                             string
	From, To                       Ref
	Give, Want                     TradeSide
	Message                        string
	Status                         TradeStatus
	CreatedAt, ExpiresAt, ClosedAt time.Time
}

// StatusAt is Status, allowing for the time.
func (t *Trade) StatusAt(now time.Time) TradeStatus {
	if t.Status == TradeOpen && due(t.ExpiresAt, now) {
		return TradeExpired
	}
	return t.Status
}

// TradeSide is what one party hands over.
type TradeSide struct {
	// Items are as they were when offered, each with the quantity to be traded.
	// One that a player asked for, and that was not there, has no PrototypeID.
	Items []Item
	// Kinds are met from the stacks that are not equipped, in order of use.
	Kinds      []Kind
	Currencies []Amount
}

// Kind is a quantity of a prototype.
type Kind struct {
	PrototypeID string `json:"prototypeId"`
	Quantity    int64  `json:"quantity"`
}

// Goods is one side of an offer, as it is asked for.
type Goods struct {
	Items      []Portion `json:"items,omitempty"`
	Prototypes []Kind    `json:"prototypes,omitempty"`
	Currencies []Amount  `json:"currencies,omitempty"`
}

func (g *Goods) size() int { return len(g.Items) + len(g.Prototypes) + len(g.Currencies) }

func (g *Goods) check() error {
	if g.size() > MaxGoods {
		return errTooManyGoods
	}
	for i, kind := range g.Prototypes {
		if slices.ContainsFunc(g.Prototypes[:i], func(earlier Kind) bool { return earlier.PrototypeID == kind.PrototypeID }) {
			return fault.Invalid("the prototype %.140q is listed twice", kind.PrototypeID)
		}
		if err := cmp.Or(CheckID("prototypeId", kind.PrototypeID), checkQuantity("quantity", kind.Quantity)); err != nil {
			return err
		}
	}
	return checkGoods(g.Items, g.Currencies)
}

// OfferTrade proposes a swap to another player.
type OfferTrade struct {
	ToPlayerID  string `json:"toPlayerId"`
	ToContainer string `json:"toContainer"`
	Give        Goods  `json:"give"`
	Want        Goods  `json:"want"`
	// ExpiresIn is in seconds.
	ExpiresIn *int   `json:"expiresIn,omitzero"`
	Message   string `json:"message,omitzero"`
}

// Name implements [Operation].
func (*OfferTrade) Name() string { return "offerTrade" }

func (o *OfferTrade) check() error {
	switch {
	case o.Give.size()+o.Want.size() == 0:
		return fault.Invalid("the offer gives and wants nothing")
	case len(o.Give.Prototypes) > 0:
		return fault.Invalid("what is given must be named by item, so that the other player can see it")
	case o.ExpiresIn != nil && (*o.ExpiresIn < 1 || *o.ExpiresIn > int(MaxOfferLifetime.Seconds())):
		return fault.Invalid("expiresIn must be from 1 to %.0f seconds", MaxOfferLifetime.Seconds())
	case len(o.Message) > MaxReasonBytes:
		return fault.Limit("the message is %d bytes long; the limit is %d", len(o.Message), MaxReasonBytes)
	}
	return cmp.Or(CheckID("toPlayerId", o.ToPlayerID), CheckID("toContainer", o.ToContainer), o.Give.check(), o.Want.check())
}

func (o *OfferTrade) to() Ref { return Ref{o.ToPlayerID, o.ToContainer} }

func (o *OfferTrade) reaches(*Request, Ref) []Ref { return []Ref{o.to()} }

func (o *OfferTrade) need(n *needer) {
	n.portions(o.Give.Items)
	n.in(o.to()).portions(o.Want.Items)
}

// Offering lists the inventories whose count of open offers the request must know.
func (r *Request) Offering() (refs []Ref) {
	for own := range Each[*OfferTrade](r) {
		refs = append(refs, own)
	}
	return refs
}

func (o *OfferTrade) apply(d *draft) (err error) {
	own := d.change.Ref
	switch {
	case o.ToPlayerID == own.Player:
		return fault.Invalid("a player cannot trade with themselves")
	case o.ToContainer == prototypes.Mailbox || own.Container == prototypes.Mailbox:
		return fault.Invalid("a mailbox cannot trade")
	case d.openOffers() >= MaxOpenOffers:
		return fault.Limit("an inventory has at most %d open offers", MaxOpenOffers)
	}
	other, err := d.peek(o.to())
	if err != nil {
		return err
	}
	origin := own.Origin()
	trade := &Trade{
		ID:   fmt.Sprintf("%s-t%d-%d", origin[:], d.Version+1, len(d.change.TradeIDs)),
		From: own, To: o.to(), Message: o.Message, Status: TradeOpen, CreatedAt: d.now, ExpiresAt: d.now.Add(DefaultOfferLifetime),
	}
	if o.ExpiresIn != nil {
		trade.ExpiresAt = d.now.Add(time.Duration(*o.ExpiresIn) * time.Second)
	}
	if trade.Give, err = d.describe(o.Give); err != nil {
		return err
	}
	for _, amount := range o.Give.Currencies {
		if d.Balances[amount.Currency] < amount.Amount {
			return d.errFunds(amount.Currency, amount.Amount)
		}
	}
	if trade.Want, err = other.describe(o.Want); err != nil {
		return err
	}
	d.about(o.ToPlayerID)
	d.noteTrade(trade)
	return nil
}

// openOffers counts the inventory's offers as the request has left them so far.
func (d *draft) openOffers() int {
	count := d.request.OpenOffers[d.change.Ref]
	for _, trade := range d.trades {
		switch {
		case trade.From != d.change.Ref:
		case trade.Status == TradeOpen:
			count++
		default:
			count--
		}
	}
	return count
}

// describe records goods as they are now, if they can be traded. It does not look at balances.
func (d *draft) describe(goods Goods) (TradeSide, error) {
	side, bytes := TradeSide{Kinds: goods.Prototypes, Currencies: goods.Currencies}, 0
	for _, portion := range goods.Items {
		offered, err := d.describeItem(portion)
		if err != nil {
			return side, err
		}
		bytes += offered.Bytes()
		switch {
		case bytes <= MaxChangeBytes/2:
		case d.private():
			// A refusal would show that a stranger's items are large. This is recorded as an item that is not there.
			offered = Item{ID: offered.ID, Quantity: offered.Quantity}
		default:
			return side, errChangeTooLarge(MaxChangeBytes / 2)
		}
		side.Items = append(side.Items, offered)
	}
	for _, kind := range goods.Prototypes {
		if prototype := d.request.Actor.Find(d.catalog, kind.PrototypeID); prototype == nil {
			return side, ErrNoPrototype(kind.PrototypeID)
		} else if !prototype.Tradable {
			return side, errBound(kind.PrototypeID)
		}
	}
	for _, amount := range goods.Currencies {
		if err := checkTradable(d.catalog, amount.Currency); err != nil {
			return side, err
		}
	}
	return side, nil
}

// describeItem refuses nothing that a player asks of another: ids can be guessed, so refusals would
// spell out a stranger's inventory. Acceptance checks it all.
func (d *draft) describeItem(portion Portion) (Item, error) {
	item, err := d.item(portion.ItemID)
	held := cmp.Or(item, &Item{ID: portion.ItemID, Quantity: 1})
	offered := *held
	offered.Quantity = *cmp.Or(portion.Quantity, &held.Quantity)
	switch {
	case d.private():
		return offered, nil
	case err != nil:
		return Item{}, err
	case !d.catalog.Resolve(item.PrototypeID).Tradable:
		return Item{}, errBound(item.ID)
	case offered.Quantity > item.Quantity:
		return Item{}, d.errQuantity(item.ID, offered.Quantity, item.Quantity)
	}
	return offered, nil
}

func (d *draft) noteTrade(trade *Trade) {
	d.trades, d.change.TradeIDs = append(d.trades, trade), append(d.change.TradeIDs, trade.ID)
}
