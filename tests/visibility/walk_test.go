package visibility_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/vektah/gqlparser/v2/ast"

	"satchel/internal/apitest"
	"satchel/internal/auth"
	"satchel/internal/fault"
	"satchel/resolvers"
)

// guesses pairs each secret that a player could send with something like it that does not exist.
func (w *world) guesses() []string {
	return []string{
		"moonblade", "sunblade", "lunar-sabre", "solar-sabre", "enchant", "bewitch", "celestial", "infernal",
		"nocturnal", "diurnal", "eclipse", "equinox", "secret-key", "unused-key", "stranger", "nobody",
		bobsKit, bobsUnmade, w.toStranger, strings.Replace(w.toStranger, "-t", "-t9", 1),
	}
}

func quoted(texts ...string) []string {
	literals := make([]string, len(texts))
	for i, text := range texts {
		literals[i] = strconv.Quote(text)
	}
	return literals
}

// walker has the values to try. The first of each is one that works, since the walk goes on below it.
func (w *world) walker() apitest.Walker {
	prototypes := quoted("sword", "ore", "moonblade", "lunar-sabre", "parcel", "safe", "chest")
	players := quoted("ann", "stranger")
	values := map[string][]string{
		"playerId": players, "player.id": players, "createPlayer.id": players, "toPlayerId": quoted("bob"),
		"inventory.container": quoted("bank", "mailbox"), "inventoryChanged.container": quoted("bank", "mailbox"),
		"container": nil, "toContainer": quoted("bank"),
		"prototypeId": prototypes, "prototype.id": prototypes, "ids": prototypes,
		"itemId": quoted(sword, ore, kit, parcel, safe, chest, bobsKit), "item.id": quoted(sword, bobsKit),
		"fromItemId": quoted(ore, bobsKit), "intoItemId": quoted(ore, bobsKit),
		"shopId": quoted("smith"), "shop.id": quoted("smith"), "recipeId": quoted("melt", "grind", "enchant"),
		"tradeId": quoted(w.toAnn, w.fromAnn, w.toStranger), "tableId": quoted("loot"),
		"currency": quoted("gold"), "slot": quoted("hand"),
		"category": quoted("celestial"), "tags": quoted("nocturnal"), "search": quoted("moonblade"),
		"locale": quoted("de"),
		"key":    quoted("weight", "eclipse"), "keys": quoted("eclipse"), "idempotencyKey": quoted("secret-key"),
		"options": {`{dryRun: true, reason: "a walk"}`}, "first": {"12"}, "afterVersion": {"0"}, "version": {"1"},
		"fromPrototypeId": quoted("moonblade"), "toPrototypeId": quoted("moonblade"),
		"unset": quoted("eclipse"), "removeAtZero": quoted("eclipse"),
		"after": nil, "before": nil, "last": nil, "message": nil,
		"SafeInt": {"1"}, "Int": {"1"}, "JSON": {"{a: 1}"},
		// An id or a text that is not named above, as that of a new field will not be, gets every candidate.
		"ID": quoted(slices.Concat([]string{"ann", "sword", sword}, w.guesses())...), "String": quoted(w.guesses()...),
	}
	return apitest.Walker{
		T: w.t, Schema: resolvers.Schema(), Values: values,
		Always: []string{"first", "options", "afterVersion", "version", "quantity"},
	}
}

// walk is one caller's pass over the schema.
type walk struct {
	apitest.Walker
	*world
	client *apitest.Client
	// heard is given each operation and its answer.
	heard func(operation, answer string)
	// answered has each "Type.field" that was in an answer.
	answered map[string]bool
}

func (w *world) newWalk(client *apitest.Client, heard func(operation, answer string)) *walk {
	return &walk{w.walker(), w, client, heard, map[string]bool{}}
}

// over tries each of the fields of a root type with all of its arguments, and then each field below it with all
// of its own. It returns those that the caller's role may use.
func (k *walk) over(root string, fields ast.FieldList) (open ast.FieldList) {
	tried := map[*ast.FieldDefinition]bool{}
	for _, field := range fields {
		working, allowed := k.overRoot(root, field)
		if allowed {
			open = append(open, field)
		}
		if working == "" {
			continue
		}
		for _, path := range k.Paths(field.Type.Name()) {
			last := path[len(path)-1]
			if tried[last] {
				continue
			}
			tried[last] = true
			for _, call := range k.Calls(last)[1:] {
				k.send(root, working+" { "+k.Nest(path[:len(path)-1], call+k.everything(root, last))+" }")
			}
		}
	}
	return open
}

// overRoot returns the first call that had no errors, if there was one.
func (k *walk) overRoot(root string, field *ast.FieldDefinition) (working string, allowed bool) {
	selection := k.everything(root, field)
	for _, call := range k.Calls(field) {
		answer := k.send(root, call+selection)
		if regexp.MustCompile(`may not use ` + field.Name + `".*` + string(fault.Forbidden)).MatchString(answer) {
			return "", false
		}
		if working == "" && !strings.Contains(answer, `"Errors":[`) {
			working = call
		}
	}
	return working, true
}

// everything selects all that is below a field, to full depth.
func (k *walk) everything(root string, field *ast.FieldDefinition, above ...*ast.FieldDefinition) string {
	var members []string
	for _, member := range k.Fields(field.Type.Name()) {
		// A mutation that selects asOf is refused whole.
		if !slices.Contains(above, member) && (root != "mutation" || member.Name != "asOf") {
			members = append(members, k.Calls(member)[0]+k.everything(root, member, append(above, member)...))
		}
	}
	if members == nil {
		return ""
	}
	return " { __typename " + strings.Join(members, " ") + " }"
}

func (k *walk) send(root, selection string) string {
	operation := root + " { " + selection + " }"
	answer := k.answerTo(operation)
	k.heard(operation, answer)
	return answer
}

var moments = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+Z`)

// answerTo returns all that comes back, as JSON without its times.
func (k *walk) answerTo(operation string) string {
	var responses []*apitest.Response
	if strings.HasPrefix(operation, "subscription") {
		responses = k.events(operation)
	} else {
		responses = append(responses, k.client.Do(operation, nil))
	}
	for _, response := range responses {
		k.note(response.Data)
	}
	text, err := json.Marshal(responses)
	if err != nil {
		k.t.Fatal(err)
	}
	return moments.ReplaceAllString(string(text), "")
}

func (k *walk) note(data any) {
	list, _ := data.([]any)
	for _, element := range list {
		k.note(element)
	}
	object, _ := data.(map[string]any)
	for name, value := range object {
		k.answered[fmt.Sprint(object["__typename"], ".", name)] = true
		k.note(value)
	}
}

// events reads a subscription until it is refused, or has sent an inventory's latest change.
func (k *walk) events(operation string) (events []*apitest.Response) {
	ctx, cancel := context.WithTimeout(k.t.Context(), time.Minute)
	defer cancel()
	body, _ := json.Marshal(apitest.Vars{"query": operation}) // It is one string.
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, k.URL+"/graphql", bytes.NewReader(body))
	if err != nil {
		k.t.Fatal(err)
	}
	request.Header = http.Header{
		"Content-Type": {"application/json"}, "Accept": {"text/event-stream"},
		"Authorization": {"Bearer " + k.client.Token},
	}
	stream, err := http.DefaultClient.Do(request)
	if err != nil {
		k.t.Fatal(err)
	}
	defer stream.Body.Close() //nolint:errcheck // only read
	for lines := bufio.NewScanner(stream.Body); lines.Scan(); {
		event := new(apitest.Response)
		if json.Unmarshal(bytes.TrimPrefix(lines.Bytes(), []byte("data: ")), event) != nil {
			continue
		}
		events = append(events, event)
		if event.Errors != nil || k.isLatest(event) {
			return events
		}
	}
	k.t.Fatalf("the walk cannot tell when it has heard all of %s", operation)
	return nil
}

func (k *walk) isLatest(event *apitest.Response) bool {
	change, _ := event.At("inventoryChanged").(map[string]any)
	now := k.server.Do(fmt.Sprintf(`{ inventory(playerId: %q, container: %q) { version } }`,
		change["playerId"], change["container"]), nil)
	return fmt.Sprint(change["version"]) == fmt.Sprint(now.At("inventory.version"))
}

// secretsIn returns those that an answer has, and that its operation did not send.
func secretsIn(operation, answer string) []string {
	return slices.DeleteFunc(slices.Clone(secrets), func(secret string) bool {
		return !strings.Contains(answer, secret) || strings.Contains(operation, secret)
	})
}

// leakFinder fails the test for the first answer that has each secret.
func leakFinder(t *testing.T) func(operation, answer string) {
	reported := map[string]bool{}
	return func(operation, answer string) {
		for _, secret := range secretsIn(operation, answer) {
			if !reported[secret] {
				at := strings.Index(answer, secret)
				t.Errorf("%.150s…\nshows %q after …%s", operation, secret, answer[max(at-120, 0):at])
			}
			reported[secret] = true
		}
	}
}

var roots = map[string]string{"query": "Query", "mutation": "Mutation", "subscription": "Subscription"}

func TestAPlayerWhoWalksTheSchemaFindsNoSecret(t *testing.T) {
	w := newWorld(t)
	findLeaks, unguess := leakFinder(t), strings.NewReplacer(w.guesses()...)
	var player *walk
	player = w.newWalk(w.ann, func(operation, answer string) {
		findLeaks(operation, answer)
		if twin := unguess.Replace(operation); twin != operation {
			if got, want := unguess.Replace(answer), unguess.Replace(player.answerTo(twin)); got != want {
				t.Errorf("%.250s…\ntells a right guess from a wrong one:\n%.300s\n%.300s", operation, got, want)
			}
		}
	})
	unanswered := map[string]bool{}
	var open ast.FieldList
	for root, typeName := range roots {
		for _, field := range player.over(root, player.Fields(typeName)) {
			if root == "query" {
				open = append(open, field)
			}
			for _, path := range player.Paths(field.Type.Name()) {
				path = append(apitest.Path{field}, path...)
				unanswered[path[len(path)-2].Type.Name()+"."+path[len(path)-1].Name] = true
			}
		}
	}
	maps.DeleteFunc(unanswered, func(field string, _ bool) bool { return player.answered[field] })
	if len(unanswered) > 0 {
		t.Errorf("no answer had %v; add what they need to the world or to the walker's values",
			slices.Sorted(maps.Keys(unanswered)))
	}
	findLeaks("", player.answerTo(`{ __schema { types { name description enumValues { name description }
		fields { name description args { description defaultValue } } inputFields { name description } } } }`))

	unfound := slices.Clone(secrets)
	staff := w.newWalk(w.support, func(operation, answer string) {
		found := secretsIn(operation, answer)
		unfound = slices.DeleteFunc(unfound, func(secret string) bool { return slices.Contains(found, secret) })
	})
	staff.Values["player.id"] = quoted("ann", "bob")
	staff.over("query", open)
	if len(unfound) > 0 {
		t.Errorf("staff do not find %q through the same fields, so the walk shows nothing about them", unfound)
	}
}

// Each change is undone, so that the next finds the same items.
func TestAPlayerWhoMakesEveryChangeFindsNoSecret(t *testing.T) {
	w := newWorld(t)
	findLeaks := leakFinder(t)
	made := 0
	receipt := regexp.MustCompile(`^\[\{"Data":\{"\w+":\{"__typename":"Receipt"`)
	player := w.newWalk(w.ann, func(operation, answer string) {
		findLeaks(operation, answer)
		if receipt.MatchString(answer) {
			made++
			w.undoLatest(operation)
		}
	})
	// The parcel and the chest would really give ann the hidden prototype.
	player.Values["itemId"] = quoted(sword, ore, kit, safe, bobsKit)
	player.Values["options"] = []string{"{}"}
	for _, field := range player.Fields("Mutation") {
		player.overRoot("mutation", field)
	}
	if made < len(player.Fields("Operation")) {
		t.Errorf("only %d changes were made", made)
	}
}

func (w *world) undoLatest(operation string) {
	version := w.ann.Do(`{ inventory(playerId: "ann") { version } }`, nil).Int("inventory.version")
	undone := w.mutate(w.As(auth.Admin, "secret-agent"), "version",
		`revertChange(playerId: "ann", version: %d, options: {reason: "Secret note"})`, version)
	if undone.Errors != nil {
		w.t.Fatalf("%.150s… cannot be undone: %+v", operation, undone.Errors)
	}
}
