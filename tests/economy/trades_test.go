package economy_test

import (
	"strings"
	"testing"
	"time"

	"satchel/internal/fault"
)

func TestATradeFailsIfWhatWasOfferedHasChanged(t *testing.T) {
	server := start(t)
	for operation, code := range map[string]string{
		`updateItem {itemId: #7, increment: {wear: 1}}`:                     "CONDITION_FAILED",
		`updateItem {itemId: #7, expiresAt: "2100-01-01T00:00:00Z"}`:        "CONDITION_FAILED",
		`replacePrototype {fromPrototypeId: "axe", toPrototypeId: "sword"}`: "CONDITION_FAILED",
		`moveItem {itemId: #7, toContainer: "bank"}`:                        "CONDITION_FAILED",
		`cancelTrade {tradeId: "toBob"}`:                                    "TRADE_CLOSED",
	} {
		g := newGame(t, server)
		name, input, _ := strings.Cut(operation, " ")
		g.must("ann", name, input)
		g.refuses(code, mutation("bob", "acceptTrade", `{tradeId: "toBob"}`))
	}
}

func TestATradeWithAFullBagMovesNothingUnlessWhatLeavesMakesRoom(t *testing.T) {
	g := newGame(t, start(t))
	g.must("bob", "grantItem", `{prototypeId: "sword", quantity: 8}`)
	g.must("ann", "grantItem", `{prototypeId: "sword", quantity: 3}`)
	g.refuses("INVENTORY_FULL", mutation("bob", "acceptTrade", `{tradeId: "toBob"}`))
	g.must("ann", "cancelTrade", `{tradeId: "toBob"}`)
	g.changed("")
	swap := g.offer("ann", `{toPlayerId: "bob", give: {items: [{itemId: #7}]}, want: {items: [{itemId: bob#1}]}}`)
	g.must("bob", "acceptTrade", `{tradeId: `+swap+`}`)
	g.changed("#7=, bob #7=axe*1[wear:3], bob bob#1=, bob#1=axe*1")
}

func TestATradeIsClosedOnce(t *testing.T) {
	g := newGame(t, start(t))
	gift := `{tradeId: ` + g.offer("ann", `{toPlayerId: "bob", give: {currencies: [{currency: "gold", amount: 10}]}}`) + `}`
	g.refuses("TRADE_CLOSED", mutation("bob", "apply", `[{acceptTrade: `+gift+`}, {acceptTrade: `+gift+`}]`))
	equal(t, "acceptances", g.atOnce(repeat(10, mutation("bob", "acceptTrade", gift))...), map[fault.Code]int{"": 1, fault.TradeClosed: 9})
	g.changed("bob gold=60, gold=90")
	equal(t, "answers", g.atOnce(mutation("ann", "cancelTrade", `{tradeId: "toBob"}`), mutation("bob", "declineTrade", `{tradeId: "toBob"}`)),
		map[fault.Code]int{"": 1, fault.TradeClosed: 1})
}

func TestTradesExpireAndAreListed(t *testing.T) {
	g := newGame(t, start(t))
	brief := g.offer("ann", `{toPlayerId: "bob", give: {items: [{itemId: #2}]}, expiresIn: 1, message: "brief"}`)
	until(time.Now().Add(time.Second))
	g.refuses("TRADE_CLOSED", mutation("bob", "acceptTrade", `{tradeId: `+brief+`}`))
	g.must("ann", "declineTrade", `{tradeId: "toAnn"}`)
	g.as(g.ann).is(`{ player(id: "ann") { expired: trades(status: EXPIRED) { nodes { message closedAt } } open: trades(status: OPEN) { nodes { status } }
		incoming: trades(direction: INCOMING) { nodes { status } } } }`,
		`{"player": {"expired": {"nodes": [{"message": "brief", "closedAt": null}]}, "open": {"nodes": [{"status": "OPEN"}]}, "incoming": {"nodes": [{"status": "DECLINED"}]}}}`)
	cursor := g.do(`{ player(id: "ann") { trades(first: 1) { pageInfo { endCursor } } } }`).Text("player.trades.pageInfo.endCursor")
	g.is(`{ player(id: "ann") { trades(after: "`+cursor+`") { nodes { status } pageInfo { hasNextPage } } } }`,
		`{"player": {"trades": {"nodes": [{"status": "DECLINED"}, {"status": "OPEN"}], "pageInfo": {"hasNextPage": false}}}}`)
}

func TestOpenOffersAreBounded(t *testing.T) {
	g := newGame(t, start(t))
	const offer = `{toPlayerId: "bob", give: {items: [{itemId: #2}]}}`
	g.must("ann", "apply", "["+strings.Repeat("{offerTrade: "+offer+"}", 48)+"]")
	equal(t, "offers", g.atOnce(repeat(6, mutation("ann", "offerTrade", offer))...), map[fault.Code]int{"": 1, fault.LimitExceeded: 5})
}

func TestAnOfferSeesEarlierOperationsOfItsRequest(t *testing.T) {
	g := newGame(t, start(t))
	offered := g.do(`mutation { applyMany(inventories: [{playerId: "bob", operations: [{updateItem: {itemId: bob#1, set: {wear: 1}}}]},
		{playerId: "ann", operations: [{offerTrade: {toPlayerId: "bob", want: {items: [{itemId: bob#1}]}}}]}]) { trades { id } } }`)
	g.must("bob", "acceptTrade", `{tradeId: "`+offered.Text("applyMany.1.trades.0.id")+`"}`)
	g.changed("bob bob#1=, bob#1=axe*1[wear:1]")
}

func TestOffersTellAPlayerLittleOfOthers(t *testing.T) {
	g := newGame(t, start(t))
	ann := g.as(g.ann)
	asking := func(goods string) string {
		return mutation("ann", "offerTrade", `{toPlayerId: "bob", want: {`+goods+`}}`)
	}
	ann.refuses("PROTOTYPE_NOT_FOUND", asking(`prototypes: [{prototypeId: "secret"}]`))
	for absentOrBound, refusal := range map[string]string{"bob#9": "CONDITION_FAILED", "bob#2": "NOT_TRADABLE"} {
		asked := ann.do(asking(`items: [{itemId: ` + absentOrBound + `}]`)).Text("receipt.trades.0.id")
		g.as(g.bob).refuses(refusal, mutation("bob", "acceptTrade", `{tradeId: "`+asked+`"}`))
	}
	tooMany := ann.do(asking(`items: [{itemId: bob#1, quantity: 2}]`)).Text("receipt.trades.0.id")
	ann.is(`{ player(id: "ann") { trades(status: OPEN, direction: OUTGOING, first: 1) { nodes { want { items { offered { quantity } } } } } } }`,
		`{"player": {"trades": {"nodes": [{"want": {"items": [{"offered": null}]}}]}}}`)
	g.refuses("CONDITION_FAILED", mutation("bob", "acceptTrade", `{tradeId: "`+tooMany+`"}`))

	g.must("bob", "grantItem", `{prototypeId: "sword", quantity: 8}`)
	equal(t, "the refusal", ann.refuses("INVENTORY_FULL", mutation("ann", "acceptTrade", `{tradeId: "toAnn"}`)).Errors[0].Message,
		`"potion" does not fit in the bag of player "`+g.bob+`"`)
}
