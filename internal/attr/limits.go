package attr

import (
	"strings"

	"satchel/internal/fault"
)

// Limits on the attributes stored on one item or player.
const (
	MaxKeyBytes  = 128
	MaxDepth     = 16
	MaxPathBytes = MaxDepth * (MaxKeyBytes + 1)
	MaxBytes     = 32 << 10
)

// Check refuses attributes that cannot be stored.
func Check(attributes Map) error {
	if err := checkValue(attributes, 0); err != nil {
		return err
	}
	if size := Size(attributes); size > MaxBytes {
		return fault.Limit("the attributes take %d bytes; the limit is %d", size, MaxBytes)
	}
	return nil
}

func checkValue(value any, depth int) error {
	if depth > MaxDepth {
		return errTooDeep
	}
	switch typed := value.(type) {
	case nil, bool, int64, string:
	case float64:
		_, err := FromFloat(typed)
		return err
	case []any:
		for _, element := range typed {
			if err := checkValue(element, depth+1); err != nil {
				return err
			}
		}
	case Map:
		for key, member := range typed {
			if err := checkKey(key); err != nil {
				return err
			}
			if err := checkValue(member, depth+1); err != nil {
				return err
			}
		}
	default:
		return fault.Invalid("a %T is not an attribute value", value)
	}
	return nil
}

var errTooDeep = fault.Limit("attributes nest at most %d levels deep", MaxDepth)

// CheckPath refuses a dotted path at which nothing can be stored.
func CheckPath(path string) error {
	if strings.Count(path, ".") >= MaxDepth {
		return errTooDeep
	}
	for key := range strings.SplitSeq(path, ".") {
		if err := checkKey(key); err != nil {
			return err
		}
	}
	return nil
}

func checkKey(key string) error {
	switch {
	case key == "":
		return fault.Invalid("an attribute key is empty")
	case len(key) > MaxKeyBytes:
		return fault.Limit("the attribute key %.40q… is longer than %d bytes", key, MaxKeyBytes)
	case key[0] == '$':
		return fault.Invalid("the attribute key %q starts with $", key)
	case strings.Contains(key, "."):
		return fault.Invalid("the attribute key %q has a dot; write a nested object", key)
	case strings.Contains(key, "\x00"):
		return fault.Invalid("the attribute key %q has a NUL character", key)
	}
	return nil
}

// Size is an upper bound on the bytes that a value takes in storage.
// Inventories store its running total, so changing it takes a migration.
func Size(value any) int {
	const scalar, frame, member, index = 8, 5, 2, 6
	switch typed := value.(type) {
	case string:
		return frame + len(typed)
	case []any:
		size := frame
		for _, element := range typed {
			size += member + index + Size(element)
		}
		return size
	case Map:
		size := frame
		for key, element := range typed {
			size += member + len(key) + Size(element)
		}
		return size
	}
	return scalar
}
