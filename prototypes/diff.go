package prototypes

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"satchel/internal/attr"
)

// Difference is what turns one catalog into another. Prototypes are named by their newer id.
type Difference struct {
	Added, Removed []string
	Renamed        []Rename
	Changed        []Change
	Settings       []FieldChange
	// Reordered says that the prototypes of both catalogs stand in another order.
	Reordered bool
	// Removals say in sentences what is taken away, and what that means for players.
	Removals []string
}

// Rename is an id that has become a former id of another.
type Rename struct{ From, To string }

// Change is what differs in one prototype.
type Change struct {
	ID     string
	Fields []FieldChange
}

// FieldChange is one differing value, named as in "price", "name.de", "attributes.stats.str" or
// "containers.bag.capacity". Before and After are JSON values, and nil where there is none.
type FieldChange struct {
	Field         string
	Before, After any
}

// Diff compares two catalogs. A nil before stands for one that holds nothing.
func Diff(before, after *Catalog) Difference {
	var d Difference
	if before == nil {
		before = &Catalog{}
		d.Settings = compareValues("", nil, settingsValues(after.settings))
	} else if !reflect.DeepEqual(before.settings, after.settings) {
		d.Settings = compareValues("", settingsValues(before.settings), settingsValues(after.settings))
	}

	continued, position := make([]bool, len(after.all)), -1
	for _, old := range before.all {
		current := after.Find(old.ID)
		if current == nil {
			d.Removed = append(d.Removed, old.ID)
			continue
		}
		if current.ID != old.ID {
			d.Renamed = append(d.Renamed, Rename{old.ID, current.ID})
			// Of several merged into one, the one that had its id, else the first, is compared.
			if same := before.Find(current.ID); same != nil && same.ID == current.ID || continued[current.Index] {
				continue
			}
		}
		d.Reordered = d.Reordered || current.Index < position
		continued[current.Index], position = true, current.Index
		if fields := comparePrototypes(old, current); len(fields) > 0 {
			d.Changed = append(d.Changed, Change{current.ID, fields})
		}
	}
	for i, p := range after.all {
		if !continued[i] {
			d.Added = append(d.Added, p.ID)
		}
	}
	d.Removals = d.removals(before, after)
	return d
}

func comparePrototypes(before, after *Prototype) []FieldChange {
	moved := *before
	if moved.Index = after.Index; reflect.DeepEqual(&moved, after) {
		return nil
	}
	return compareValues("", prototypeValues(before), prototypeValues(after))
}

func prototypeValues(p *Prototype) attr.Map {
	values := attr.Map{
		"name": p.Name, "maxStack": p.MaxStack, "tradable": p.Tradable, "retired": p.Retired, "hidden": p.Hidden,
		"attributes": p.Attributes,
	}
	for locale, name := range p.Names {
		values["name."+locale] = name
	}
	if p.Category != "" {
		values["category"] = p.Category
	}
	if p.Lifetime > 0 {
		values["expiresIn"] = int64(p.Lifetime / time.Second)
	}
	if p.Price != nil {
		values["price"] = *p.Price
	}
	for name, list := range map[string][]string{"tags": p.Tags, "formerIds": p.FormerIDs} {
		if len(list) > 0 {
			values[name] = jsonValue(list)
		}
	}
	return values
}

// settingsValues keys each list by id (bundles by item), and keeps the ids' order beside it.
func settingsValues(settings Settings) attr.Map {
	settings.Mailbox = settings.Mailbox.filled()
	sections, _ := jsonValue(settings).(attr.Map)
	values := attr.Map{}
	for name, section := range sections {
		entries, isList := section.([]any)
		if !isList {
			values[name] = section
			continue
		}
		var ids []any
		for _, entry := range entries {
			if object, hasID := entry.(attr.Map); hasID {
				entry = cmp.Or(object["id"], object["item"])
				values[fmt.Sprintf("%s.%s", name, entry)] = object
			}
			ids = append(ids, entry)
		}
		values[name] = ids
	}
	return values
}

// jsonValue converts validated content, for which none of the steps can fail.
func jsonValue(content any) (value any) {
	decoder := json.NewDecoder(strings.NewReader(jsonText(content)))
	decoder.UseNumber()
	_ = decoder.Decode(&value)
	value, _ = attr.Normalize(value)
	return value
}

func jsonText(value any) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return strings.TrimSpace(text.String())
}

func compareValues(prefix string, before, after attr.Map) []FieldChange {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(keys)
	var changes []FieldChange
	for _, key := range slices.Compact(keys) {
		old, existed := before[key]
		current, exists := after[key]
		oldObject, wasObject := old.(attr.Map)
		currentObject, isObject := current.(attr.Map)
		if wasObject && isObject {
			changes = append(changes, compareValues(prefix+key+".", oldObject, currentObject)...)
		} else if existed != exists || !attr.Equal(old, current) {
			changes = append(changes, FieldChange{prefix + key, old, current})
		}
	}
	return changes
}

// Empty reports whether nothing differs.
func (d Difference) Empty() bool {
	return len(d.Added)+len(d.Removed)+len(d.Renamed)+len(d.Changed)+len(d.Settings) == 0 && !d.Reordered
}
