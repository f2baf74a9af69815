package main

import (
	"strings"

	"satchel/internal/bench"
)

// call is one root field with its selection. A value aliased keep_name becomes <name> in later calls.
type call struct{ about, field string }

func (c call) root() string { return c.field[:strings.IndexAny(c.field, "( ")] }

const (
	itemPage   = `{ totalCount nodes { ` + bench.ItemFields + ` } }`
	typePage   = `{ totalCount nodes { id name price attributes } }`
	change     = `{ version at actor reason operations { name } items { itemId before { quantity } after { quantity ownAttributes } } }`
	changePage = `{ nodes ` + change + ` }`
	pastPage   = `{ itemCount items { itemId quantity prototype { name } } }`
	goods      = `{ items { quantity prototype { name } } currencies { currency amount } }`
	difference = `{ summary added removed changed { prototypeId field before after } }`
	weapons    = `prototype: {category: "weapon"}, attributes: [{key: "power", gte: 100}]`
	addGold    = `{adjustBalance: {currency: "gold", amount: 1}}`
)

// firstChange is the only one that the history's filters match, so each of them has to pass all the later ones.
var (
	firstChange = call{setUp, `grantItem(playerId: "player0", input: {prototypeId: "item998"}, options: {idempotencyKey: "first"}) {
		keep_early: version items { keep_relic: itemId } inventory { history(first: 1) { nodes { keep_then: at } } } }`}
	laterChange = call{setUp, `updateItem(playerId: "player0", input: {itemId: "<blade>", increment: {power: 1}}) { version }`}
)

func ofBag(about, selection string) call {
	return call{about, `inventory(playerId: "player0") { ` + selection + ` }`}
}

// reads change nothing.
var reads = []call{
	{"", `viewer { id role }`},
	{"", `__schema { types { name fields { name args { name } type { name ofType { name } } } } }`},
	{"", `player(id: "player0") { attributes inventories { itemCount } mailbox { itemCount } purchasesLeft(shopId: "smith", prototypeId: "ore") }`},
	{"", `players { nodes { id } }`},
	{"", `playerCount `},
	{"by prefix, with inventories", `players(prefix: "player9") { nodes { id inventory { itemCount items(first: 5) ` + itemPage + ` } } }`},
	ofBag("counts and balances", `version itemCount capacity balances { currency amount } rollsSinceRare(tableId: "loot")`),
	ofBag("one item", `item(id: "<blade>") { attributes }`),
	ofBag("quantityOf", `quantityOf(prototypeId: "ore")`),
	ofBag("equipment", `equipment { id }`),
	ofBag("first page", `items `+itemPage),
	ofBag("last page", `items(last: 50) `+itemPage),
	ofBag("middle page", `items(offset: <halfway>) `+itemPage),
	ofBag("500 items", `items(first: 500) `+itemPage),
	ofBag("filtered", `items(where: {`+weapons+`}) `+itemPage),
	ofBag("by inherited attribute", `items(where: {attributes: [{key: "attack", gte: 100}]}) `+itemPage),
	ofBag("searched", `items(where: {prototype: {search: "number 7"}}) `+itemPage),
	ofBag("sorted by name", `items(orderBy: {field: NAME}) `+itemPage),
	ofBag("sorted by attribute", `items(orderBy: {field: ATTRIBUTE, key: "power"}) `+itemPage),
	ofBag("filtered and sorted", `items(where: {`+weapons+`}, orderBy: {field: PRICE, direction: DESC}) `+itemPage),
	ofBag("canCraft", `canCraft(recipeId: "forge")`),
	ofBag("recipes", `recipes { recipe { id } craftable refusal }`),
	ofBag("history", `history `+changePage),
	ofBag("history since", `history(where: {since: "<then>"}) `+changePage),
	ofBag("history until", `history(where: {until: "<then>"}) `+changePage),
	ofBag("history of an item", `history(where: {itemId: "<relic>"}) `+changePage),
	ofBag("history of a prototype", `history(where: {prototypeId: "item998"}) `+changePage),
	ofBag("history by key", `history(where: {idempotencyKey: "first"}) `+changePage),
	ofBag("oldest changes", `changes(afterVersion: <early>) `+change),
	ofBag("as of a fifth of the history ago", `asOf(version: <lately>) `+pastPage),
	ofBag("as of its start, by time", `asOf(time: "<then>") `+pastPage),
	{"an old item", `itemTrail(playerId: "player0", itemId: "<relic>") ` + change},
	{"a busy item", `itemTrail(playerId: "player0", itemId: "<blade>") ` + change},
	{"", `exportPlayer(id: "player0")`},
	{"a fifth of the history, dry run", `restore(playerId: "player0", version: <lately>, options: {dryRun: true}) { version }`},
	{"the oldest, dry run", `revertChange(playerId: "player0", version: <early>, options: {dryRun: true}) { version }`},

	{"", `prototype(id: "item7") { name attributes }`},
	{"", `prototypes ` + typePage},
	{"searched", `prototypes(where: {search: "number 7"}) ` + typePage},
	{"sorted by name", `prototypes(orderBy: {field: NAME}) ` + typePage},
	{"filtered and sorted", `prototypes(where: {attributes: [{key: "attack", gte: <round>}]}, orderBy: {field: ATTRIBUTE, key: "attack"}) ` + typePage},
	{"", `catalog { version categories containers { id } currencies { id } slots { id } }`},
	{"", `shops { id offerCount }`},
	{"", `shop(id: "market") { offers { price buyBackPrice prototype { name } } }`},
	{"", `recipes { id consumes ` + goods + ` produces ` + goods + ` }`},
	{"", `bundles { prototype { name } contents ` + goods + ` }`},
	{"odds", `bundle(prototypeId: "item0") { table { slotsNeeded odds { chance expected prototype { name } } } }`},
	{"", `catalogStatus { revision problem warnings }`},
	{"", `catalogRevisions { number version prototypeCount }`},
	{"", `catalogDifference(from: 1) ` + difference},

	{"with results", `jobs(kind: HOLDERS) { nodes { status results { nodes { playerId quantity } } } }`},
	{"", `jobs { nodes { id status processed } }`},
	{setUp, `jobs(kind: CENSUS) { nodes { keep_census: id } }`},
	{"a census", `job(id: "<census>") { census { itemCount prototypes { quantity holders prototype { name } } } }`},
}

// reload needs a server that has --catalog.
var reload = call{"", `reloadCatalog { revision }`}

var cancelJob = call{"", `cancelJob(id: "<job>") { status }`}

// writes follow the table of operations. The calls of one entry are taken in turn, since each needs the one before.
var writes = [][]call{
	{{"trades", `player(id: "player0") { trades { nodes { status give { items { itemId } } } } }`}},
	{
		{"", `apply(playerId: "player0", operations: [` + addGold + `, {grantItem: {prototypeId: "blade"}}]) { keep_version: version }`},
		{"", `revertChange(playerId: "player0", version: <version>) { version }`},
	},
	{
		{"", `applyMany(inventories: [{playerId: "player0", operations: [` + addGold + `]}, {playerId: "player1", operations: [` + addGold + `]}]) { version }`},
		{setUp, `inventory(playerId: "player0") { keep_version: version }`},
		laterChange,
		{"", `restore(playerId: "player0", version: <version>) { version }`},
	},
	{{"an old key again", firstChange.field}},
	{{"", `updatePlayer(id: "player0", input: {set: {level: <round>}}) { attributes }`}},
	{{"with its wait for the next second", `revokeTokens(subject: "player3<round>")`}},
	{{"", `erasePlayer(id: "player2<round>")`}, {"", `createPlayer(id: "player2<round>") { id }`}},
	{
		{"", `createPrototype(id: "novelty", input: {name: "Novelty"}) { id }`},
		{"", `updatePrototype(id: "novelty", input: {price: 5}) { id }`},
		{"", `retirePrototype(id: "novelty") { id }`},
		{"", `rollbackCatalog(revision: 1) { difference ` + difference + ` }`},
		{setUp, `rollbackCatalog(revision: 2) { revision }`},
		{setUp, `updatePrototype(id: "item1", input: {price: 5}) { id }`},
		{"", `publishCatalog(files: [{name: "items.csv", base64: "<table>"}, {name: "economy.csv", base64: "<economy>"}]) { difference ` + difference + ` }`},
	},
	{
		{"", `startApplyJob(input: {operations: [` + addGold + `], reason: "Benchmark"}) { keep_job: id }`}, cancelJob,
		{"", `resumeJob(id: "<job>") { status }`}, cancelJob,
		{"", `startReplaceJob(input: {fromPrototypeId: "item996", toPrototypeId: "item997"}) { keep_job: id }`}, cancelJob,
		{"", `startHoldersJob(input: {prototypeId: "item997"}) { keep_job: id }`}, cancelJob,
		{"", `startCensusJob { keep_job: id }`}, cancelJob,
	},
}
