package inventory_test

import (
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"satchel/internal/attr"
	"satchel/internal/fault"
	"satchel/inventory"
	"satchel/prototypes"
)

var (
	bag    = inventory.Ref{Player: "ann", Container: "bag"}
	origin = bag.Origin()
)

func newRequest(t *testing.T, operations ...inventory.Operation) *inventory.Request {
	t.Helper()
	catalog, err := prototypes.New(prototypes.Settings{Containers: []prototypes.Container{{ID: "bag", Capacity: 5}}},
		[]prototypes.Prototype{
			{ID: "sword", MaxStack: 1, Attributes: attr.Map{"health": int64(100), "name": "Sword"}},
			{ID: "potion", MaxStack: 10, FormerIDs: []string{"elixir"}},
			{ID: "old", MaxStack: 1, Retired: true},
		})
	if err != nil {
		t.Fatal(err)
	}
	return &inventory.Request{Catalog: catalog, Parts: []inventory.Part{{Ref: bag, Operations: operations}}}
}

// decide runs a request on a sword, 8 potions under a former id and an item with no prototype.
// It returns the items afterwards, or the refusal's code and operation.
func decide(t *testing.T, request *inventory.Request) string {
	t.Helper()
	start := func() inventory.States {
		return inventory.States{bag: {Count: 3, LastSeq: 3, Items: []*inventory.Item{
			{ID: origin.ID(1), Seq: 1, PrototypeID: "sword", Quantity: 1},
			{ID: origin.ID(2), Seq: 2, PrototypeID: "elixir", Quantity: 8},
			{ID: origin.ID(3), Seq: 3, PrototypeID: "gone", Quantity: 1},
		}}}
	}
	states, err := start(), request.Prepare()
	if err == nil {
		_, err = states.Apply(request, time.Time{})
	}
	if refusal, refused := errors.AsType[*fault.Error](err); refused {
		if !reflect.DeepEqual(states, start()) {
			t.Errorf("the refusal %q changed the state", err)
		}
		if refusal.Operation != nil {
			return fmt.Sprint(refusal.Code, " at ", *refusal.Operation)
		}
		return string(refusal.Code)
	}
	var items []string
	for _, item := range states[bag].Items {
		items = append(items, strings.TrimSuffix(fmt.Sprintf("%s*%d%v", item.PrototypeID, item.Quantity, item.Attributes), "map[]"))
	}
	return strings.Join(items, " ")
}

func grant(id string, quantity int64) *inventory.GrantItem {
	return &inventory.GrantItem{PrototypeID: id, Quantity: quantity}
}

func spend(id string, quantity int64) *inventory.RemoveItem {
	return &inventory.RemoveItem{PrototypeID: &id, Quantity: &quantity}
}

func TestOperations(t *testing.T) {
	t.Parallel()
	type ops = []inventory.Operation
	sword, health := origin.ID(1), func(value any) attr.Map { return attr.Map{"health": value} }
	for name, c := range map[string]struct {
		operations ops
		want       string
	}{
		"fill a stack first":    {ops{grant("potion", 13)}, "sword*1 elixir*10 gone*1 potion*10 potion*1"},
		"other attributes":      {ops{&inventory.GrantItem{PrototypeID: "elixir", Quantity: 1, Attributes: health(true)}}, "sword*1 elixir*8 gone*1 potion*1map[health:true]"},
		"one too many":          {ops{grant("potion", 23)}, "INVENTORY_FULL at 0"},
		"removal makes room":    {ops{spend("gone", 1), grant("sword", 3)}, "sword*1 elixir*8 sword*1 sword*1 sword*1"},
		"retired":               {ops{grant("old", 1)}, "PROTOTYPE_NOT_FOUND at 0"},
		"unknown":               {ops{spend("what", 1)}, "PROTOTYPE_NOT_FOUND at 0"},
		"zero":                  {ops{grant("sword", 0)}, "INVALID_INPUT at 0"},
		"negative":              {ops{&inventory.RemoveItem{ItemID: &sword, Quantity: new(int64(-1))}}, "INVALID_INPUT at 0"},
		"overflowing quantity":  {ops{grant("potion", math.MaxInt64)}, "LIMIT_EXCEEDED at 0"},
		"oldest stack first":    {ops{grant("potion", 5), spend("potion", 11)}, "sword*1 gone*1 potion*2"},
		"grant, then overspend": {ops{grant("potion", 1), spend("potion", 10)}, "INSUFFICIENT_QUANTITY at 1"},
		"remove twice":          {ops{&inventory.RemoveItem{ItemID: &sword}, &inventory.RemoveItem{ItemID: &sword}}, "ITEM_NOT_FOUND at 1"},
		"remove nothing":        {ops{&inventory.RemoveItem{}}, "INVALID_INPUT at 0"},
		"increment inherited":   {ops{&inventory.UpdateItem{ItemID: sword, Increment: health(int64(-62))}}, "sword*1map[health:38] elixir*8 gone*1"},
		"clamp":                 {ops{&inventory.UpdateItem{ItemID: sword, Increment: health(9.5), Max: health(int64(105))}}, "sword*1map[health:105] elixir*8 gone*1"},
		"remove at zero":        {ops{&inventory.UpdateItem{ItemID: sword, Increment: health(int64(-100)), RemoveAtZero: new("health")}}, "elixir*8 gone*1"},
		"inexact sum":           {ops{&inventory.UpdateItem{ItemID: sword, Increment: health(int64(math.MaxInt64))}}, "LIMIT_EXCEEDED at 0"},
		"increment text":        {ops{&inventory.UpdateItem{ItemID: sword, Increment: attr.Map{"name": int64(1)}}}, "INVALID_INPUT at 0"},
		"set and unset":         {ops{&inventory.UpdateItem{ItemID: sword, Set: health(nil), Unset: []string{"health"}}}, "INVALID_INPUT at 0"},
		"operator as key":       {ops{&inventory.UpdateItem{ItemID: sword, Set: health(attr.Map{"$gt": int64(0)})}}, "INVALID_INPUT at 0"},
		"require inherited":     {ops{&inventory.Require{ItemID: sword, Attributes: []attr.Filter{{Key: "health", Gte: new(100.0)}}}}, "sword*1 elixir*8 gone*1"},
		"require fails":         {ops{&inventory.Require{ItemID: sword, Attributes: []attr.Filter{{Key: "name", Gte: new(0.0)}}}}, "CONDITION_FAILED at 0"},
	} {
		if got := decide(t, newRequest(t, c.operations...)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestRequests(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		edit func(*inventory.Request)
		want string
	}{
		"dry run":             {func(r *inventory.Request) { r.Options.DryRun = true }, "sword*1 elixir*8 gone*1"},
		"no parts":            {func(r *inventory.Request) { r.Parts = nil }, "INVALID_INPUT"},
		"no operations":       {func(r *inventory.Request) { r.Parts[0].Operations = nil }, "INVALID_INPUT"},
		"one inventory twice": {func(r *inventory.Request) { r.Parts = append(r.Parts, r.Parts[0]) }, "INVALID_INPUT"},
		"unknown container":   {func(r *inventory.Request) { r.Parts[0].Ref.Container = "vault" }, "INVALID_INPUT"},
		"separator in an id":  {func(r *inventory.Request) { r.Parts[0].Ref.Player = "7" + inventory.Separator + "1" }, "INVALID_INPUT"},
		"other version":       {func(r *inventory.Request) { r.Parts[0].IfVersion = new(int64(1)) }, "VERSION_CONFLICT"},
		"permanent, no key":   {func(r *inventory.Request) { r.Options.Permanent = true }, "INVALID_INPUT"},
		"empty key":           {func(r *inventory.Request) { r.Options.IdempotencyKey = new("") }, "INVALID_INPUT"},
		"long reason":         {func(r *inventory.Request) { r.Options.Reason = strings.Repeat("x", inventory.MaxReasonBytes+1) }, "LIMIT_EXCEEDED"},
	} {
		request := newRequest(t, grant("sword", 1))
		c.edit(request)
		if got := decide(t, request); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

// Databases hold these values: a change to any of them takes a migration.
func TestStoredValuesNeverChange(t *testing.T) {
	t.Parallel()
	id, one := origin.ID(1), attr.Map{"n": int64(1)}
	request := newRequest(t, &inventory.GrantItem{PrototypeID: "potion", Quantity: 5, Attributes: attr.Map{"b": "<é>", "a": []any{1.5, nil}}}, grant("sword", 1), spend("potion", 1),
		&inventory.UpdateItem{ItemID: id, Set: attr.Map{"x.y": true}, Increment: one, Unset: []string{"b"}, Min: one, Max: one, RemoveAtZero: new("n")},
		&inventory.Require{ItemID: id, Attributes: []attr.Filter{{Key: "n", Eq: int64(1), Gte: new(0.0), Lte: new(2.0)}}}, &inventory.RemoveItem{ItemID: new(origin.ID(2))})
	request.Options.IdempotencyKey = new("order-1")
	if err := request.Prepare(); err != nil {
		t.Fatal(err)
	}
	// The fingerprint is taken. The potion has no attribute by this name to reach zero.
	request.Parts[0].Operations[3].(*inventory.UpdateItem).RemoveAtZero = nil
	states := inventory.States{bag: {}}
	outcome, err := states.Apply(request, time.Time{})
	if err != nil {
		t.Fatal(err)
	}
	key := outcome.Changes[0].Key
	got := fmt.Sprintln(states[bag].Items[0].ID, key.Name, hex.EncodeToString(key.Fingerprint[:]), states[bag].Bytes)
	if want := "xdwne456v16e1b6w49w0-1 sorder-1 a8e7bae97b6872bcfa447c53 177\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
}

func TestOriginKnowsOnlyItsOwnIDs(t *testing.T) {
	t.Parallel()
	other := inventory.Ref{Player: "an", Container: "nbag"}.Origin()
	for id, want := range map[string]int64{origin.ID(42): 42, other.ID(42): 0, string(origin[:]) + "-042": 0, "": 0} {
		if got := origin.Seq(id); got != want {
			t.Errorf("Seq(%q) = %d, want %d", id, got, want)
		}
	}
}
