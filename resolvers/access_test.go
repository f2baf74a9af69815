package resolvers_test

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"satchel/internal/apitest"
	"satchel/internal/auth"
	"satchel/internal/fault"
	"satchel/resolvers"
)

const (
	toAnn      = `playerId: "ann", options: {reason: "test"}, `
	everyone   = "ann bob " + staff
	staff      = "reader designer " + writers
	writers    = "support server"
	everyWord  = "playerMay: [arrange, buy, claim, craft, equip, open, remove, sell, trade, transfer]"
	noSuchItem = `itemId: "none"`
	aCoin      = `[{grantItem: {prototypeId: "coin"}}]`
)

// verdict is a call of a root field, and who besides an admin may make it. The callers ann and bob are
// players; "ann?" is ann when playerMay allows. Those who may make the call get the code answer.
type verdict struct {
	call, allowed string
	answer        fault.Code
}

func operationVerdict(input, allowed string, answer fault.Code) verdict {
	return verdict{`(` + toAnn + `input: {` + input + `}) { version }`, allowed + " " + writers, answer}
}

// verdicts has a row for every root field. No call's answer depends on the calls before it.
var verdicts = map[string]verdict{
	"__schema":          {`{ queryType { name } }`, everyone, ""},
	"__type":            {`(name: "Item") { name }`, everyone, ""},
	"viewer":            {`{ id }`, everyone, ""},
	"prototype":         {`(id: "sword") { id }`, everyone, ""},
	"prototypes":        {`{ totalCount }`, everyone, ""},
	"catalog":           {`{ version }`, everyone, ""},
	"shops":             {`{ id }`, everyone, ""},
	"shop":              {`(id: "none") { id }`, everyone, ""},
	"recipes":           {`{ id }`, everyone, ""},
	"bundles":           {`{ __typename }`, everyone, ""},
	"bundle":            {`(prototypeId: "sword") { __typename }`, everyone, ""},
	"player":            {`(id: "ann") { id }`, "ann " + staff, ""},
	"inventory":         {`(playerId: "ann") { id }`, "ann " + staff, ""},
	"inventoryChanged":  {`(playerId: "ann", afterVersion: 0) { version }`, "ann " + staff, ""},
	"players":           {`{ nodes { id } }`, staff, ""},
	"playerCount":       {``, staff, ""},
	"itemTrail":         {`(playerId: "ann", ` + firstItem + `) { version }`, staff, ""},
	"catalogStatus":     {`{ __typename }`, staff, ""},
	"catalogRevisions":  {`{ __typename }`, staff, ""},
	"catalogDifference": {`(from: 0) { __typename }`, staff, ""},
	"jobs":              {`{ nodes { id } }`, staff, ""},
	"job":               {`(id: "none") { id }`, staff, ""},
	"exportPlayer":      {`(id: "ann")`, staff, ""},

	"createPlayer": {`(id: "ann") { id }`, "ann server", ""},
	"updatePlayer": {`(id: "ann", input: {set: {a: 1}}) { id }`, "server", ""},
	"erasePlayer":  {`(id: "bob")`, "", ""},
	"revokeTokens": {`(subject: "nobody")`, "", ""},
	"apply":        {`(` + toAnn + `operations: ` + aCoin + `) { version }`, writers, ""},
	"applyMany":    {`(inventories: [{playerId: "ann", operations: ` + aCoin + `}], options: {reason: "test"}) { version }`, "server", ""},
	"revertChange": {`(playerId: "ann", version: 1, options: {reason: "test", dryRun: true}) { version }`, writers, ""},
	"restore":      {`(playerId: "ann", version: 0, options: {reason: "test", dryRun: true}) { version }`, writers, ""},

	"grantItem":        operationVerdict(`prototypeId: "sword"`, "", ""),
	"updateItem":       operationVerdict(noSuchItem+`, set: {a: 1}`, "", fault.ItemNotFound),
	"replacePrototype": operationVerdict(`fromPrototypeId: "potion", toPrototypeId: "sword"`, "", fault.ItemNotFound),
	"adjustBalance":    operationVerdict(`currency: "gold", amount: 1`, "", ""),
	"setBalance":       operationVerdict(`currency: "gold", amount: 1`, "", ""),
	"reclaimBalance":   operationVerdict(`currency: "gold", amount: 1`, "", ""),
	"adjustCapacity":   operationVerdict(`slots: 1`, "", ""),
	"removeItem":       operationVerdict(noSuchItem, "ann?", fault.ItemNotFound),
	"removeItems":      operationVerdict(`where: {prototype: {ids: ["potion"]}}`, "ann?", ""),
	"buyItem":          operationVerdict(`shopId: "none", prototypeId: "sword"`, "ann?", fault.NotForSale),
	"sellItem":         operationVerdict(`shopId: "none", `+noSuchItem, "ann?", fault.NotForSale),
	"craft":            operationVerdict(`recipeId: "none"`, "ann?", fault.InvalidInput),
	"openItem":         operationVerdict(noSuchItem, "ann?", fault.ItemNotFound),
	"splitStack":       operationVerdict(noSuchItem+`, quantity: 1`, "ann?", fault.ItemNotFound),
	"mergeStacks":      operationVerdict(`fromItemId: "a", intoItemId: "b"`, "ann?", fault.ItemNotFound),
	"equip":            operationVerdict(noSuchItem+`, slot: "hand"`, "ann?", fault.ItemNotFound),
	"unequip":          operationVerdict(`slot: "hand"`, "ann?", fault.ItemNotFound),
	"moveItem":         operationVerdict(noSuchItem+`, toContainer: "pouch"`, "ann?", fault.ItemNotFound),
	"transfer":         operationVerdict(`toPlayerId: "ann", toContainer: "pouch", items: [{`+noSuchItem+`}]`, "ann?", fault.ItemNotFound),
	"claimMail":        operationVerdict(`items: [{`+noSuchItem+`}]`, "ann?", fault.ItemNotFound),
	"acceptTrade":      operationVerdict(`tradeId: "none"`, "ann?", fault.TradeNotFound),
	"declineTrade":     operationVerdict(`tradeId: "none"`, "ann?", fault.TradeNotFound),
	"cancelTrade":      operationVerdict(`tradeId: "none"`, "ann?", fault.TradeNotFound),
	// Support changes one player at a time.
	"offerTrade": {`(` + toAnn + `input: {toPlayerId: "cy", give: {items: [{` + noSuchItem + `}]}}) { version }`, "ann? server", fault.ItemNotFound},

	"createPrototype": {`(id: "sword", input: {name: "Taken"}) { id }`, "designer", fault.InvalidInput},
	"updatePrototype": {`(id: "none") { id }`, "designer", fault.PrototypeNotFound},
	"retirePrototype": {`(id: "none") { id }`, "designer", fault.PrototypeNotFound},
	"publishCatalog":  {`(files: [{name: "a.csv", base64: "aWQsbmFtZQphLEEK"}], dryRun: true) { version }`, "designer", ""},
	"rollbackCatalog": {`(revision: 1, dryRun: true) { version }`, "designer", ""},
	"reloadCatalog":   {`{ revision }`, "designer", fault.InvalidInput},

	"startApplyJob":   {`(input: {operations: ` + aCoin + `, reason: "test"}) { id }`, "server", ""},
	"startReplaceJob": {`(input: {fromPrototypeId: "potion", toPrototypeId: "sword"}) { id }`, "server", ""},
	"startHoldersJob": {`(input: {prototypeId: "coin"}) { id }`, "server", ""},
	"startCensusJob":  {`{ id }`, "server", ""},
	"cancelJob":       {`(id: "none") { id }`, "server", fault.InvalidInput},
	"resumeJob":       {`(id: "none") { id }`, "server", fault.InvalidInput},
}

// verdictGame has the players ann and cy, and a catalog that the database owns.
func verdictGame(t *testing.T, settings string) game {
	t.Helper()
	server := apitest.Start(t, apitest.Config{})
	g := game{server, server.Admin(), t}
	var files []object
	for name, text := range catalogWith(settings) {
		files = append(files, object{"name": name, "base64": []byte(text)})
	}
	g.Do(`mutation($files: [CatalogFileInput!]!) { publishCatalog(files: $files) { version } }`, vars{"files": files}).OK()
	g.Do(`mutation { ann: createPlayer(id: "ann") { id } cy: createPlayer(id: "cy") { id } }`, nil).OK()
	g.change("grantItem", `input: {prototypeId: "coin", quantity: 100}`, "version").OK()
	return g
}

// firstAnswer runs any kind of operation, a subscription included, as far as its first response.
func firstAnswer(t *testing.T, exec *resolvers.Executor, caller auth.Caller, query string) (code fault.Code, data string) {
	t.Helper()
	ctx, stop := context.WithCancel(graphql.StartOperationTrace(auth.WithCaller(t.Context(), caller)))
	defer stop()
	operation, invalid := exec.CreateOperationContext(ctx, &graphql.RawParams{Query: query})
	if invalid != nil {
		t.Fatalf("%s: %v", query, invalid)
	}
	var response *graphql.Response
	if operation.Operation.Operation == ast.Subscription {
		exec.Subscribe(ctx, operation)(func(first *graphql.Response) { response = first; stop() }, func() {})
	} else {
		next, ctx := exec.DispatchOperation(ctx, operation)
		response = next(ctx)
	}
	if len(response.Errors) > 0 {
		code = response.Errors[0].Extensions["code"].(fault.Code)
	}
	return code, string(response.Data)
}

func TestEveryRootFieldHasAVerdictForEveryRole(t *testing.T) {
	t.Parallel()
	callers := map[string]auth.Role{
		"ann": auth.Player, "bob": auth.Player, "reader": auth.Reader, "designer": auth.Designer,
		"support": auth.Support, "server": auth.Server, "admin": auth.Admin,
		// A role that is added later gets nothing until the rules name it.
		"newcomer": "newcomer",
	}
	schema := resolvers.Schema()
	for _, settings := range []string{"playerMay: []", everyWord} {
		g := verdictGame(t, settings)
		exec := resolvers.NewExecutor(g.Store, g.Catalogs, slog.New(slog.NewTextHandler(t.Output(), nil)))
		for _, root := range []*ast.Definition{schema.Query, schema.Mutation, schema.Subscription} {
			for _, field := range root.Fields {
				row, listed := verdicts[field.Name]
				if !listed {
					t.Fatalf("%s.%s has no row in verdicts", root.Name, field.Name)
				}
				allowed := strings.Fields(row.allowed)
				for name, role := range callers {
					want := fault.Forbidden
					// A field without a rule is refused even to an admin.
					if role == auth.Admin || slices.Contains(allowed, name) || settings == everyWord && slices.Contains(allowed, name+"?") {
						want = row.answer
					}
					caller := auth.Caller{ID: name, Role: role, Expires: time.Now().Add(time.Hour)}
					code, data := firstAnswer(t, exec, caller, strings.ToLower(root.Name)+"{ r: "+field.Name+row.call+"}")
					if code != want || want != "" && !slices.Contains([]string{"", "null", `{"r":null}`}, data) {
						t.Errorf("%s as %s with %.14s: code %q and %s, want code %q", field.Name, name, settings, code, data, want)
					}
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
