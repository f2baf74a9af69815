package prototypes

import (
	"math"
	"math/rand/v2"

	"satchel/internal/attr"
)

// withRanges copies attributes with each [low, high] replaced by what choose makes of it. It goes in
// the order of the keys, so that a seed gives one result.
func withRanges(attributes attr.Map, choose func(key string, low, high any) any) attr.Map {
	chosen := make(attr.Map, len(attributes))
	for _, key := range sortedKeys(attributes) {
		value := attributes[key]
		if object, isObject := value.(attr.Map); isObject {
			value = withRanges(object, choose)
		} else if list, _ := value.([]any); len(list) == 2 && isNumeric(list[0]) && isNumeric(list[1]) {
			value = choose(key, list[0], list[1])
		}
		chosen[key] = value
	}
	return chosen
}

func isNumeric(value any) bool {
	_, is := attr.Number(value)
	return is
}

func bounds(low, high any) (least, most float64) {
	least, _ = attr.Number(low)
	most, _ = attr.Number(high)
	return least, most
}

// lowestRoll stands for any roll where only size and shape matter: all numbers take the same space.
func lowestRoll(attributes attr.Map) attr.Map {
	return withRanges(attributes, func(_ string, low, _ any) any { return low })
}

func hasRanges(attributes attr.Map) bool { return !attr.Same(attributes, lowestRoll(attributes)) }

func rollAttributes(attributes attr.Map, random *rand.Rand) attr.Map {
	return withRanges(attributes, func(_ string, low, high any) any {
		wholeLow, lowIsWhole := low.(int64)
		if wholeHigh, highIsWhole := high.(int64); lowIsWhole && highIsWhole {
			return between(random, wholeLow, wholeHigh)
		}
		least, most := bounds(low, high)
		value, _ := attr.FromFloat(min(most, least+random.Float64()*(most-least))) // Checked bounds are finite.
		return value
	})
}

func checkEntryAttributes(attributes attr.Map, report reporter) {
	if _, err := attr.Normalize(attributes); err != nil {
		report("%v", err)
		return
	}
	lowest := withRanges(attributes, func(key string, low, high any) any {
		if least, most := bounds(low, high); least > most || max(math.Abs(least), math.Abs(most)) > attr.MaxSafeInt {
			report("the range of %s must be [low, high], each within ±%d", key, int64(attr.MaxSafeInt))
		}
		return low
	})
	if err := attr.Check(lowest); err != nil {
		report("%v", err)
	} else if holdsHugeNumber(lowest) {
		report("an attribute holds a number beyond 64 bits; put it in quotes to keep it as text")
	} else {
		checkAttribute(lowest, 0, report)
	}
}
