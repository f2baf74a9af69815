package resolvers

import (
	"context"
	"slices"

	"satchel/store"
)

// partsNeeded says which stored lists a field needs, by its type and name. Other fields need none.
var partsNeeded = map[[2]string]store.Parts{
	{"Change", "operations"}: store.Operations,
	{"Change", "items"}:      store.TouchedItems,
	{"Change", "balances"}:   store.Balances,
	{"Change", "expired"}:    store.ExpiredItems,
	// Which links a player sees depends on the operations.
	{"Change", "linked"}: store.Links | store.Operations,

	{"TradeSide", "items"}:      store.GivenItems | store.WantedItems,
	{"TradeSide", "prototypes"}: store.Amounts,
	{"TradeSide", "currencies"}: store.Amounts,

	{"ItemState", "ownAttributes"}:    store.Attributes,
	{"ItemSnapshot", "ownAttributes"}: store.Attributes,
}

// partsRuledOut are those that nothing below a field needs, whatever partsNeeded says.
var partsRuledOut = map[[2]string]store.Parts{
	{"Trade", "give"}: store.WantedItems,
	{"Trade", "want"}: store.GivenItems,
}

// typesWithParts are those below which a field of partsNeeded can be.
var typesWithParts = []string{
	"ChangeConnection", "Change", "ItemChange", "ItemState", "ItemSnapshot",
	"TradeConnection", "Trade", "TradeSide", "TradeItem",
}

// unselectedParts returns what the field being resolved can do without, of its changes or trades.
func unselectedParts(ctx context.Context) (store.Parts, error) {
	parts, err := compiled(current(ctx), 'l', selectedParts)
	return store.AllBut(parts), err
}

func selectedParts(field selected) (parts store.Parts, err error) {
	if field.name() == typenameField || !slices.Contains(typesWithParts, field.typeName()) {
		return 0, nil
	}
	children, err := field.children()
	if err != nil {
		return 0, err
	}
	for _, child := range children {
		below, err := selectedParts(child)
		if err != nil {
			return 0, err
		}
		name := [2]string{field.typeName(), child.name()}
		parts |= partsNeeded[name] | below&^partsRuledOut[name]
	}
	return parts, nil
}
