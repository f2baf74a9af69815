package store

import "go.mongodb.org/mongo-driver/v2/bson"

// doc builds a document from alternating names and values.
func doc(pairs ...any) bson.D {
	d := make(bson.D, 0, len(pairs)/2)
	for i := 0; i < len(pairs); i += 2 {
		d = append(d, bson.E{Key: pairs[i].(string), Value: pairs[i+1]}) //nolint:forcetypeassert // names are constants
	}
	return d
}

// op builds an aggregation operator with positional operands.
func op(name string, operands ...any) bson.D { return doc(name, bson.A(operands)) }

// literal keeps users' data from being read as an expression.
func literal(value any) bson.D { return doc("$literal", value) }

func let(name string, value, in any) bson.D {
	return doc("$let", doc("vars", doc(name, value), "in", in))
}

func mapEach(input any, as string, in any) bson.D {
	return doc("$map", doc("input", input, "as", as, "in", in))
}

// filter keeps the elements, each called $$this, that meet the condition.
func filter(input, condition any) bson.D {
	return doc("$filter", doc("input", input, "cond", condition))
}

// withArguments gives an expression this document's own arguments as $$a, so that reads which
// differ only in cursors or item ids share one command. See [lookup].
func withArguments(expression any) bson.D {
	return let("a", op("$arrayElemAt", "$$arguments", op("$indexOfArray", "$$ids", "$_id")), expression)
}

// positionOf is the index in an array of items of the one that an [itemKey] names, or -1.
func positionOf(items, key string) bson.D {
	bySeq := op("$indexOfArray", items+"."+itemSeq, key+"."+itemSeq)
	byID := op("$indexOfArray", mapEach(items, "e", "$$e."+itemID), key+"."+itemID)
	// An item that was made elsewhere has its own id, whatever its Seq.
	madeHere := let("e", op("$arrayElemAt", items, "$$at"), op("$not", "$$e."+itemID))
	return let("at", bySeq, op("$cond", op("$and", op("$gte", "$$at", 0), madeHere), "$$at", byID))
}

// quantityOf is the quantity of the item in a variable.
func quantityOf(item string) bson.D { return op("$ifNull", item+"."+itemQuantity, 1) }

func mustMarshal(d bson.D) bson.Raw {
	raw, err := bson.Marshal(d)
	if err != nil {
		panic(err) // Every key was checked on its way in.
	}
	return raw
}

// including is the projection of some stored fields.
func including(paths ...string) bson.D {
	projection := make(bson.D, len(paths))
	for i, path := range paths {
		projection[i] = bson.E{Key: path, Value: 1}
	}
	return projection
}
