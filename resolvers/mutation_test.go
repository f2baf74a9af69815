package resolvers_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"satchel/internal/apitest"
	"satchel/internal/fault"
)

const aSword = `input: {prototypeId: "sword"}`

// firstItem names the first item made in ann's bag.
var firstItem = `itemId: "` + itemID("ann", 1) + `"`

func TestStacksCapacityAndContainers(t *testing.T) {
	t.Parallel()
	g := newGame(t)
	const changes = `itemCount items { before { quantity } after { quantity } }`
	g.change("grantItem", `input: {prototypeId: "potion", quantity: 7}`, "version").Is(`{"r": {"version": 1}}`)
	g.change("grantItem", `input: {prototypeId: "potion", quantity: 7}`, changes).Is(`{"r": {"itemCount": 2, "items": [
		{"before": {"quantity": 7}, "after": {"quantity": 10}}, {"before": null, "after": {"quantity": 4}}]}}`)
	g.change("removeItem", `input: {prototypeId: "potion", quantity: 11}`, changes).Is(`{"r": {"itemCount": 1, "items": [
		{"before": {"quantity": 10}, "after": null}, {"before": {"quantity": 4}, "after": {"quantity": 3}}]}}`)
	g.change("grantItem", `input: {prototypeId: "potion", attributes: {label: "blue"}}`, "itemCount").Is(`{"r": {"itemCount": 2}}`)

	g.change("grantItem", `container: "pouch", input: {prototypeId: "potion", quantity: 21}`, "version").Refused(fault.InventoryFull, "potion")
	g.change("grantItem", `container: "pouch", input: {prototypeId: "potion", quantity: 20}`, "version").Is(`{"r": {"version": 1}}`)
	g.Do(`{ player(id: "ann") { inventories { id quantityOf(prototypeId: "potion") } } }`, nil).
		Is(`{"player": {"inventories": [{"id": "3:ann:bag", "quantityOf": 4}, {"id": "3:ann:pouch", "quantityOf": 20}]}}`)

	g.SetCatalog(apitest.Files{"items.json": `[{"id": "sword", "maxStack": 1}]`, "catalog.yaml": "containers: [{id: bag, capacity: 1}]"})
	g.change("removeItem", `input: {prototypeId: "potion", quantity: 1}`, `inventory { capacity items { nodes { quantity prototype { missing } } } }`).
		Is(`{"r": {"inventory": {"capacity": 1, "items": {"nodes": [
		{"quantity": 2, "prototype": {"missing": true}}, {"quantity": 1, "prototype": {"missing": true}}]}}}}`)
}

func TestUpdateItem(t *testing.T) {
	t.Parallel()
	g := newGame(t)
	g.change("grantItem", aSword, "version").OK()
	for _, step := range [][2]string{
		{`increment: {health: -30}`, `{"health": 70}`},
		{`increment: {health: 500}, max: {health: 120}`, `{"health": 120}`},
		{`increment: {health: -500}, min: {health: 1}`, `{"health": 1}`},
		{`set: {health: "$items"}`, `{"health": "$items"}`},
		{`unset: ["health"]`, `{}`},
		{`set: $value`, `{"big": 9223372036854775807, "odd": 9007199254740993, "stats": {"ice": 0.1}}`},
		{`unset: ["big", "odd", "stats.ice"], increment: $path`, `{"stats": {"fire": 3}}`},
	} {
		declared := ""
		for _, name := range []string{"$value", "$path"} {
			if strings.Contains(step[0], name) {
				declared = "(" + name + ": JSON)"
			}
		}
		g.Do(fmt.Sprintf(`mutation%s { r: updateItem(playerId: "ann", input: {%s, %s}) {
			items { after { ownAttributes } } inventory { items { nodes { ownAttributes } } } } }`, declared, firstItem, step[0]), vars{
			"value": json.RawMessage(`{"big": 9223372036854775807, "odd": 9007199254740993, "stats.ice": 0.1}`), "path": object{"stats.fire": 2},
		}).Is(fmt.Sprintf(`{"r": {"items": [{"after": {"ownAttributes": %[1]s}}], "inventory": {"items": {"nodes": [{"ownAttributes": %[1]s}]}}}}`, step[1]))
	}
	g.change("apply", `operations: [{require: {`+firstItem+`, attributes: [{key: "stats.fire", eq: 3}, {key: "health", gte: 100, lte: 100}]}},
		{updateItem: {`+firstItem+`, increment: {health: -100}, removeAtZero: "health"}}]`, `itemCount items { prototype { name } after { quantity } }`).
		Is(`{"r": {"itemCount": 0, "items": [{"prototype": {"name": "Sword"}, "after": null}]}}`)
}

func TestWriteOptions(t *testing.T) {
	t.Parallel()
	g := newGame(t)
	grant := func(options string) *apitest.Response {
		return g.change("grantItem", aSword+", options: {"+options+"}", "version replayed inventory { itemCount }")
	}
	grant(`idempotencyKey: "k", dryRun: true`).Is(`{"r": {"version": 1, "replayed": false, "inventory": {"itemCount": 0}}}`)
	grant(`idempotencyKey: "k", ifVersion: 4`).Refused(fault.VersionConflict, "version 0")
	grant(`idempotencyKey: "k", ifVersion: 0, permanent: true, reason: "gift"`).Is(`{"r": {"version": 1, "replayed": false, "inventory": {"itemCount": 1}}}`)
	grant(``).OK()
	grant(`idempotencyKey: "k", ifVersion: 9`).Is(`{"r": {"version": 1, "replayed": true, "inventory": {"itemCount": 2}}}`)
	g.change("grantItem", `input: {prototypeId: "coin"}, options: {idempotencyKey: "k"}`, "version").Refused(fault.IdempotencyMismatch, `"k"`)
	grant(`permanent: true`).Refused(fault.InvalidInput, "idempotencyKey")
	grant(`reason: "`+strings.Repeat("x", 1025)+`"`).Refused(fault.LimitExceeded, "reason")
}

func TestBadChangesAreRefusedAndChangeNothing(t *testing.T) {
	t.Parallel()
	g := newGame(t)
	g.change("grantItem", aSword, "version").OK()
	grantWith := func(attributes any) object {
		return object{"grantItem": object{"prototypeId": "sword", "attributes": attributes}}
	}
	id := itemID("ann", 1)
	for _, row := range []struct {
		operation object
		code      fault.Code
		cause     string
	}{
		{object{}, fault.InvalidInput, "exactly one"},
		{object{"grantItem": object{"prototypeId": "sword"}, "require": object{"itemId": id}}, fault.InvalidInput, "exactly one"},
		{object{"grantItem": object{"prototypeId": "nothing"}}, fault.PrototypeNotFound, "nothing"},
		{object{"grantItem": object{"prototypeId": "sword", "quantity": 0}}, fault.InvalidInput, "quantity"},
		{object{"removeItem": object{"itemId": id, "quantity": -1}}, fault.InvalidInput, "quantity"},
		{object{"removeItem": object{"itemId": id, "quantity": 2}}, fault.InsufficientQuantity, "holds 1"},
		{object{"removeItem": object{"itemId": "other"}}, fault.ItemNotFound, "other"},
		{object{"removeItem": object{"itemId": strings.Repeat("x", 129)}}, fault.LimitExceeded, "itemId"},
		{object{"require": object{"itemId": id, "attributes": []object{{"key": "health", "eq": object{"$gt": 0}}}}}, fault.ConditionFailed, "health"},
		{object{"updateItem": object{"itemId": id, "increment": object{"stats": 1}}}, fault.InvalidInput, "not a number"},
		{grantWith(object{"$set": 1}), fault.InvalidInput, "$"},
		{grantWith(object{"a.b": 1}), fault.InvalidInput, "dot"},
		{grantWith(object{"a\x00": 1}), fault.InvalidInput, "NUL"},
		{grantWith(object{"a": strings.Repeat("x", 40_000)}), fault.LimitExceeded, "bytes"},
		{grantWith(json.RawMessage(strings.Repeat(`{"a":`, 20) + "1" + strings.Repeat("}", 20))), fault.LimitExceeded, "deep"},
	} {
		refusal := g.Do(`mutation($all: [Operation!]!) { apply(playerId: "ann", operations: $all) { version } }`,
			vars{"all": []object{grantWith(nil), row.operation}}).Refused(row.code, row.cause)
		if index := refusal.Errors[0].Extensions.OperationIndex; index == nil || *index != 1 {
			t.Errorf("%s: operationIndex = %s, want 1", row.cause, toJSON(index))
		}
	}
	for _, row := range []struct {
		arguments, selection string
		code                 fault.Code
		cause                string
	}{
		{`input: {prototypeId: "coin", quantity: 1.5}`, "version", fault.InvalidInput, "1.5 is not a whole number"},
		{`input: {prototypeId: "coin", quantity: 9007199254740992}`, "version", fault.InvalidInput, "whole number"},
		{`input: {prototypeId: "coin", attributes: [1]}`, "version", fault.InvalidInput, "[1] is not a JSON object"},
		{aSword + `, container: "attic"`, "version", fault.InvalidInput, "attic"},
		{aSword, "nonsense", fault.InvalidInput, "nonsense"},
		{aSword, `inventory { items(first: -1) { totalCount } }`, fault.InvalidInput, "negative"},
		{aSword, `inventory { items(offset: -1) { totalCount } }`, fault.InvalidInput, "negative"},
		{aSword, `inventory { items(first: 1, last: 1) { totalCount } }`, fault.InvalidInput, "not both"},
		{aSword, `inventory { items(last: 1001) { totalCount } }`, fault.LimitExceeded, "1000"},
		{aSword, `inventory { items(after: "x") { totalCount } }`, fault.InvalidInput, "cursor"},
		{aSword, `inventory { item(id: "") { id } }`, fault.InvalidInput, "empty"},
	} {
		g.change("grantItem", row.arguments, row.selection).Refused(row.code, row.cause)
	}
	huge := g.Do(`mutation { createPlayer(id: "zed", attributes: {a: 99999999999999999999}) { id } }`, nil)
	if huge.Code() != fault.InvalidInput || !strings.Contains(huge.Errors[0].Message, "64 bits") {
		t.Errorf("a number past 64 bits gives %+v", huge.Errors)
	}
	g.Do(`mutation($a: JSON) { createPlayer(id: "zed", attributes: $a) { id } }`, vars{"a": json.RawMessage(`{"a": 99999999999999999999}`)}).
		Refused(fault.InvalidInput, "64 bits")
	g.Do(`mutation($low: Float) { apply(playerId: "ann", operations: [{require: {`+firstItem+`, attributes: [{key: "a", gte: $low}]}}]) { version } }`,
		vars{"low": "NaN"}).Refused(fault.InvalidInput, "not a number")
	g.change("apply", "operations: []", "version").Refused(fault.InvalidInput, "no operations")
	g.change("apply", "operations: ["+strings.Repeat(`{grantItem: {prototypeId: "coin"}}`, 1001)+"]", "version").Refused(fault.LimitExceeded, "1000")
	g.Do(`mutation { grantItem(playerId: "zed", `+aSword+`) { version } }`, nil).Refused(fault.PlayerNotFound, "zed")
	g.bag("ann", "version itemCount").Is(`{"r": {"version": 1, "itemCount": 1}}`)
}

func TestAbsentAndNullVariables(t *testing.T) {
	t.Parallel()
	g := newGame(t)
	const grant = `mutation($n: SafeInt, $x: JSON) { r: grantItem(playerId: "ann", input: {prototypeId: "coin", quantity: $n, attributes: {x: $x}}) {
		items { after { quantity ownAttributes } } } }`
	g.Do(grant, nil).Is(`{"r": {"items": [{"after": {"quantity": 1, "ownAttributes": {}}}]}}`)
	g.Do(grant, vars{"n": nil}).Refused(fault.InvalidInput, "null")
	g.Do(`mutation($id: ID = "x") { createPlayer(id: $id) { id } }`, vars{"id": nil}).Refused(fault.InvalidInput, "null")
	g.Do(`query($on: Boolean = true) { prototypes { totalCount @skip(if: $on) } }`, vars{"on": nil}).Refused(fault.InvalidInput, "null")
	g.Do(`mutation($all: [Operation!]!) { apply(playerId: "ann", operations: $all) { version } }`, vars{"all": []any{nil}}).Refused(fault.InvalidInput, "null")
}

func TestPlayers(t *testing.T) {
	t.Parallel()
	g := newGame(t)
	g.Do(`mutation {
		a: createPlayer(id: 7, attributes: {level: 1, pet: {age: 2}}) { attributes }
		b: createPlayer(id: 7, attributes: {level: 9}) { attributes(keys: ["level"]) }
		c: updatePlayer(id: 7, input: {set: {title: "$a"}, unset: ["pet.age"]}) { attributes }
		d: grantItem(playerId: 7, `+aSword+`) { version }
		e: createPlayer(id: 7) { inventory { itemCount } }
		f: createPlayer(id: "7:1") { inventory { itemCount } } }`, nil).Is(`{
		"a": {"attributes": {"level": 1, "pet": {"age": 2}}}, "b": {"attributes": {"level": 1}},
		"c": {"attributes": {"level": 1, "pet": {}, "title": "$a"}}, "d": {"version": 1},
		"e": {"inventory": {"itemCount": 1}}, "f": {"inventory": {"itemCount": 0}}}`)
	g.Do(`mutation { updatePlayer(id: "zed", input: {set: {a: 1}}) { id } }`, nil).Refused(fault.PlayerNotFound, "zed")
	g.Do(`mutation { updatePlayer(id: "", input: {set: {a: 1}}) { id } }`, nil).Refused(fault.InvalidInput, "empty")
	g.Do(`mutation { createPlayer(id: "a\u001fb") { id } }`, nil).Refused(fault.InvalidInput, "control")
	g.Do(`mutation { createPlayer(id: "zed") { inventory(container: "attic") { id } } }`, nil).Refused(fault.InvalidInput, "attic")

	cursor := g.Do(`{ players(first: 1) { pageInfo { endCursor } } }`, nil).Text("players.pageInfo.endCursor")
	g.Do(`query($after: String) {
		a: players(after: $after) { nodes { id } pageInfo { hasNextPage hasPreviousPage } }
		b: players(prefix: "7", first: 1) { nodes { id attributes(keys: ["level"]) } pageInfo { hasNextPage } } }`, vars{"after": cursor}).Is(`{
		"a": {"nodes": [{"id": "7:1"}, {"id": "ann"}], "pageInfo": {"hasNextPage": false, "hasPreviousPage": true}},
		"b": {"nodes": [{"id": "7", "attributes": {"level": 1}}], "pageInfo": {"hasNextPage": true}}}`)
	g.Do(`query($after: String) { prototypes(after: $after) { totalCount } }`, vars{"after": cursor}).Refused(fault.InvalidInput, "cursor")
}

func TestPrototypePages(t *testing.T) {
	t.Parallel()
	g := newGame(t)
	cursor := g.Do(`{ prototypes(first: 2) { pageInfo { endCursor } } }`, nil).Text("prototypes.pageInfo.endCursor")
	g.Do(`query($after: String) { prototypes(after: $after) { totalCount nodes { id } pageInfo { hasNextPage hasPreviousPage } } }`, vars{"after": cursor}).
		Is(`{"prototypes": {"totalCount": 3, "nodes": [{"id": "coin"}], "pageInfo": {"hasNextPage": false, "hasPreviousPage": true}}}`)
}
