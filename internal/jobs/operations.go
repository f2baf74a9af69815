package jobs

import (
	"bytes"
	"cmp"
	stdjson "encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"satchel/internal/attr"
	"satchel/internal/fault"
	"satchel/inventory"
	"satchel/prototypes"
	"satchel/store"
)

// blankOperation returns the API's operation of some name, with the schema's defaults, or nil.
func blankOperation(name string) inventory.Operation {
	for _, blank := range []inventory.Operation{
		&inventory.Require{}, &inventory.GrantItem{Quantity: 1}, &inventory.RemoveItem{}, &inventory.UpdateItem{},
		&inventory.RemoveItems{}, &inventory.ReplacePrototype{}, &inventory.AdjustBalance{}, &inventory.SetBalance{},
		&inventory.ReclaimBalance{}, &inventory.BuyItem{Quantity: 1}, &inventory.SellItem{}, &inventory.Craft{Times: 1},
		&inventory.OpenItem{Quantity: 1}, &inventory.SplitStack{}, &inventory.MergeStacks{}, &inventory.Equip{},
		&inventory.Unequip{}, &inventory.AdjustCapacity{}, &inventory.MoveItem{}, &inventory.Transfer{ToContainer: "bag"},
		&inventory.ClaimMail{}, &inventory.OfferTrade{ToContainer: "bag"}, &inventory.AcceptTrade{},
		&inventory.DeclineTrade{}, &inventory.CancelTrade{},
	} {
		if blank.Name() == name {
			return blank
		}
	}
	return nil
}

func encodeOperations(operations []inventory.Operation) (string, error) {
	named := make([]map[string]inventory.Operation, len(operations))
	for i, operation := range operations {
		named[i] = map[string]inventory.Operation{operation.Name(): operation}
	}
	encoded, err := stdjson.Marshal(named)
	return string(encoded), err
}

// exactNumbers reads attributes as the API does, so that whole numbers stay whole.
var exactNumbers = json.WithUnmarshalers(json.UnmarshalFunc(func(text []byte, value *any) (err error) {
	decoder := stdjson.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err = decoder.Decode(value); err == nil {
		*value, err = attr.Normalize(*value)
	}
	return err
}))

// ParseOperations reads a JSON list of operations, written as for the API's apply.
func ParseOperations(text []byte) ([]inventory.Operation, error) {
	var named []map[string]jsontext.Value
	if err := json.Unmarshal(text, &named); err != nil {
		return nil, fault.Invalid(`operations are a JSON list such as [{"grantItem": {"prototypeId": "potion"}}]: %v`, err)
	}
	operations := make([]inventory.Operation, len(named))
	for i, fields := range named {
		if len(fields) != 1 {
			return nil, fault.AtOperation(fault.Invalid("an operation has exactly one field, and this one has %d", len(fields)), i)
		}
		for name, input := range fields {
			if operations[i] = blankOperation(name); operations[i] == nil {
				return nil, fault.AtOperation(fault.Invalid("there is no operation %.60q", name), i)
			}
			if err := fill(operations[i], input); err != nil {
				return nil, fault.AtOperation(fault.Invalid("%s: %v", name, err), i)
			}
		}
	}
	return operations, nil
}

// fill reads an operation's input. As in the API, a field that is always stored and has no default must be given:
// a setBalance without its amount would otherwise empty every purse.
func fill(blank inventory.Operation, input jsontext.Value) error {
	var defaults, given map[string]any
	stored, _ := stdjson.Marshal(blank) // A blank holds only constants.
	err := cmp.Or(json.Unmarshal(input, blank, exactNumbers, json.RejectUnknownMembers(true)), json.Unmarshal(stored, &defaults), json.Unmarshal(input, &given))
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(defaults)) {
		if value := defaults[name]; given[name] == nil && (value == nil || value == "" || value == 0.0) {
			return fmt.Errorf("%s is required", name)
		}
	}
	return nil
}

// requestFor is a job's change to one inventory. Its key makes a repeat harmless.
func requestFor(job *store.Job, ref inventory.Ref, operations []inventory.Operation, catalog *prototypes.Catalog) *inventory.Request {
	return &inventory.Request{
		Actor: inventory.Actor{ID: job.Actor, Role: inventory.JobRole}, Catalog: catalog,
		Parts:   []inventory.Part{{Ref: ref, Operations: operations}},
		Options: inventory.Options{IdempotencyKey: &job.ID, Reason: job.Reason},
	}
}

// rehearse refuses operations that are malformed, or that the catalog would refuse to every player.
func rehearse(job *store.Job, operations []inventory.Operation, catalog *prototypes.Catalog) error {
	nobody := inventory.Ref{Player: "?", Container: job.Container}
	if err := requestFor(job, nobody, operations, catalog).Prepare(); err != nil {
		return err
	}
	for i, operation := range operations {
		switch typed := operation.(type) {
		case *inventory.ReplacePrototype:
			if catalog.Resolve(typed.FromPrototypeID).ID == catalog.Resolve(typed.ToPrototypeID).ID {
				return fault.AtOperation(fault.Invalid("both ids name the same prototype"), i)
			}
		case *inventory.GrantItem, *inventory.AdjustBalance, *inventory.SetBalance, *inventory.BuyItem, *inventory.Craft:
		default:
			continue // What an empty inventory says of the others proves nothing.
		}
		request, empty := requestFor(job, nobody, operations[i:i+1], catalog), inventory.States{}
		request.Options.DryRun = true
		for _, ref := range request.Refs() {
			empty[ref] = &inventory.State{Balances: map[string]int64{}, Counters: map[string]inventory.Counter{}}
		}
		_, err := empty.Apply(request, time.Now())
		if code := fault.CodeOf(err); code == fault.InvalidInput || code == fault.PrototypeNotFound || code == fault.NotForSale {
			return fault.AtOperation(err, i)
		}
	}
	return nil
}
