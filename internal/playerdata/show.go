package playerdata

import (
	"time"

	"satchel/internal/attr"
	"satchel/inventory"
)

type object = map[string]any

func each[T, Shown any](list []T, show func(T) Shown) []Shown {
	shown := make([]Shown, len(list))
	for i, element := range list {
		shown[i] = show(element)
	}
	return shown
}

type item struct {
	ID          string    `json:"id"`
	PrototypeID string    `json:"prototypeId"`
	Quantity    int64     `json:"quantity"`
	Attributes  attr.Map  `json:"attributes,omitempty"`
	ExpiresAt   time.Time `json:"expiresAt,omitzero"`
	Slot        string    `json:"slot,omitzero"`
	Sender      string    `json:"sender,omitzero"`
}

func showItem(i *inventory.Item) *item {
	if i == nil {
		return nil
	}
	return &item{i.ID, i.PrototypeID, i.Quantity, i.Attributes, i.ExpiresAt.UTC(), i.Slot, i.Sender}
}

func showCounter(c inventory.Counter) object { return object{"period": c.Period, "count": c.Count} }

type change struct {
	Version        int64     `json:"version"`
	At             time.Time `json:"at"`
	Actor          string    `json:"actor"`
	ActorRole      string    `json:"actorRole"`
	Reason         string    `json:"reason,omitzero"`
	IdempotencyKey string    `json:"idempotencyKey,omitzero"`
	Operations     []string  `json:"operations"`
	Items          []object  `json:"items,omitempty"`
	Expired        []*item   `json:"expired,omitempty"`
	Balances       []object  `json:"balances,omitempty"`
	Counters       []object  `json:"counters,omitempty"`
	CapacityAdded  int       `json:"capacityAdded,omitzero"`
	Linked         []object  `json:"linked,omitempty"`
	TradeIDs       []string  `json:"tradeIds,omitempty"`
}

func showChange(c *inventory.Change) change {
	return change{
		Version: c.Version, At: c.At, Actor: c.Actor.ID, ActorRole: c.Actor.Role, Reason: c.Reason, IdempotencyKey: c.Key.Text(),
		Operations: c.Operations, Expired: each(c.Expired, showItem), CapacityAdded: c.CapacityAdded, TradeIDs: c.TradeIDs,
		Items: each(c.Items, func(i inventory.ItemChange) object {
			return object{"before": showItem(i.Before), "after": showItem(i.After)}
		}),
		Balances: each(c.Balances, func(b inventory.BalanceChange) object {
			return object{"currency": b.Currency, "before": b.Before, "after": b.After}
		}),
		Counters: each(c.Counters, func(k inventory.CounterChange) object {
			return object{"name": k.Name, "before": showCounter(k.Before), "after": showCounter(k.After)}
		}),
		Linked: each(c.Links, func(l inventory.Link) object {
			return object{"player": l.Player, "container": l.Container, "version": l.Version}
		}),
	}
}

type trade struct {
	ID        string                `json:"id"`
	Status    inventory.TradeStatus `json:"status"`
	From      inventory.Ref         `json:"from"`
	To        inventory.Ref         `json:"to"`
	Give      object                `json:"give"`
	Want      object                `json:"want"`
	Message   string                `json:"message,omitzero"`
	CreatedAt time.Time             `json:"createdAt"`
	ExpiresAt time.Time             `json:"expiresAt"`
	ClosedAt  time.Time             `json:"closedAt,omitzero"`
}

func showTrade(t *inventory.Trade) trade {
	return trade{t.ID, t.StatusAt(time.Now()), t.From, t.To, showSide(t.Give), showSide(t.Want), t.Message, t.CreatedAt, t.ExpiresAt, t.ClosedAt}
}

func showSide(side inventory.TradeSide) object {
	items := each(side.Items, func(i inventory.Item) *item { return showItem(&i) })
	return object{"items": items, "prototypes": side.Kinds, "currencies": side.Currencies}
}
