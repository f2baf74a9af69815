package jobs_test

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"satchel/internal/apitest"
	"satchel/internal/fault"
	"satchel/internal/mongotest"
)

// sheddable is the address through which shed turns commands away.
func (w world) sheddable() string { return w.URI + "&appName=" + w.Database }

// shed has MongoDB refuse commands without the labels after which the driver would send them again by itself.
func (w world) shed(mode any) (off func()) {
	return mongotest.FailCommand(w.t, w.Database, mode, bson.M{
		"errorCode": 462, "errorLabels": bson.A{},
		"failCommands": bson.A{"find", "getMore", "aggregate", "count", "distinct", "insert", "update", "findAndModify", "delete"},
	})
}

func TestShedLoadIsNobodysFailure(t *testing.T) {
	w := newWorld(t)
	players := w.crowd(30)
	w.runner(w.sheddable())
	off := w.shed(bson.M{"activationProbability": 0.2})
	id := w.start(payAll)
	w.finished(id, "status")
	off()
	w.wantPaidOnce(id, players)
}

func TestARequestIsUnavailableWhicheverOfItsCommandsIsShed(t *testing.T) {
	w := newWorld(t)
	w.seed(nil, "ann", "bob", "gone")
	job := w.start(payAll)
	config := w.Config
	config.URI, config.Timeout, config.Catalog = w.sheddable(), time.Second, nil
	admin := apitest.Start(t, config).Admin()
	const publish = `mutation($files: [CatalogFileInput!]!) { r: publishCatalog(files: $files) { version } }`
	files := []apitest.Vars{
		{"name": "items.csv", "base64": []byte("id,name\naxe,Axe\n")},
		{"name": "catalog.yaml", "base64": []byte("currencies: [{id: gold, tradable: true}]")},
	}
	for i, request := range []string{
		publish,
		`mutation { r: createPlayer(id: "new") { id } }`,
		`mutation { r: updatePlayer(id: "ann", input: {set: {level: 2}}) { id } }`,
		`mutation { r: adjustBalance(playerId: "ann", input: {currency: "gold", amount: 9}, KEY) { inventory { version } } }`,
		`mutation { r: transfer(playerId: "ann", input: {toPlayerId: "bob", currencies: [{currency: "gold", amount: 4}]}, KEY) { version } }`,
		`mutation { r: offerTrade(playerId: "bob", input: {toPlayerId: "ann", want: {prototypes: [{prototypeId: "axe"}]}}, KEY) { trades { id } } }`,
		`mutation { r: restore(playerId: "ann", version: 1, KEY) { version } }`,
		`mutation { r: startApplyJob(idempotencyKey: "k", input: {` + tenGold + `, playerIds: ["ann"]}) { id } }`,
		`mutation { r: cancelJob(id: "` + job + `") { id } }`,
		`mutation { r: erasePlayer(id: "gone", idempotencyKey: "k") }`,
		`{ r: player(id: "ann") { formerContainers inventories { itemCount } trades { nodes { id } } } }`,
		`{ r: inventory(playerId: "ann") { history { nodes { version } } asOf(version: 1) { version } } }`,
		`{ r: players { nodes { id } } playerCount }`,
		`{ r: jobs { nodes { results { nodes { code } } changedPlayers { nodes } } } }`,
		`{ r: catalogRevisions { number } }`,
		`{ r: exportPlayer(id: "ann") }`,
	} {
		request = strings.ReplaceAll(request, "KEY", `options: {idempotencyKey: "`+strconv.Itoa(i)+`"}`)
		for allowed := 0; ; allowed++ {
			off := w.shed(bson.M{"skip": allowed})
			response := admin.Do(request, apitest.Vars{"files": files})
			off()
			if response.Code() == "" && response.At("r") != nil {
				break
			}
			if response.Code() != fault.Unavailable || allowed == 100 {
				t.Fatalf("after %d commands, %s got %+v", allowed, request, response.Errors)
			}
		}
	}
	w.Do(`{ r: inventory(playerId: "ann") { version balance(currency: "gold") } }`, nil).Is(`{"r": {"version": 3, "balance": 9}}`)
}
