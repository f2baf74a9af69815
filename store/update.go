package store

import (
	"cmp"
	"slices"
	"strconv"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/x/bsonx/bsoncore"

	"satchel/internal/attr"
	"satchel/inventory"
)

// modifiers builds an update document.
type modifiers struct {
	sets, unsets, pushes, pulls bson.D
}

func (m *modifiers) set(path string, value any) {
	m.sets = append(m.sets, bson.E{Key: path, Value: value})
}

func (m *modifiers) unset(path string) { m.unsets = append(m.unsets, bson.E{Key: path, Value: 1}) }

// put sets a value, or unsets it if it is nil.
func (m *modifiers) put(path string, value any) {
	if value == nil {
		m.unset(path)
	} else {
		m.set(path, value)
	}
}

// unlessZero returns nil for a value that is stored by its absence.
func unlessZero[T comparable](value T) any {
	if value == *new(T) {
		return nil
	}
	return value
}

func (m *modifiers) push(path string, how bson.D) {
	m.pushes = append(m.pushes, bson.E{Key: path, Value: how})
}

func (m *modifiers) edit(under string, edits []attr.Edit) {
	for _, edit := range edits {
		if path := under + "." + edit.Path; edit.Remove {
			m.unset(path)
		} else {
			m.set(path, encodeAttribute(edit.Value))
		}
	}
}

func (m *modifiers) document() bson.D {
	return slices.DeleteFunc(doc("$set", m.sets, "$unset", m.unsets, "$push", m.pushes, "$pull", m.pulls),
		func(modifier bson.E) bool { return len(modifier.Value.(bson.D)) == 0 }) //nolint:forcetypeassert // see above
}

// netChange is what several changes to one inventory come to.
type netChange struct {
	// existing are the edited and removed items, in order.
	existing []inventory.ItemChange
	removed  []int64
	added    []bson.Raw
}

func (r *record) netChange() netChange {
	var all []inventory.ItemChange
	places := map[int64]int{}
	note := func(item inventory.ItemChange) {
		if place, seen := places[item.Item().Seq]; seen {
			all[place].After = item.After
		} else {
			places[item.Item().Seq], all = len(all), append(all, item)
		}
	}
	for _, change := range r.changes {
		for _, item := range change.Expired {
			note(inventory.ItemChange{Before: item})
		}
		for _, item := range change.Items {
			note(item)
		}
	}
	all = slices.DeleteFunc(all, func(item inventory.ItemChange) bool { return item.Item() == nil })
	slices.SortFunc(all, func(a, b inventory.ItemChange) int { return cmp.Compare(a.Item().Seq, b.Item().Seq) })
	net := netChange{added: []bson.Raw{}}
	for _, item := range all {
		if item.Before == nil {
			net.added = append(net.added, encodeItem(item.After, &r.origin))
			continue
		}
		if net.existing = append(net.existing, item); item.After == nil {
			net.removed = append(net.removed, item.Before.Seq)
		}
	}
	return net
}

// guarded returns an update that matches only the version and fence that were read, so that sending it twice is safe.
func (r *record) guarded() *mongo.UpdateOneModel {
	if !r.stored {
		// No document has this version, so one that has appeared since gives a duplicate key.
		return mongo.NewUpdateOneModel().SetFilter(doc("_id", r.ref.Key(), fieldVersion, -1)).SetUpsert(true)
	}
	guard := doc("_id", r.ref.Key(), fieldVersion, r.before.Version)
	if r.need.Keys != nil {
		guard = append(guard, bson.E{Key: fieldFence, Value: r.fence.encode()})
	}
	return mongo.NewUpdateOneModel().SetFilter(guard)
}

// touching returns modifiers that leave the contents alone, and start an empty document if there is none.
func touching(modifier string, fields bson.D) bson.D {
	return doc(modifier, fields, "$setOnInsert", doc(fieldVersion, int64(0), fieldItems, bson.A{}, fieldEntries, bson.A{}, fieldVacant, true))
}

// maxEditsInPlace is where splicing the array gets cheaper: MongoDB walks it once for each $set by position.
const maxEditsInPlace = 256

// update returns the one atomic update that makes the record's changes and appends their entries.
func (r *record) update() *mongo.UpdateOneModel {
	model := r.guarded()
	if r.changes == nil {
		return model.SetUpdate(touching("$set", doc(fieldFence, r.nextFence.encode())))
	}
	net := r.netChange()
	edited := len(net.existing) - len(net.removed)
	if edited > maxEditsInPlace || net.removed != nil && edited+len(net.added) > 0 {
		return model.SetUpdate(r.pipeline(net))
	}
	return model.SetUpdate(r.modifiers(net))
}

// bookkeeping returns the fields, other than items and entries, that have changed. One that is nil is to go.
func (r *record) bookkeeping() bson.D {
	entryBytes := r.entryBytes - r.copied.bytes
	for _, entry := range r.entries {
		entryBytes += len(entry)
	}
	fields := doc(fieldVersion, r.after.Version, fieldEntryBytes, entryBytes)
	note := func(name string, changed bool, value any) {
		if changed {
			fields = append(fields, bson.E{Key: name, Value: value})
		}
	}
	note(fieldCount, r.after.Count != r.before.Count, r.after.Count)
	note(fieldLastSeq, r.after.LastSeq != r.before.LastSeq, r.after.LastSeq)
	note(fieldItemBytes, r.after.Bytes != r.before.Bytes, r.after.Bytes)
	note(fieldArchived, r.copied.through != 0, r.copied.through)
	note(fieldExtraCapacity, r.after.ExtraCapacity != r.before.ExtraCapacity, unlessZero(r.after.ExtraCapacity))
	note(fieldGifts, r.after.Gifts != r.before.Gifts, unlessZero(r.after.Gifts))
	note(fieldNextExpiry, !r.after.NextExpiry.Equal(r.before.NextExpiry), unlessZero(r.after.NextExpiry))
	note(fieldFence, r.nextFence != nil, r.nextFence.encode())
	note(fieldVacant, r.vacant, nil)
	for _, currency := range differing(r.before.Balances, r.after.Balances) {
		note(fieldBalances+"."+fieldName(currency), true, unlessZero(r.after.Balances[currency]))
	}
	for _, name := range differing(r.before.Counters, r.after.Counters) {
		note(fieldCounters+"."+fieldName(name), true, encodeCounter(r.after.Counters[name]))
	}
	return fields
}

func differing[V comparable](before, after map[string]V) (keys []string) {
	for _, side := range []map[string]V{before, after} {
		for key := range side {
			if before[key] != after[key] {
				keys = append(keys, key)
			}
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

func encodeCounter(counter inventory.Counter) any {
	if counter == (inventory.Counter{}) {
		return nil
	}
	return bson.A{counter.Period, counter.Count}
}

func decodeCounter(stored bsoncore.Value) inventory.Counter {
	return inventory.Counter{Period: integer(field(stored.Data, "0")), Count: integer(field(stored.Data, "1"))}
}

// keptEntries is how many entries stay in the document once the copied ones leave.
func (r *record) keptEntries() int64 { return r.after.Version - max(r.copied.through, r.archived) }

func (r *record) modifiers(net netChange) bson.D {
	var m modifiers
	for _, changed := range r.bookkeeping() {
		m.put(changed.Key, changed.Value)
	}
	switch {
	case net.removed != nil:
		m.pulls = doc(fieldItems, doc(itemSeq, doc("$in", net.removed)))
	case net.existing != nil:
		// $push would conflict with the edits, so new items are set past the end.
		for _, item := range net.existing {
			m.editItem(itemPath(r.positions[item.Before.Seq]), item)
		}
		for i, item := range net.added {
			m.set(itemPath(r.before.Count+i), item)
		}
	case len(net.added) > 0 || !r.stored:
		m.push(fieldItems, doc("$each", net.added))
	}
	entries := doc("$each", r.entries)
	if r.copied.through != 0 {
		entries = append(entries, bson.E{Key: "$slice", Value: -r.keptEntries()})
	}
	m.push(fieldEntries, entries)
	return m.document()
}

func itemPath(position int) string { return fieldItems + "." + strconv.Itoa(position) }

func (m *modifiers) editItem(path string, item inventory.ItemChange) {
	before, after := item.Before, item.After
	if after.Quantity != before.Quantity {
		m.set(path+"."+itemQuantity, encodeAttribute(after.Quantity))
	}
	if after.PrototypeID != before.PrototypeID {
		m.set(path+"."+itemPrototype, after.PrototypeID)
	}
	if after.Slot != before.Slot {
		m.put(path+"."+itemSlot, unlessZero(after.Slot))
	}
	if !after.ExpiresAt.Equal(before.ExpiresAt) {
		m.put(path+"."+itemExpiry, unlessZero(after.ExpiresAt))
	}
	m.edit(path+"."+itemAttributes, attr.Diff(item.Before.Attributes, item.After.Attributes))
}

// pipeline serves a change that edits very many items, or that removes some and edits or adds others,
// whose modifiers conflict on one array. It splices the untouched runs of the array with the touched items.
func (r *record) pipeline(net netChange) mongo.Pipeline {
	var pieces bson.A
	next := 0
	keepUpTo := func(end int) {
		if end > next {
			pieces = append(pieces, op("$slice", "$"+fieldItems, next, end-next))
		}
		next = end + 1
	}
	for _, item := range net.existing {
		if keepUpTo(r.positions[item.Before.Seq]); item.After != nil {
			pieces = append(pieces, literal(bson.A{encodeItem(item.After, &r.origin)}))
		}
	}
	keepUpTo(r.before.Count)
	fields := doc(
		fieldItems, op("$concatArrays", append(pieces, literal(net.added))...),
		fieldEntries, op("$slice", op("$concatArrays", "$"+fieldEntries, literal(r.entries)), -r.keptEntries()))
	for _, changed := range r.bookkeeping() {
		value := any("$$REMOVE")
		if changed.Value != nil {
			value = literal(changed.Value)
		}
		fields = append(fields, bson.E{Key: changed.Key, Value: value})
	}
	return mongo.Pipeline{doc("$set", fields)}
}
