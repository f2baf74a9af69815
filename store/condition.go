package store

import (
	"slices"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"

	"satchel/internal/attr"
	"satchel/inventory"
	"satchel/prototypes"
)

// maxConditionIDs bounds the prototype ids sent with a command. Past it, a survey is cheaper.
const maxConditionIDs = 2000

// conditionOf returns a filter as a test of the item $$this, or nil if it tests nothing.
// What it asks of prototypes is settled here, and becomes sets of their ids.
// It reports needsSurvey for a filter that MongoDB cannot run exactly or cheaply.
func conditionOf(where *inventory.Filter, catalog *prototypes.Catalog) (condition any, needsSurvey bool) {
	var tests []any
	sent := 0
	isOneOf := func(filter *inventory.PrototypeFilter) any {
		ids := filter.StoredIDs(catalog)
		if sent += len(ids); len(ids) <= 4 {
			return op("$in", "$$this."+itemPrototype, literal(ids))
		}
		// Unlike $in, this looks a constant list up by hash.
		return op("$gte", op("$indexOfArray", literal(ids), "$$this."+itemPrototype), 0)
	}
	if !where.Prototype.Any() {
		tests = append(tests, isOneOf(where.Prototype))
	}
	if where.Equipped != nil {
		tests = append(tests, op("$ne", op("$not", "$$this."+itemSlot), *where.Equipped))
	}
	for _, wanted := range where.Attributes {
		// An object's keys are in any order, and some may be inherited.
		value, _ := wanted.Wanted()
		_, isObject := value.(attr.Map)
		if isObject || attr.CheckPath(wanted.Key) != nil || attr.Check(attr.Map{"eq": value}) != nil {
			return nil, true
		}
		var inheriting inventory.PrototypeFilter
		if where.Prototype != nil {
			inheriting = *where.Prototype
		}
		inheriting.Attributes = append(slices.Clip(inheriting.Attributes), wanted)
		tests = append(tests, attributeTest("$$this."+itemAttributes, wanted.Key, wanted, isOneOf(&inheriting)))
	}
	if tests == nil || sent > maxConditionIDs {
		return nil, tests != nil
	}
	return op("$and", tests...), false
}

// attributeTest tests the item's own value at a path below an object, or is inherited if it has none.
func attributeTest(object, path string, wanted attr.Filter, inherited any) any {
	key, rest, nested := strings.Cut(path, ".")
	if nested {
		return ifObject(object+"."+key, attributeTest(object+"."+key, rest, wanted, inherited), inherited, false)
	}
	tests := bson.A{}
	if value, exact := wanted.Wanted(); exact {
		tests = append(tests, op("$eq", "$$v", literal(encodeAttribute(value))))
	}
	if wanted.Gte != nil {
		tests = append(tests, op("$gte", "$$v", *wanted.Gte))
	}
	if wanted.Lte != nil {
		tests = append(tests, op("$lte", "$$v", *wanted.Lte))
	}
	if wanted.Gte != nil || wanted.Lte != nil {
		tests = append(tests, doc("$isNumber", "$$v"))
	}
	return let("v", object+"."+key, op("$cond", op("$eq", "$$v", "$$REMOVE"), inherited, op("$and", tests...)))
}
