package store

import "go.mongodb.org/mongo-driver/v2/x/bsonx/bsoncore"

// What decoded values take of Go's memory, apart from their text. Requests are charged these before decoding.
const (
	// A map's first member brings room for eight. A larger map is, at worst, just under half full.
	emptyMapMemory  = 48
	smallMapMemory  = 288
	smallMapMembers = 8
	mapMemberMemory = 80
	// boxMemory is a value in an interface, and listMemberMemory is an interface in a list that grew by doubling.
	boxMemory        = 24
	listMemberMemory = 32

	// itemMemory includes an id, an empty map, and a place in a list.
	itemMemory   = 256
	changeMemory = 384
	tradeMemory  = 1024
	// memoryPerByte is for lists of texts and numbers, and for documents that have a struct.
	memoryPerByte = 3
)

// attributeMemory estimates what [decodeAttribute] fills. A map can take 40 times as much as its BSON.
func attributeMemory(value bsoncore.Value) int {
	if value.Type != bsoncore.TypeEmbeddedDocument && value.Type != bsoncore.TypeArray {
		return boxMemory + len(value.Data)
	}
	total, members := 0, 0
	for name, member := range elements(value.Data) {
		total += len(name) + attributeMemory(member)
		members++
	}
	switch {
	case value.Type == bsoncore.TypeArray:
		return total + boxMemory + members*listMemberMemory
	case members == 0:
		return emptyMapMemory
	case members <= smallMapMembers:
		return total + emptyMapMemory + smallMapMemory
	}
	return total + emptyMapMemory + members*mapMemberMemory
}

// memoryOfItem estimates what [decodeItem] fills. An absent item takes none.
func memoryOfItem(stored []byte) int {
	if stored == nil {
		return 0
	}
	total := itemMemory
	for name, value := range elements(stored) {
		if string(name) == itemAttributes {
			total += attributeMemory(value)
		} else {
			total += len(text(value))
		}
	}
	return total
}

func memoryOfItems(list bsoncore.Value) (total int) {
	for _, item := range elements(list.Data) {
		total += memoryOfItem(item.Data)
	}
	return total
}

// memoryOfEntry estimates what [decodeEntry] fills, leaving out the touched or expired items if told to.
func memoryOfEntry(entry []byte, without Parts) int {
	total := changeMemory
	for name, value := range elements(entry) {
		switch {
		case string(name) != entryItems && string(name) != entryExpired:
			total += memoryPerByte * len(value.Data)
		case string(name) == entryExpired && !without.Has(ExpiredItems):
			total += memoryOfItems(value)
		case string(name) == entryItems && !without.Has(TouchedItems):
			for _, change := range elements(value.Data) {
				total += memoryOfItemChange(change.Data)
			}
		}
	}
	return total
}

func memoryOfItemChange(stored []byte) int {
	before, after := field(stored, changeBefore).Data, field(stored, changeAfter).Data
	if before == nil || after == nil {
		return memoryOfItem(before) + memoryOfItem(after)
	}
	// An item that stayed gets a copy of its attributes, with the edits.
	return 2*memoryOfItem(before) + attributeMemory(field(stored, changeEdits))
}
