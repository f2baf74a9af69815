package visibility_test

import (
	"encoding/base64"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"satchel/internal/apitest"
	"satchel/internal/auth"
	"satchel/internal/fault"
)

func TestOddsAddUpWithAHiddenPrototypeMasked(t *testing.T) {
	w := newWorld(t)
	const masked = `{"id": "", "name": "???", "hidden": true}`
	w.ann.Do(`{
		chest: bundle(prototypeId: "chest") { table { odds { prototype { ...p } chance attributes } } }
		safe: bundle(prototypeId: "safe") { key { ...p } }
		inventory(playerId: "ann") {
			recipes(offset: 1) { refusal recipe { consumes { items { prototype { ...p } } } } }
		}
	} fragment p on Prototype { id name hidden }`, nil).Is(fmt.Sprintf(`{
		"chest": {"table": {"odds": [
			{"prototype": %[2]s, "chance": 0.75, "attributes": {}},
			{"prototype": %[1]s, "chance": 0.25, "attributes": {}}]}},
		"safe": {"key": %[1]s},
		"inventory": {"recipes": [{"refusal": "1 of \"???\" are needed, and the inventory holds 0",
			"recipe": {"consumes": {"items": [{"prototype": %[1]s}, {"prototype": %[2]s}]}}}]}
	}`, masked, `{"id": "ore", "name": "Ore", "hidden": false}`))
}

func TestAPlayerSeesAHiddenPrototypeThatTheyHoldHeldOrAreOffered(t *testing.T) {
	w := newWorld(t)
	w.ann.Do(fmt.Sprintf(`{ inventory(playerId: "ann") { item(id: %q) { prototype { name } } } }`, relic), nil).
		Is(`{"inventory": {"item": {"prototype": {"name": "Relic"}}}}`)
	const touched = `items { prototype { name } }`
	w.mutate(w.ann, touched, `removeItem(playerId: "ann", input: {prototypeId: "relic", quantity: 1})`).
		Is(`{"r": {"items": [{"prototype": {"name": "Relic"}}]}}`)
	w.ann.Do(`{ inventory(playerId: "ann") { history(first: 1) { nodes { `+touched+` } } } }`, nil).
		Is(`{"inventory": {"history": {"nodes": [{"items": [{"prototype": {"name": "Relic"}}]}]}}}`)
	offered := w.ann.Do(`{ player(id: "ann") {
		trades { nodes { give { items { offered { prototype { name } } } } } } } }`, nil)
	if !strings.Contains(fmt.Sprint(offered.OK().Data), "Idol") {
		t.Errorf("the offer does not show its item: %v", offered.Data)
	}
}

func TestTheOnlyWayToSeeHiddenContentsIsToKeepThem(t *testing.T) {
	w := newWorld(t)
	const touched = `items { prototype { id } }`
	const open = `apply(playerId: "ann", operations: [{openItem: {itemId: %q}} %s], options: {%s})`
	const receipt = `{"r": {"items": [{"prototype": {"id": "parcel"}}, {"prototype": {"id": "ore"}},
		{"prototype": {"id": %q}}]}}`
	w.mutate(w.ann, touched, open, parcel, "", "dryRun: true").Is(fmt.Sprintf(receipt, ""))
	w.mutate(w.ann, touched, open, parcel, `{removeItem: {prototypeId: "moonblade", quantity: 1}}`, "dryRun: true").
		Refused(fault.PrototypeNotFound, "no prototype")

	// With a second parcel in its stack, opening one frees no slot.
	w.mutate(w.server, "version", `grantItem(playerId: "ann", input: {prototypeId: "parcel"})`).OK()
	w.mutate(w.server, "version", `grantItem(playerId: "ann", input: {prototypeId: "sword", quantity: 13})`).OK()
	for _, options := range []string{"dryRun: true", ""} {
		w.mutate(w.ann, touched, open, parcel, "", options).Refused(fault.InventoryFull, `"???" needs 1 more slots`)
	}
	w.mutate(w.server, "version", `adjustCapacity(playerId: "ann", input: {slots: 1})`).OK()
	w.mutate(w.ann, touched, open, parcel, "", "").Is(fmt.Sprintf(receipt, "moonblade"))
}

func TestHistoryShowsRolesAndOnlyThePlayersOwnDealings(t *testing.T) {
	w := newWorld(t)
	// Staff settle a trade, and change a stranger in the same request.
	w.mutate(w.server, "version", `applyMany(inventories: [{playerId: "ann", operations: [{acceptTrade: {tradeId: %q}}]}
		{playerId: "stranger", operations: [%s]}])`, w.toAnn, grants("ore")).OK()
	const links = `linked { playerId container version }`
	const toBobsMailbox = `"linked": [{"playerId": "bob", "container": "mailbox", "version": 0}]`
	w.mutate(w.ann, links, `transfer(playerId: "ann", input: {toPlayerId: "bob", %s})`, oneGold).
		Is(`{"r": {` + toBobsMailbox + `}}`)
	w.ann.Do(`{ player(id: "ann") {
		inventory { first: changes(afterVersion: 0, first: 3) { ...c } history(first: 2) { nodes { ...c } } }
		mailbox { history { nodes { ...c } } }
	} } fragment c on Change { actor `+links+` }`, nil).Is(`{"player": {
		"inventory": {
			"first": [{"actor": "server", "linked": [{"playerId": "ann", "container": "bank", "version": 1}]},
				{"actor": "support", "linked": []}, {"actor": "server", "linked": []}],
			"history": {"nodes": [{"actor": "ann", ` + toBobsMailbox + `},
				{"actor": "server", "linked": [{"playerId": "bob", "container": "bag", "version": 0}]}]}},
		"mailbox": {"history": {"nodes": [
			{"actor": "bob", "linked": [{"playerId": "bob", "container": "bag", "version": 0}]}]}}}}`)
}

func TestAnItemThatWasAskedForAndIsNotThereShowsAsNothing(t *testing.T) {
	w := newWorld(t)
	asked := w.offer(w.ann, "ann", "bob", fmt.Sprintf(`want: {items: [{itemId: %q}]}`, bobsUnmade))
	w.mutate(w.bob, `trades { want { items { itemId offered { quantity } } } }`,
		`declineTrade(playerId: "bob", input: {tradeId: %q})`, asked).
		Is(fmt.Sprintf(`{"r": {"trades": [{"want": {"items": [{"itemId": %q, "offered": null}]}}]}}`, bobsUnmade))
}

func TestCursorsSayNothingOfHiddenRows(t *testing.T) {
	w := newWorld(t)
	cursors := func() any {
		return w.ann.Do(`{
			prototypes(first: 3) { totalCount pageInfo { startCursor endCursor } }
			inventory(playerId: "ann") { items(first: 2, orderBy: {field: CATALOG}) { edges { cursor } } }
		}`, nil).OK().Data
	}
	after := func(id string) any {
		forged := "t_" + base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, `{"i": %q, "k": {"n": 4}}`, id))
		return w.ann.Do(fmt.Sprintf(`{ prototypes(after: %q) { nodes { id } } }`, forged), nil).OK().Data
	}
	if hidden, unknown := after("moonblade"), after("sunblade"); !reflect.DeepEqual(hidden, unknown) {
		t.Errorf("a cursor with a hidden id gives %v, and one with an unknown id %v", hidden, unknown)
	}
	with := cursors()
	w.SetCatalog(apitest.Files{"items.csv": regexp.MustCompile(`moonblade.*\n`).ReplaceAllString(items, "")})
	if without := cursors(); !reflect.DeepEqual(with, without) {
		t.Errorf("with a hidden row: %v\nwithout it: %v", with, without)
	}
}

// A check of a receipt's selection is cached, and it must refuse a player before the change is made.
func TestAPlayerDoesNotInheritACheckThatStaffPassed(t *testing.T) {
	w := newWorld(t)
	const split = `splitStack(playerId: "ann", input: {itemId: %q, quantity: 1})`
	before := w.mutate(w.server, `version inventory { canCraft(recipeId: "enchant") }`, split, ore).Int("r.version")
	w.mutate(w.ann, `version inventory { canCraft(recipeId: "enchant") }`, split, ore).
		Refused(fault.InvalidInput, "no recipe")
	w.ann.Do(`{ inventory(playerId: "ann") { version } }`, nil).
		Is(fmt.Sprintf(`{"inventory": {"version": %d}}`, before))
}

func TestAFormerContainerIsRefusedToAPlayerBeforeTheChange(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t, apitest.Config{})
	for _, containers := range []string{"{id: bag, capacity: 1}, {id: bank, capacity: 1}", "{id: bag, capacity: 1}"} {
		server.Admin().Do(`mutation($settings: String!, $items: String!) { publishCatalog(files: [
			{name: "catalog.yaml", base64: $settings}, {name: "items.csv", base64: $items}]) { revision } }`,
			apitest.Vars{
				"settings": base64.StdEncoding.EncodeToString([]byte("containers: [" + containers + "]")),
				"items":    base64.StdEncoding.EncodeToString([]byte("id,name\nsword,Sword\n")),
			}).OK()
	}
	const create = `mutation { createPlayer(id: "ann") { inventory(container: "bank") { version } } }`
	server.Admin().Do(create, nil).OK()
	server.As(auth.Player, "ann").Do(create, nil).Refused(fault.InvalidInput, "no container")
}

func TestEveryOtherRoleSeesEverything(t *testing.T) {
	w := newWorld(t)
	for _, role := range []auth.Role{auth.Reader, auth.Designer, auth.Support, auth.Server, auth.Admin} {
		w.As(role, "someone").Do(`{ bundle(prototypeId: "safe") { key { id } } }`, nil).
			Is(`{"bundle": {"key": {"id": "moonblade"}}}`)
	}
}

// Both callers send one text, so that they meet in every cache of documents, plans and written prototypes.
func TestAPlayerIsNotServedWhatWasKeptFromStaff(t *testing.T) {
	w := newWorld(t)
	staff, player := w.newWalk(w.support, nil), w.newWalk(w.ann, leakFinder(t))
	staff.heard = func(operation, _ string) { player.heard(operation, player.answerTo(operation)) }
	for _, field := range staff.Fields("Query") {
		staff.send("query", staff.Calls(field)[0]+staff.everything("query", field))
	}
}

func TestARefusalOfWhatArrivesLastNamesTheOperationThatOpenedIt(t *testing.T) {
	w := newWorld(t)
	// With a second one in each stack, opening frees no slot, and the swords fill the rest.
	w.mutate(w.server, "version", `apply(playerId: "ann", operations: [%s
		{grantItem: {prototypeId: "sword", quantity: 13}}])`, grants("parcel", "chest")).OK()
	for _, bundle := range []string{parcel, chest} {
		refusal := w.mutate(w.ann, "version", `apply(playerId: "ann", operations: [{require: {itemId: %q}}
			{openItem: {itemId: %[1]q}} {require: {itemId: %[1]q}}])`, bundle).Refused(fault.InventoryFull, "more slots")
		if index := refusal.Errors[0].Extensions.OperationIndex; index == nil || *index != 1 {
			t.Errorf("the refusal to open %s does not have the operationIndex 1: %+v", bundle, refusal.Errors)
		}
	}
}

func TestAnOfferSaysNothingOfTheSizeOfWhatItAsksFor(t *testing.T) {
	w := newWorld(t)
	const swords = 60
	w.mutate(w.server, "version", `adjustCapacity(playerId: "bob", input: {slots: %d})`, swords).OK()
	granted := w.mutate(w.server, "items { itemId }", `grantItem(playerId: "bob", input: {prototypeId: "sword", quantity: %d,
		attributes: {lore: %q}})`, swords, strings.Repeat("x", 30_000))
	var wanted string
	for n := range swords {
		wanted += fmt.Sprintf("{itemId: %q}", granted.Text(fmt.Sprintf("r.items.%d.itemId", n)))
	}
	asked := w.offer(w.ann, "ann", "bob", "want: {items: ["+wanted+"]}")
	w.mutate(w.bob, "version", `acceptTrade(playerId: "bob", input: {tradeId: %q})`, asked).Refused(fault.ConditionFailed, "changed or gone")
	w.mutate(w.server, "version", `offerTrade(playerId: "ann", input: {toPlayerId: "bob", want: {items: [%s]}})`, wanted).
		Refused(fault.LimitExceeded, "bytes")
}
