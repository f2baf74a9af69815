package economy_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"satchel/internal/apitest"
	"satchel/internal/fault"
	"satchel/inventory"
	"satchel/prototypes"
)

func TestTheLargestContainerCanBeFilledAndUsed(t *testing.T) {
	t.Parallel()
	pebble := strings.Repeat("p", 64)
	g := newPlayers(t, apitest.Start(t, apitest.Config{Timeout: time.Minute, Catalog: apitest.Files{
		"items.csv":    "id,maxStack\n" + pebble + ",1\n",
		"catalog.yaml": "containers: [{id: bag, capacity: 100000}, {id: bank, capacity: 1}]",
	}}))
	change := func(name, arguments string) *apitest.Response {
		return g.send(fmt.Sprintf(`mutation { r: %s(playerId: "ann", %s) { itemCount } }`, name, arguments))
	}
	// These are about as many as one change can touch.
	const most = 19_000
	grant := func(quantity int) *apitest.Response {
		return change("grantItem", fmt.Sprintf(`input: {prototypeId: %q, quantity: %d}`, pebble, quantity))
	}
	grant(prototypes.MaxCapacity - 5*most).OK()
	for range 5 {
		grant(most).OK()
	}
	grant(1).Refused(fault.InventoryFull, "0 of 100000 are free")
	change("removeItem", fmt.Sprintf(`input: {prototypeId: %q, quantity: 1}`, pebble)).Is(`{"r": {"itemCount": 99999}}`)
	change("moveItem", `input: {itemId: #2, toContainer: "bank"}`).Is(`{"r": {"itemCount": 99998}}`)
	change("removeItems", fmt.Sprintf(`input: {where: {}, all: true, limit: %d}`, most)).
		Is(`{"r": {"itemCount": 80998}}`)
	change("restore", `version: 6`).Is(`{"r": {"itemCount": 100000}}`)
	g.is(`{ inventory(playerId: "ann") { asOf(version: 1) { itemCount } history(first: 1) { nodes { version } } } }`,
		`{"inventory": {"asOf": {"itemCount": 5000}, "history": {"nodes": [{"version": 10}]}}}`)
}

func TestAFullInventoryThatExpiresStaysWithinOneDocument(t *testing.T) {
	t.Parallel()
	catalog := catalogWith().Load(t)
	bag := inventory.Ref{Player: "ann", Container: "bag"}
	bulky := map[string]any{"text": strings.Repeat("x", 32_000)}
	full := &inventory.State{ExtraCapacity: 1000, NextExpiry: time.Unix(1, 0)}
	for full.Bytes < inventory.MaxInventoryBytes-33_000 {
		full.LastSeq++
		item := &inventory.Item{Seq: full.LastSeq, Quantity: 1, Attributes: bulky, ExpiresAt: full.NextExpiry}
		full.Items = append(full.Items, item)
		full.Count++
		full.Bytes += item.Bytes()
	}
	// The expired items stay in the document as history, beside the new items and their history.
	for quantity, want := range map[int64]fault.Code{40: "", 90: fault.LimitExceeded} {
		grant := &inventory.GrantItem{PrototypeID: "sword", Quantity: quantity, Attributes: bulky}
		parts := []inventory.Part{{Ref: bag, Operations: []inventory.Operation{grant}}}
		_, err := inventory.States{bag: full}.Apply(&inventory.Request{Catalog: catalog, Parts: parts}, time.Now())
		equal(t, fmt.Sprint("a grant of ", quantity), fault.CodeOf(err), want)
	}
}

func TestRequestsAtTheirLimitsAreAccepted(t *testing.T) {
	t.Parallel()
	g := newPlayers(t, apitest.Start(t, apitest.Config{Timeout: time.Minute, Catalog: apitest.Files{
		"items.csv": items, "catalog.yaml": "containers: [{id: bag, capacity: 2000}]",
	}}))
	list := func(count int, format string) string {
		var text strings.Builder
		for i := range count {
			fmt.Fprintf(&text, format+" ", i+1)
		}
		return text.String()
	}
	g.must("ann", "apply", "["+strings.Repeat(`{grantItem: {prototypeId: "sword"}}`, inventory.MaxOperations)+"]",
		fmt.Sprintf("idempotencyKey: %q", strings.Repeat("k", inventory.MaxKeyBytes)),
		fmt.Sprintf("reason: %q", strings.Repeat("r", inventory.MaxReasonBytes)))
	g.must("ann", "transfer", `{toPlayerId: "bob", items: [`+list(inventory.MaxGoods, `{itemId: #%d}`)+`]}`)
	g.must("ann", "removeItems", fmt.Sprintf(
		`{where: {attributes: [%s], prototype: {ids: [%s], tags: [%s], search: %q}}}`,
		list(inventory.MaxConditions, `{key: "a%d"}`), list(inventory.MaxFilterIDs, `"p%d"`),
		list(inventory.MaxConditions, `"t%d"`), strings.Repeat("s", inventory.MaxSearchBytes)))
	g.do("mutation {" + list(inventory.MaxInventories, `p%[1]d: createPlayer(id: "p%[1]d") { id }`) + "}")
	grants := list(inventory.MaxInventories, `{playerId: "p%d", operations: {grantItem: {prototypeId: "sword"}}}`)
	g.do(`mutation { applyMany(inventories: [` + grants + `]) { version }
		revertChange(playerId: "p1", version: 1) { version } }`)
}
