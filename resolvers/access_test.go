package resolvers_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2/ast"

	"satchel/internal/auth"
	"satchel/internal/fault"
	"satchel/resolvers"
)

const toAnn = `playerId: "ann", options: {reason: "test"}, `

// verdicts gives a call of every root field on ann, and who besides an admin may make it.
// The callers ann and bob are players.
var verdicts = map[string]struct{ call, allowed string }{
	"__schema":     {`{ queryType { name } }`, "ann bob support server"},
	"__type":       {`(name: "Item") { name }`, "ann bob support server"},
	"prototype":    {`(id: "sword") { id }`, "ann bob support server"},
	"prototypes":   {`{ totalCount }`, "ann bob support server"},
	"player":       {`(id: "ann") { id }`, "ann support server"},
	"inventory":    {`(playerId: "ann") { id }`, "ann support server"},
	"players":      {`{ nodes { id } }`, "support server"},
	"createPlayer": {`(id: "ann") { id }`, "ann server"},
	"updatePlayer": {`(id: "ann", input: {set: {a: 1}}) { id }`, "server"},
	"apply":        {`(` + toAnn + `operations: [{grantItem: {prototypeId: "coin"}}]) { version }`, "support server"},
	"grantItem":    {`(` + toAnn + aSword + `) { version }`, "support server"},
	"removeItem":   {`(` + toAnn + `input: {` + firstItem + `, quantity: 1}) { version }`, "support server"},
	"updateItem":   {`(` + toAnn + `input: {` + firstItem + `, set: {a: 1}}) { version }`, "support server"},
}

func TestEveryRootFieldHasAVerdictForEveryRole(t *testing.T) {
	t.Parallel()
	g := newGame(t)
	g.change("grantItem", `input: {prototypeId: "coin", quantity: 100}`, "version").OK()
	callers := map[string]auth.Role{"ann": auth.Player, "bob": auth.Player, "support": auth.Support, "server": auth.Server, "admin": auth.Admin}
	schema := resolvers.Schema()
	for _, root := range []*ast.Definition{schema.Query, schema.Mutation, schema.Subscription} {
		if root == nil {
			continue
		}
		for _, field := range root.Fields {
			verdict, listed := verdicts[field.Name]
			if !listed {
				t.Fatalf("%s.%s has no row in verdicts", root.Name, field.Name)
			}
			for name, role := range callers {
				want := fault.Forbidden
				// A field without a rule is refused even to an admin.
				if role == auth.Admin || slices.Contains(strings.Fields(verdict.allowed), name) {
					want = ""
				}
				got := g.As(role, name).Do(strings.ToLower(root.Name)+"{ r: "+field.Name+verdict.call+"}", nil)
				if got.Code() != want || (got.At("r") == nil) != (want != "") {
					t.Errorf("%s as %s: %+v and %v, want code %q", field.Name, name, got.Errors, got.Data, want)
				}
			}
		}
	}
}

func TestPlayerMayOpensOnlyWhatItLists(t *testing.T) {
	t.Parallel()
	g := newGame(t)
	g.SetCatalog(catalogWith("playerMay: [remove]"))
	const key, remove = `, options: {idempotencyKey: "k"}`, `{prototypeId: "coin", quantity: 1}`
	g.change("grantItem", `input: {prototypeId: "coin", quantity: 5}`+key, "version").OK()
	ann, bob, support := game{g.Server, g.As(auth.Player, "ann"), t}, game{g.Server, g.As(auth.Player, "bob"), t}, game{g.Server, g.As(auth.Support, ""), t}

	ann.change("removeItem", "input: "+remove+key, "replayed").Is(`{"r": {"replayed": false}}`)
	ann.change("apply", `operations: [{require: {`+firstItem+`}}, {removeItem: `+remove+`}]`, "version").OK()
	ann.change("apply", `operations: [{require: {`+firstItem+`}}]`, "version").Refused(fault.Forbidden, "apply")
	ann.change("apply", `operations: [{removeItem: `+remove+`}, {grantItem: `+remove+`}]`, "version").Refused(fault.Forbidden, "grantItem")
	ann.change("updateItem", `input: {`+firstItem+`, set: {a: 1}}`, "version").Refused(fault.Forbidden, "updateItem")
	bob.change("removeItem", "input: "+remove, "version").Refused(fault.Forbidden, "only that player")
	bob.Do(`mutation { createPlayer(id: "bob", attributes: {level: 99}) { id } }`, nil).Refused(fault.Forbidden, "attributes")
	support.change("grantItem", aSword, "version").Refused(fault.InvalidInput, "reason")
	support.change("grantItem", aSword+`, options: {reason: " "}`, "version").Refused(fault.InvalidInput, "reason")
	g.bag("ann", `version quantityOf(prototypeId: "coin")`).Is(`{"r": {"version": 3, "quantityOf": 3}}`)
}

func TestEverythingIsDescribed(t *testing.T) {
	t.Parallel()
	for name, definition := range resolvers.Schema().Types {
		if definition.BuiltIn {
			continue
		}
		if definition.Description == "" {
			t.Errorf("%s has no description", name)
		}
		for _, field := range definition.Fields {
			if field.Description == "" && !strings.HasPrefix(field.Name, "__") {
				t.Errorf("%s.%s has no description", name, field.Name)
			}
		}
	}
}
