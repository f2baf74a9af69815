package resolvers_test

import (
	"encoding/base64"
	"fmt"
	"sync"
	"testing"
	"time"

	"satchel/internal/apitest"
	"satchel/internal/auth"
	"satchel/internal/fault"
)

const firstEdition = "id,name,price,maxStack,attack\naxe,Axe,10,1,5\nherb,Herb,2,10,\n"

// newPublishedGame has firstEdition as revision 1 of a catalog that the database owns.
func newPublishedGame(t *testing.T) game {
	t.Helper()
	g := gameOn(t, apitest.Config{})
	g.publish(apitest.Files{"items.csv": firstEdition, "catalog.yaml": "containers: [{id: bag, capacity: 7}]"}, "", "revision").Is(`{"r": {"revision": 1}}`)
	return g
}

func (g game) publish(files apitest.Files, arguments, selection string) *apitest.Response {
	g.t.Helper()
	var uploads []object
	for name, text := range files {
		uploads = append(uploads, object{"name": name, "base64": base64.StdEncoding.EncodeToString([]byte(text))})
	}
	return g.Do(`mutation($files: [CatalogFileInput!]!) { r: publishCatalog(files: $files, `+arguments+`) { `+selection+` } }`, vars{"files": uploads})
}

func (g game) mutate(field string) *apitest.Response {
	g.t.Helper()
	return g.Do(`mutation { r: `+field+` }`, nil)
}

func (g game) awaitRevision(number int64) {
	g.t.Helper()
	poll := time.NewTicker(20 * time.Millisecond)
	defer poll.Stop()
	for deadline := time.Now().Add(time.Minute); g.Do(`{ catalogStatus { revision } }`, nil).Int("catalogStatus.revision") != number; <-poll.C {
		if time.Now().After(deadline) {
			g.t.Fatalf("the server never reached revision %d", number)
		}
	}
}

func TestPublishingAndRollingBack(t *testing.T) {
	t.Parallel()
	g := newPublishedGame(t)
	version := func() string { return g.Do(`{ catalog { version } }`, nil).Text("catalog.version") }
	first, next := version(), apitest.Files{"items.csv": "id,name,price,attack\naxe,Axe,12,5\nbow,Bow,3,\n"}
	const selection = `revision difference { added removed changed { prototypeId field before after } }`
	const difference = `{"added": ["bow"], "removed": ["herb"], "changed": [{"prototypeId": "axe", "field": "price", "before": 10, "after": 12}]}`

	g.publish(next, "dryRun: true", selection).Is(`{"r": {"revision": 1, "difference": ` + difference + `}}`)
	g.publish(next, "ifRevision: 0", selection).Refused(fault.VersionConflict, "at revision 1")
	g.publish(apitest.Files{"items.csv": "id\naxe\naxe\n"}, "", selection).Refused(fault.InvalidInput, "items.csv, row 3")
	g.publish(apitest.Files{"../items.csv": firstEdition}, "", selection).Refused(fault.InvalidInput, "plain name")
	g.publish(apitest.Files{"other.csv": firstEdition}, "", "revision version").Is(`{"r": {"revision": 1, "version": "` + first + `"}}`)
	g.publish(next, `ifRevision: 1, note: "Bows"`, selection).Is(`{"r": {"revision": 2, "difference": ` + difference + `}}`)
	if version() == first {
		t.Error("the version did not change with the catalog")
	}
	g.Do(`{ catalog { containers { capacity } } catalogDifference(from: 1) { added } undone: catalogDifference(from: 2, to: 0) { removed } }`, nil).
		Is(`{"catalog": {"containers": [{"capacity": 7}]}, "catalogDifference": {"added": ["bow"]}, "undone": {"removed": ["axe", "bow"]}}`)

	g.mutate(`rollbackCatalog(revision: 9) { revision }`).Refused(fault.InvalidInput, "no revision 9")
	g.mutate(`rollbackCatalog(revision: 1) { revision version }`).Is(`{"r": {"revision": 3, "version": "` + first + `"}}`)
	g.Do(`{ catalogStatus { source revision problem } catalogRevisions(first: 2) { number note prototypeCount } older: catalogRevisions(before: 2) { number } }`, nil).
		Is(`{"catalogStatus": {"source": "DATABASE", "revision": 3, "problem": null}, "older": [{"number": 1}], "catalogRevisions": [
			{"number": 3, "note": "Back to revision 1", "prototypeCount": 2}, {"number": 2, "note": "Bows", "prototypeCount": 2}]}`)
}

func TestEditingAPrototype(t *testing.T) {
	t.Parallel()
	g := newPublishedGame(t)
	const fields = `{ name names category tags price maxStack tradable hidden expiresIn attributes }`
	const full = `{"r": {"name": "Cake", "names": {"zh-TW": "蛋糕"}, "category": "food", "tags": ["sweet"], "price": %d, "maxStack": 5,
		"tradable": false, "hidden": true, "expiresIn": 3153600000, "attributes": {"heals": {"hp": 9}}}}`
	g.mutate(`createPrototype(id: "cake", input: {name: "Cake", names: {zh_tw: "蛋糕"}, category: "food", tags: ["sweet"], price: 4, maxStack: 5,
		tradable: false, hidden: true, expiresIn: 3153600000, attributes: {heals: {hp: 9}}})` + fields).Is(fmt.Sprintf(full, 4))
	g.mutate(`updatePrototype(id: "cake", input: {price: 0})` + fields).Is(fmt.Sprintf(full, 0))
	g.mutate(`updatePrototype(id: "cake", input: {name: null, names: null, category: null, tags: null, price: null, expiresIn: null, attributes: null})` + fields).
		Is(`{"r": {"name": "cake", "names": {}, "category": null, "tags": [], "price": null, "maxStack": 5,
			"tradable": false, "hidden": true, "expiresIn": null, "attributes": {}}}`)
	for field, cause := range map[string]string{
		`createPrototype(id: "axe", input: {})`:                         "once had",
		`createPrototype(id: "", input: {})`:                            "id is empty",
		`updatePrototype(id: "axe", newId: "herb")`:                     "once had",
		`updatePrototype(id: "axe", input: {price: -1})`:                "price",
		`updatePrototype(id: "axe", input: {maxStack: 0})`:              "maxStack",
		`updatePrototype(id: "axe", input: {expiresIn: 3153600001})`:    "expiresIn",
		`updatePrototype(id: "axe", input: {names: {de: 1}})`:           "must be text",
		`updatePrototype(id: "axe", input: {names: {notALocale: "x"}})`: "not a locale",
	} {
		g.mutate(field+"{ id }").Refused(fault.InvalidInput, cause)
	}
	g.mutate(`retirePrototype(id: "absent") { id }`).Refused(fault.PrototypeNotFound, "absent")
	g.Do(`{ catalogStatus { revision } }`, nil).Is(`{"catalogStatus": {"revision": 4}}`)
	newGame(t).mutate(`retirePrototype(id: "sword") { id }`).Refused(fault.InvalidInput, "--catalog")
}

func TestRenamingKeepsPlayersItems(t *testing.T) {
	t.Parallel()
	g := newPublishedGame(t)
	g.change("grantItem", `input: {prototypeId: "herb", quantity: 4}`, "version").OK()
	g.mutate(`updatePrototype(id: "herb", newId: "leaf") { id }`).OK()
	g.mutate(`updatePrototype(id: "herb", newId: "mint") { id formerIds }`).Is(`{"r": {"id": "mint", "formerIds": ["leaf", "herb"]}}`)
	g.mutate(`createPrototype(id: "herb", input: {}) { id }`).Refused(fault.InvalidInput, "once had")
	g.change("grantItem", `input: {prototypeId: "mint", quantity: 8}`, "itemCount").Is(`{"r": {"itemCount": 2}}`)
	for _, id := range []string{"herb", "leaf", "mint"} {
		g.bag("ann", `quantityOf(prototypeId: "`+id+`") items(where: {prototype: {ids: "`+id+`"}}) { nodes { prototypeId quantity } }`).
			Is(`{"r": {"quantityOf": 12, "items": {"nodes": [{"prototypeId": "mint", "quantity": 10}, {"prototypeId": "mint", "quantity": 2}]}}}`)
	}
	g.mutate(`updatePrototype(id: "mint", newId: "herb") { id formerIds }`).Is(`{"r": {"id": "herb", "formerIds": ["mint", "leaf"]}}`)
	g.change("removeItem", `input: {prototypeId: "herb", quantity: 12}`, "itemCount").Is(`{"r": {"itemCount": 0}}`)
}

func TestRetiredStopsGrantsAndHiddenLeavesPlayersListings(t *testing.T) {
	t.Parallel()
	g := newPublishedGame(t)
	grant := func() *apitest.Response { return g.change("grantItem", `input: {prototypeId: "axe"}`, "itemCount") }
	grant().OK()
	g.mutate(`retirePrototype(id: "axe") { retired }`).Is(`{"r": {"retired": true}}`)
	grant().Refused(fault.PrototypeNotFound, "retired")
	g.mutate(`retirePrototype(id: "axe", retired: false) { retired }`).Is(`{"r": {"retired": false}}`)
	grant().Is(`{"r": {"itemCount": 2}}`)

	g.mutate(`updatePrototype(id: "axe", input: {hidden: true, category: "secret"}) { id }`).OK()
	const query = `{ prototypes { totalCount } byID: prototypes(where: {ids: "axe"}) { totalCount } prototype(id: "axe") { id }
		catalog { categories } inventory(playerId: "ann") { items(first: 1) { nodes { prototype { name } } } } }`
	const held = `"inventory": {"items": {"nodes": [{"prototype": {"name": "Axe"}}]}}`
	g.Do(query, nil).Is(`{"prototypes": {"totalCount": 2}, "byID": {"totalCount": 1}, "prototype": {"id": "axe"}, "catalog": {"categories": ["secret"]}, ` + held + `}`)
	g.As(auth.Player, "ann").Do(query, nil).
		Is(`{"prototypes": {"totalCount": 1}, "byID": {"totalCount": 0}, "prototype": null, "catalog": {"categories": []}, ` + held + `}`)
}

func TestTwoServersFollowEachOtherAndLoseNoEdit(t *testing.T) {
	t.Parallel()
	const edits = 16
	first := newPublishedGame(t)
	servers := []game{first, gameOn(t, first.Config)}
	var editors sync.WaitGroup
	for i := range edits {
		editors.Go(func() {
			if answer := servers[i%2].mutate(fmt.Sprintf(`createPrototype(id: "new%d", input: {}) { id }`, i)); answer.Errors != nil {
				t.Errorf("edit %d: %+v", i, answer.Errors)
			}
		})
	}
	editors.Wait()
	for _, g := range servers {
		g.awaitRevision(edits + 1)
		g.Do(`{ prototypes(where: {search: "new"}) { totalCount } }`, nil).Is(fmt.Sprintf(`{"prototypes": {"totalCount": %d}}`, edits))
	}
	first.mutate(`rollbackCatalog(revision: 1) { revision }`).OK()
	servers[1].awaitRevision(edits + 2)
	servers[1].Do(`{ prototypes { nodes { id } } }`, nil).Is(`{"prototypes": {"nodes": [{"id": "axe"}, {"id": "herb"}]}}`)
}

func TestAReloadFailsNoRequestAndEachSeesOneVersion(t *testing.T) {
	t.Parallel()
	edition := func(attack int) apitest.Files {
		return apitest.Files{"items.csv": fmt.Sprintf("id,attack\naxe,%d\n", attack)}
	}
	g := gameOn(t, apitest.Config{Catalog: edition(0)})
	g.change("grantItem", `input: {prototypeId: "axe"}`, "version").OK()
	answers := map[any]string{}
	for attack := range 2 {
		version := edition(attack).Load(t).Version()
		answers[version] = fmt.Sprintf(`{"catalog":{"version":%q},"inventory":{"all":{"nodes":[{"int":%d}]},"sharp":{"totalCount":%[2]d}},"prototype":{"int":%[2]d}}`, version, attack)
	}
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			for i := range 60 {
				// Each reader's reloads fall among the others' requests.
				g.SetCatalog(edition(i % 2))
				got := g.Do(`{ catalog { version } prototype(id: "axe") { int(key: "attack") } inventory(playerId: "ann") {
					all: items { nodes { int(key: "attack") } } sharp: items(where: {attributes: {key: "attack", gte: 1}}) { totalCount } } }`, nil)
				if got.Errors != nil || toJSON(got.Data) != answers[got.At("catalog.version")] {
					t.Errorf("got %s with errors %+v", toJSON(got.Data), got.Errors)
				}
			}
		})
	}
	readers.Wait()
}
