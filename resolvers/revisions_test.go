package resolvers_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"satchel/internal/apitest"
	"satchel/internal/auth"
	"satchel/internal/fault"
)

type upload = apitest.Files

func gameWith(t *testing.T, first upload) game {
	t.Helper()
	g := gameOn(t, apitest.Config{})
	g.publish(first, "", "revision").OK()
	return g
}

func TestEveryIDThatAPrototypeHasHadFindsIt(t *testing.T) {
	t.Parallel()
	const shop = "shops: [{id: s, currency: gold, stock: {items: [%s]}, limits: {%[1]s: 1}}]"
	sheet := func(id string) upload { return upload{"items.csv": "id,price\nrope,1\n" + id + ",10\n"} }
	for name, forget := range map[string]func(game){
		"a rollback":                  func(g game) { g.mutate(`rollbackCatalog(revision: 1) { revision }`).OK() },
		"a sheet with the old id":     func(g game) { g.publish(sheet("sword"), "", "revision").OK() },
		"a sheet without `formerIds`": func(g game) { g.publish(sheet("blade"), "", "revision").OK() },
		"a removal and a return": func(g game) {
			g.publish(upload{"items.csv": "id,maxStack\nrope,1\n", "catalog.yaml": "shops: []"}, "", "revision").OK()
			g.publish(upload{"items.csv": "id,price\nsword,10\n", "catalog.yaml": fmt.Sprintf(shop, "blade")}, "", "revision").OK()
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := gameWith(t, upload{"items.csv": sheet("sword")["items.csv"], "catalog.yaml": fmt.Sprintf(shop, "sword")})
			g.change("apply", `operations: [{grantItem: {prototypeId: "sword"}}, {adjustBalance: {currency: "gold", amount: 99}}]`, "version").OK()
			g.mutate(`updatePrototype(id: "sword", newId: "blade") { id }`).OK()
			g.change("buyItem", `input: {shopId: "s", prototypeId: "blade"}`, "version").OK()
			forget(g)
			for _, server := range []game{g, gameOn(t, g.Config)} {
				server.bag("ann", `a: quantityOf(prototypeId: "sword") b: quantityOf(prototypeId: "blade") items { nodes { prototype { missing } } }`).
					Is(`{"r": {"a": 2, "b": 2, "items": {"nodes": [{"prototype": {"missing": false}}, {"prototype": {"missing": false}}]}}}`)
				server.change("buyItem", `input: {shopId: "s", prototypeId: "sword"}`, "version").Refused(fault.LimitExceeded, "0 are left")
			}
		})
	}
}

func TestARememberedIDHasOneOwner(t *testing.T) {
	t.Parallel()
	g := gameWith(t, upload{"items.csv": "id,maxStack\nsword,1\naxe,1\n"})
	g.mutate(`updatePrototype(id: "sword", newId: "blade") { id }`).OK()
	g.publish(upload{"items.csv": "id,maxStack\nblade,1\naxe,1\nsword,1\n"}, "", "revision").
		Refused(fault.InvalidInput, `items.csv, row 4, column "id": the id "sword" belongs to "blade"`)
	g.publish(upload{"items.csv": "id,formerIds\nblade,\naxe,sword\n"}, "", "revision").
		Refused(fault.InvalidInput, `items.csv, row 3, column "formerIds": the id "sword" belongs to "blade"`)
	g.publish(upload{"items.csv": "id,formerIds,maxStack\nblade,,1\naxe,,1\nsabre,,1\n"}, "", "revision").OK()
	g.mutate(`createPrototype(id: "sword", input: {}) { id }`).Refused(fault.InvalidInput, `"blade" has, or once had`)

	// Two that were made one by mistake part again with a rollback.
	g.publish(upload{"items.csv": "id,formerIds\nblade,axe\n"}, "", "revision").OK()
	g.mutate(`rollbackCatalog(revision: 2) { revision }`).OK()
	g.mutate(`updatePrototype(id: "axe", input: {price: 1}) { id formerIds }`).Is(`{"r": {"id": "axe", "formerIds": []}}`)
	g.Do(`{ catalogDifference(from: 2, to: 1) { removed } }`, nil).Is(`{"catalogDifference": {"removed": []}}`)
}

func TestANumberDoesNotTurnIntoText(t *testing.T) {
	t.Parallel()
	g := gameWith(t, upload{"items.csv": "id,attack,stats.sharp\naxe,15,true\nbow,20,false\n"})
	words := upload{"items.csv": "id,attack\naxe,high\nbow,low\n"}
	const cause = `items.csv, row 2, column "attack": the attribute "attack" has been a number, and "high" would make it text`
	g.publish(words, "", "revision").Refused(fault.InvalidInput, cause)
	g.publish(upload{"items.json": `[{"id": "axe", "stats": {"sharp": "very"}}]`}, "", "revision").Refused(fault.InvalidInput, "true or false")
	g.mutate(`updatePrototype(id: "axe", input: {attributes: {attack: "15O"}}) { id }`).Refused(fault.InvalidInput, "has been a number")
	g.mutate(`createPrototype(id: "club", input: {attributes: {attack: "9"}}) { id }`).Refused(fault.InvalidInput, "has been a number")

	// The type outlasts a revision without the attribute.
	g.publish(upload{"items.csv": "id,maxStack\naxe,1\nbow,1\n"}, "", "revision").OK()
	g.mutate(`updatePrototype(id: "axe", input: {attributes: {stats: {sharp: "very"}}}) { id }`).OK()
	message := g.publish(words, "", "revision").Refused(fault.InvalidInput, cause).Errors[0].Message
	words["catalog.yaml"] = regexp.MustCompile("`(sources: .*?)`").FindStringSubmatch(message)[1]
	g.publish(words, "", "revision").OK()
	g.publish(upload{"items.csv": "id,attack\naxe,high\nbow,none\n"}, "", "revision").OK()
	g.Do(`{ prototype(id: "bow") { attributes } }`, nil).Is(`{"prototype": {"attributes": {"attack": "none"}}}`)
}

const bankAndShop = `
containers: [{id: bag, capacity: 7}, {id: bank, capacity: 9}]
currencies: [{id: gold}, {id: gems}]
playerMay: [arrange]
shops: [{id: s, currency: gold, stock: {items: [axe, herb]}, buyBackPercent: 50, limits: {axe: 1}}]
`

func TestWhatAnUploadLeavesOutStays(t *testing.T) {
	t.Parallel()
	g := gameWith(t, upload{"items.csv": firstEdition, "catalog.yaml": bankAndShop})
	const sources = "sources: [{file: items.csv, fields: {price: coins}}]\n"
	g.publish(upload{"items.csv": "id,name,coins,maxStack,attack\naxe,Axe,12,1,5\nherb,Herb,2,10,\n", "catalog.yaml": sources}, "",
		"notes difference { removals changed { field after } }").
		Is(`{"r": {"notes": ["The files hold no settings, so the settings in force stay."],
			"difference": {"removals": [], "changed": [{"field": "price", "after": 12}]}}}`)

	g.publish(upload{"catalog.yaml": sources + strings.Replace(bankAndShop, "capacity: 7", "capacity: 8", 1)}, "",
		"notes difference { removals changed { field after } }").
		Is(`{"r": {"notes": ["The files hold no table, so the prototypes in force stay."],
			"difference": {"removals": [], "changed": [{"field": "containers.bag.capacity", "after": 8}]}}}`)
	g.publish(upload{"catalog.yaml": "shops: [{id: s, currency: gold, prices: {bow: 1}}]"}, "", "revision").
		Refused(fault.InvalidInput, `catalog.yaml, line 1: shop "s": prices "bow"`)
	g.publish(upload{"items.csv": "id,name\n"}, "", "revision").Refused(fault.InvalidInput, "items.csv")
	g.publish(upload{"items.pdf": "id,maxStack\naxe,1\n"}, "", "revision").Refused(fault.InvalidInput, "no table")
	gameOn(t, apitest.Config{}).publish(upload{"catalog.yaml": "playerMay: [buy]"}, "", "revision").Refused(fault.InvalidInput, "no table")
}

func TestAPreviewSaysWhatIsRemovedHowFilesWereReadAndWhatMakesMoney(t *testing.T) {
	t.Parallel()
	g := gameWith(t, upload{"items.csv": firstEdition + "cap,Cap,1,1,\n", "catalog.yaml": bankAndShop})
	preview := toJSON(g.publish(upload{
		"items.csv": "Our items\nid,name,cost,maxStack\naxe,Axe,10,1\nherb,Herb,2,10\n",
		"catalog.yaml": `
shops: [{id: s, currency: gold, stock: {items: [axe, herb]}, buyBackPercent: 50}]
recipes: [{id: carve, consumes: {items: {herb: 1}}, produces: {items: {axe: 1}}}]`,
	}, "dryRun: true", "warnings files { file prototypeCount notes columns } difference { removals }").OK().Data)
	for _, words := range []string{
		`Removes the prototype \"cap\"`, `Removes the container \"bank\"`, `Removes the currency \"gems\"`,
		`Removes the playerMay word \"arrange\"`, `Removes the purchase limit \"axe\"`, `Removes attributes.attack from the prototype \"axe\"`,
		`"file":"items.csv"`, `"prototypeCount":2`, "skipped above the header: row 1", `cost -\u003e price`, `recipe \"carve\" makes money`,
	} {
		if !strings.Contains(preview, words) {
			t.Errorf("the preview lacks %s:\n%s", words, preview)
		}
	}
}

func TestStaffReadAndEmptyAContainerThatHasLeftTheCatalog(t *testing.T) {
	t.Parallel()
	g := gameWith(t, upload{"items.csv": firstEdition, "catalog.yaml": bankAndShop})
	axe := g.change("apply", `container: "bank", operations: [{grantItem: {prototypeId: "axe"}}, {adjustBalance: {currency: "gold", amount: 40}}]`,
		"items { itemId }").Text("r.items.0.itemId")
	g.publish(upload{"catalog.yaml": "playerMay: [arrange]"}, "", "revision").OK()

	const read = `{ player(id: "ann") { formerContainers inventory(container: "bank") { itemCount balance(currency: "gold") } } }`
	const full = `{"player": {"formerContainers": ["bank"], "inventory": {"itemCount": 1, "balance": 40}}}`
	support, ann := g.As(auth.Support, "ada"), g.As(auth.Player, "ann")
	support.Do(read, nil).Is(full)
	empty := `mutation { transfer(playerId: "ann", container: "bank", options: {reason: "The bank has closed"},
		input: {toPlayerId: "ann", items: [{itemId: "` + axe + `"}], currencies: [{currency: "gold", amount: 40}]}) { itemCount } }`
	for _, query := range []string{read, empty, `{ inventory(playerId: "ann", container: "bank") { itemCount } }`} {
		ann.Do(query, nil).Refused(fault.InvalidInput, `no container "bank"`)
	}
	support.Do(empty, nil).Is(`{"transfer": {"itemCount": 0}}`)
	g.bag("ann", `itemCount balance(currency: "gold")`).Is(`{"r": {"itemCount": 1, "balance": 40}}`)

	ann.Do(`mutation { moveItem(playerId: "ann", input: {itemId: "`+axe+`", toContainer: "bank"}) { version } }`, nil).
		Refused(fault.InvalidInput, "takes nothing new")
	g.change("adjustBalance", `container: "bank", input: {currency: "gold", amount: 1}`, "version").Refused(fault.InvalidInput, "takes nothing new")
	g.change("restore", `container: "bank", version: 1`, "version").OK()
	support.Do(read, nil).Is(full)
	g.Do(`{ inventory(playerId: "ann", container: "bnak") { itemCount } }`, nil).Refused(fault.InvalidInput, `no container "bnak"`)
}

func TestPurchaseLimitsOutlastChangesToContainers(t *testing.T) {
	t.Parallel()
	settings := func(containers, shop string) string {
		return "containers: [" + containers + "]\nshops: [{id: s, currency: gold, stock: {items: [axe]}, limits: {axe: 1}" + shop + "}]"
	}
	const pouch, chest = "{id: pouch, capacity: 5},", "{id: chest, capacity: 5},"
	g := gameWith(t, upload{"items.csv": firstEdition, "catalog.yaml": settings(pouch+chest, "")})
	buy := func(quantity int) *apitest.Response {
		return g.change("apply", fmt.Sprintf(`container: "chest", operations: [{adjustBalance: {currency: "gold", amount: 99}},
			{buyItem: {shopId: "s", prototypeId: "axe", quantity: %d}}]`, quantity), "version")
	}
	buy(1).OK()
	for _, changed := range []string{
		settings(chest+pouch, ""), settings(pouch+chest+"{id: bag, capacity: 5}", ""), settings(pouch+chest, ", container: chest"), settings(chest, ""),
	} {
		g.publish(upload{"catalog.yaml": changed}, "", "revision").OK()
		buy(1).Refused(fault.LimitExceeded, "0 are left")
	}
	g.publish(upload{"catalog.yaml": strings.Replace(settings(chest, ""), "axe: 1", "axe: 3", 1)}, "", "revision").OK()
	buy(2).OK()
	g.As(auth.Player, "ann").Do(`{ player(id: "ann") { purchasesLeft(shopId: "s", prototypeId: "axe") } }`, nil).Is(`{"player": {"purchasesLeft": 0}}`)
}

func TestTwoEditsOfOnePrototypeAreBothKept(t *testing.T) {
	t.Parallel()
	g := gameWith(t, upload{"items.json": `[{"id": "axe", "price": 5, "tags": ["a", "b"], "names": {"de": "Axt", "fr": "Hache"},
		"attack": 1, "weight": 2, "stats": {"fire": 1, "ice": 1}}]`})
	edit := func(arguments string) *apitest.Response {
		return g.mutate(`updatePrototype(id: "axe", baseRevision: 1, ` + arguments + `) { id price tags names attributes }`)
	}
	edit(`newId: "hatchet", input: {price: 6, tags: ["a", "c"], names: {de: "Beil", fr: "Hache"},
		attributes: {attack: 9, weight: 2, stats: {fire: 9, ice: 1}}}`).OK()
	const both = `{"r": {"id": "hatchet", "price": 6, "tags": ["c", "d"], "names": {"de": "Beil", "it": "Ascia"},
		"attributes": {"attack": 9, "stats": {"fire": 9, "ice": 7}, "reach": 1.5}}}`
	for range 2 {
		edit(`input: {price: 5, tags: ["b", "d"], names: {de: "Axt", it: "Ascia"}, attributes: {attack: 1, stats: {fire: 1, ice: 7}, reach: 1.5}}`).Is(both)
	}
	for arguments, field := range map[string]string{
		`input: {price: 7}`: "price", `newId: "cleaver"`: "id", `input: {names: {de: "Hacke", fr: "Hache"}}`: "name.de",
		`input: {attributes: {attack: 1, weight: 3, stats: {fire: 1, ice: 1}}}`: "attributes.weight",
		`input: {attributes: {attack: 1, weight: 2, stats: {fire: 2, ice: 1}}}`: "attributes.stats.fire",
		`input: {attributes: {attack: 1, weight: 2}}`:                           "attributes.stats",
	} {
		edit(arguments).Refused(fault.VersionConflict, "has changed "+field+" of")
	}
	g.Do(`{ catalogStatus { revision } }`, nil).Is(`{"catalogStatus": {"revision": 3}}`)
}

func TestAMergeIsSaidAndARollbackPartsItRightly(t *testing.T) {
	t.Parallel()
	g := gameWith(t, upload{"items.csv": "id,price\nsword,100\naxe,5\n"})
	g.mutate(`updatePrototype(id: "sword", newId: "blade") { id }`).OK()
	g.change("grantItem", `input: {prototypeId: "blade"}`, "version").OK()
	g.publish(upload{"items.csv": "id,price,formerIds\naxe,5,blade\n"}, "", "difference { removals }").
		Is(`{"r": {"difference": {"removals": ["Merges 2 prototypes (\"blade\", \"axe\") into \"axe\". All their items become that one."]}}}`)
	g.mutate(`updatePrototype(id: "axe", newId: "hatchet") { id }`).OK()
	g.mutate(`rollbackCatalog(revision: 1) { revision }`).OK()
	g.bag("ann", `items { nodes { prototypeId } }`).Is(`{"r": {"items": {"nodes": [{"prototypeId": "sword"}]}}}`)
	g.Do(`{ prototypes { nodes { id formerIds } } }`, nil).
		Is(`{"prototypes": {"nodes": [{"id": "sword", "formerIds": ["blade"]}, {"id": "axe", "formerIds": ["hatchet"]}]}}`)
}

func TestASheetAloneIsReadByTheSourcesThatItLastHad(t *testing.T) {
	t.Parallel()
	const sheet = "id,Locked,ver\nsword,yes,1.10\n"
	const sources = "sources: [{file: items.csv, fields: {tradable: not Locked}, types: {ver: text}}]"
	g := gameWith(t, upload{"items.csv": sheet, "catalog.yaml": sources})
	g.mutate(`updatePrototype(id: "sword", input: {price: 1}) { id }`).OK()
	g.publish(upload{"catalog.yaml": sources + "\nplayerMay: [buy]", "README.txt": "Our catalog."}, "", "revision").OK()
	g.publish(upload{"items.csv": sheet}, "", "revision").OK()
	const read = `{ prototype(id: "sword") { tradable string(key: "ver") } }`
	g.Do(read, nil).Is(`{"prototype": {"tradable": false, "string": "1.10"}}`)

	// The advice for a problem repeats the remembered entry, so that following it loses none of that.
	slip := upload{"items.csv": "id,Locked,ver,hp\nsword,yes,1.10,15\nbow,no,2,2O\nclub,no,3,9\n"}
	message := g.publish(slip, "", "revision").Refused(fault.InvalidInput, `"2O" is not a number`).Errors[0].Message
	slip["catalog.yaml"] = regexp.MustCompile("`(sources: .*?)`").FindStringSubmatch(message)[1]
	g.publish(slip, "", "revision").OK()
	g.Do(read, nil).Is(`{"prototype": {"tradable": false, "string": "1.10"}}`)

	// A catalog.yaml that comes with the sheet has the last word.
	g.publish(upload{"items.csv": "id,ver\nsword,v2\n", "catalog.yaml": "playerMay: []"}, "", "revision").OK()
	g.publish(upload{"items.csv": "id,ver\nsword,v3\n"}, "", "revision").OK()
	g.Do(read, nil).Is(`{"prototype": {"tradable": true, "string": "v3"}}`)
}

func TestATypoInAnExportIsRefused(t *testing.T) {
	t.Parallel()
	g := gameWith(t, upload{"items.csv": "id,attack\naxe,15\nbow,20\n"})
	typo := strings.Replace(string(g.Current().Export()), `"attack":15`, `"attack":"15O"`, 1)
	g.publish(upload{"export.json": typo}, "", "revision").Refused(fault.InvalidInput, `"15O" would make it text`)
	g.publish(upload{"export.json": strings.Replace(typo, `"attack":20`, `"attack":"low"`, 1)}, "", "revision").OK()
}
