package jobs

import (
	"bytes"
	stdjson "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"time"

	"satchel/internal/attr"
	"satchel/internal/fault"
	"satchel/inventory"
	"satchel/prototypes"
	"satchel/store"
)

// blankOperation returns the operation of some name, or nil.
func blankOperation(name string) inventory.Operation {
	for _, blank := range []inventory.Operation{
		&inventory.Require{}, &inventory.GrantItem{}, &inventory.RemoveItem{}, &inventory.UpdateItem{},
		&inventory.RemoveItems{}, &inventory.ReplacePrototype{}, &inventory.AdjustBalance{}, &inventory.SetBalance{},
		&inventory.ReclaimBalance{}, &inventory.BuyItem{}, &inventory.SellItem{}, &inventory.Craft{},
		&inventory.OpenItem{}, &inventory.SplitStack{}, &inventory.MergeStacks{}, &inventory.Equip{},
		&inventory.Unequip{}, &inventory.AdjustCapacity{}, &inventory.MoveItem{}, &inventory.Transfer{},
		&inventory.ClaimMail{}, &inventory.OfferTrade{}, &inventory.AcceptTrade{},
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

// decodeOperations reads what encodeOperations wrote.
func decodeOperations(stored string) ([]inventory.Operation, error) {
	var named []map[string]jsontext.Value
	if err := json.Unmarshal([]byte(stored), &named); err != nil {
		return nil, fmt.Errorf("read a job's operations: %w", err)
	}
	var operations []inventory.Operation
	for _, one := range named {
		for name, input := range one {
			operation := blankOperation(name)
			if operation == nil {
				return nil, fault.Invalid("this Satchel is too old for a job with the operation %s", name)
			}
			if err := json.Unmarshal(input, operation, exactNumbers, json.RejectUnknownMembers(true)); err != nil {
				return nil, fmt.Errorf("read a job's %s: %w", name, err)
			}
			operations = append(operations, operation)
		}
	}
	return operations, nil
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
