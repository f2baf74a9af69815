package inventory

import (
	"slices"
	"strings"

	"satchel/internal/fault"
)

// TradeReply is what accepting, declining and cancelling share.
type TradeReply struct {
	TradeID string `json:"tradeId"`
}

func (t *TradeReply) check() error { return CheckID("tradeId", t.TradeID) }

func (t *TradeReply) tradeID() string { return t.TradeID }

func (*TradeReply) need(*needer) {}

// TradeIDs lists the trades that must be in Trades, if they exist, before Refs is called and
// again, freshly read, before each attempt to apply the request.
func (r *Request) TradeIDs() (ids []string) {
	for _, reply := range Each[interface{ tradeID() string }](r) {
		ids = append(ids, reply.tradeID())
	}
	return ids
}

// close ends an open trade in which the inventory is the party that party picks.
func (t *TradeReply) close(d *draft, status TradeStatus, party func(*Trade) Ref) (*Trade, error) {
	trade := d.request.Trades[t.TradeID]
	switch own := d.change.Ref; {
	case trade == nil || party(trade).Player != own.Player:
		return nil, fault.New(fault.TradeNotFound, "there is no trade %q that player %q can answer in this way", t.TradeID, own.Player)
	case party(trade) != own:
		return nil, fault.Invalid("the trade is with the container %q", party(trade).Container)
	case trade.StatusAt(d.now) != TradeOpen:
		return nil, fault.New(fault.TradeClosed, "the trade is %s", strings.ToLower(string(trade.StatusAt(d.now))))
	case slices.ContainsFunc(d.trades, func(other *Trade) bool { return other.ID == trade.ID }):
		return nil, fault.New(fault.TradeClosed, "the trade is answered twice in this request")
	}
	closed := *trade
	closed.Status, closed.ClosedAt = status, d.now
	d.noteTrade(&closed)
	return trade, nil
}

func offerer(trade *Trade) Ref   { return trade.From }
func recipient(trade *Trade) Ref { return trade.To }

// CancelTrade withdraws an offer.
type CancelTrade struct{ TradeReply }

// Name implements [Operation].
func (*CancelTrade) Name() string { return "cancelTrade" }

func (c *CancelTrade) apply(d *draft) error {
	_, err := c.close(d, TradeCancelled, offerer)
	return err
}

// DeclineTrade turns an offer down.
type DeclineTrade struct{ TradeReply }

// Name implements [Operation].
func (*DeclineTrade) Name() string { return "declineTrade" }

func (t *DeclineTrade) apply(d *draft) error {
	_, err := t.close(d, TradeDeclined, recipient)
	return err
}

// AcceptTrade swaps both sides at once. It fails if an item in the trade has changed since the offer.
type AcceptTrade struct{ TradeReply }

// The two sides of an accepted trade, as the history names them. The other player is the subject of each.
const (
	accepting = "acceptTrade"
	trading   = "trade"
)

// Name implements [Operation].
func (*AcceptTrade) Name() string { return accepting }

func (a *AcceptTrade) reaches(request *Request, own Ref) []Ref {
	if trade := request.Trades[a.TradeID]; trade != nil && trade.To == own {
		return []Ref{trade.From}
	}
	return nil
}

func (a *AcceptTrade) need(n *needer) {
	for _, from := range a.reaches(n.request, n.ref) {
		trade := n.request.Trades[a.TradeID]
		n.in(from).side(trade.Give)
		n.side(trade.Want)
	}
}

func (n *needer) side(side TradeSide) {
	for _, item := range side.Items {
		n.item(item.ID)
	}
	for _, kind := range side.Kinds {
		n.stock(kind.PrototypeID, kind.Quantity)
	}
}

func (a *AcceptTrade) apply(d *draft) error {
	trade, err := a.close(d, TradeAccepted, recipient)
	if err != nil {
		return err
	}
	other, err := d.open(trade.From)
	if err != nil {
		return err
	}
	d.about(trade.From.Player)
	other.join(trading + " " + trade.To.Player)
	other.change.TradeIDs = append(other.change.TradeIDs, trade.ID)
	// Both sides leave before either arrives, so that what leaves makes room.
	given, err := other.packSide(trade.Give, trade.To)
	if err != nil {
		return err
	}
	wanted, err := d.packSide(trade.Want, trade.From)
	if err != nil {
		return err
	}
	if err := d.unpack(given, ""); err != nil {
		return err
	}
	return other.unpack(wanted, "")
}

func (d *draft) packSide(side TradeSide, to Ref) (parcel, error) {
	var portions []Portion
	for _, offered := range side.Items {
		item := d.find(offered.ID)
		if item == nil || item.Quantity < offered.Quantity || item.PrototypeID != offered.PrototypeID || !item.stacksWith(&offered) {
			return parcel{}, fault.New(fault.ConditionFailed, "the item %q has changed or gone since the offer", offered.ID)
		}
		portions = append(portions, Portion{item.ID, &offered.Quantity})
	}
	packed, err := d.pack(portions, side.Currencies, to)
	for _, kind := range side.Kinds {
		if err != nil {
			break
		}
		if portions, err = d.portionsOf(kind); err == nil {
			var more parcel
			more, err = d.pack(portions, nil, to)
			packed.items = append(packed.items, more.items...)
		}
	}
	return packed, err
}

func (d *draft) portionsOf(kind Kind) ([]Portion, error) {
	prototype := d.catalog.Resolve(kind.PrototypeID)
	shares, err := d.choose(spendable(d.stacksOf(prototype)), kind.Quantity, d.request.Actor.nameOf(prototype))
	portions := make([]Portion, len(shares))
	for i, taken := range shares {
		portions[i] = Portion{taken.stack.ID, &taken.quantity}
	}
	return portions, err
}
