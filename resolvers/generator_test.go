package resolvers_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"satchel/resolvers"
)

// generator writes one query by walking the schema. To cover a new argument, give it a row in
// argumentValues and its meaning in model_test.go.
type generator struct {
	*rand.Rand
	world     *world
	fragments map[string][]string // names, by type
	text      strings.Builder     // of the fragments
	declared  []string
	draws     []func() any // a value for each variable
	names     int
}

// modelled lists the fields to generate, for the types whose other fields have tests of their own.
var modelled = map[string][]string{
	"Query":  {"player", "inventory", "prototype"},
	"Player": {"id", "attributes", "inventory", "inventories"},
	"Inventory": {
		"playerId", "container", "version", "capacity", "itemCount", "quantityOf", "item", "items", "equipment", "balance", "balances",
	},
}

var attributePaths = []string{
	"health", "label", "stats", "stats.fire", "stats.deep", "stats.deep.x", "list", "list.x", "list.0",
	"health.x", "absent", "$items", "", "stats..fire",
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

// argumentValues draws arguments, by "field.argument" or else by "argument".
var argumentValues = map[string]func(*generator) any{
	"player.id": anyPlayer, "playerId": anyPlayer,
	"prototype.id": anyPrototype, "prototypeId": anyPrototype,
	"first": smallNumber, "last": smallNumber, "offset": smallNumber,
	"where":     anyFilter,
	"currency":  func(g *generator) any { return pick(g.Rand, "gold", "gems") },
	"item.id":   func(g *generator) any { return itemID(pick(g.Rand, "many", "fading", "few"), g.IntN(manyItems+5)) },
	"container": func(g *generator) any { return pick(g.Rand, "bag", "bag", "bag", "pouch") },
	"locale":    func(*generator) any { return "fr" },
	"key":       func(g *generator) any { return pick(g.Rand, attributePaths...) },
	"keys": func(g *generator) any {
		keys := make([]any, g.IntN(4))
		for i := range keys {
			keys[i] = pick(g.Rand, attributePaths...)
		}
		return keys
	},
}

func anyPlayer(g *generator) any {
	return pick(g.Rand, "many", "many", "many", "fading", "fading", "few", "ann", "nobody")
}
func anyPrototype(g *generator) any { return pick(g.Rand, storedPrototypes...) }
func smallNumber(g *generator) any  { return pick(g.Rand, 0, 1, 1, 2, 3, 5, manyItems+1) }

func (g *generator) query() string { return g.operation(g.selection(resolvers.Schema().Query)) }

// operation puts the variables before a selection, and the fragments after it.
func (g *generator) operation(body string) string {
	head := "query"
	if g.declared != nil {
		head += "(" + strings.Join(g.declared, ", ") + ")"
	}
	return head + body + g.text.String()
}

// variables draws new values for the query.
func (g *generator) variables() vars {
	values := vars{}
	for i, draw := range g.draws {
		values[fmt.Sprint("v", i)] = draw()
	}
	return values
}

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) selection(of *ast.Definition) string {
	parts := make([]string, 1+g.IntN(3))
	for i := range parts {
		switch g.IntN(14) {
		case 0:
			parts[i] = "__typename"
		case 1:
			parts[i] = "... " + pick(g.Rand, "", "on "+of.Name) + g.directive() + g.selection(of)
		case 2, 3:
			parts[i] = "..." + g.fragment(of) + g.directive()
		default:
			parts[i] = g.field(of)
		}
	}
	return " { " + strings.Join(parts, " ") + " }"
}

func (g *generator) fragment(of *ast.Definition) string {
	if known := g.fragments[of.Name]; known != nil && g.IntN(3) > 0 {
		return pick(g.Rand, known...)
	}
	name, body := g.name("F"), g.selection(of)
	g.fragments[of.Name] = append(g.fragments[of.Name], name)
	fmt.Fprintf(&g.text, "\nfragment %s on %s%s", name, of.Name, body)
	return name
}

func (g *generator) field(of *ast.Definition) string {
	field := pick(g.Rand, of.Fields...)
	if listed := modelled[of.Name]; listed != nil {
		field = of.Fields.ForName(pick(g.Rand, listed...))
	}
	if items := of.Fields.ForName("items"); items != nil && g.IntN(2) == 0 {
		field = items
	}
	text := field.Name + g.arguments(field)
	// Fields without an alias merge, so their arguments must not differ.
	if text != field.Name || g.IntN(4) == 0 {
		text = g.name("a") + ": " + text
	}
	text += g.directive()
	if result := resolvers.Schema().Types[field.Type.Name()]; result.Kind == ast.Object {
		text += g.selection(result)
	}
	return text
}

func (g *generator) arguments(field *ast.FieldDefinition) string {
	var given []string
	excluded, order := pick(g.Rand, "first", "last"), g.order()
	// A cursor belongs to one order.
	anyCursor := func(g *generator) any { return pick(g.Rand, order.cursors...) }
	ofOrder := map[string]func(*generator) any{"after": anyCursor, "before": anyCursor, "orderBy": func(*generator) any { return order.by }}
	for _, argument := range field.Arguments {
		required := argument.Type.NonNull && argument.DefaultValue == nil || argument.Name == "orderBy" && len(order.by) > 0
		if argument.Name == excluded || !required && g.IntN(2) == 0 {
			continue
		}
		draw := argumentValues[field.Name+"."+argument.Name]
		if draw == nil {
			draw = argumentValues[argument.Name]
		}
		if draw == nil {
			draw = ofOrder[argument.Name]
		}
		if draw != nil {
			given = append(given, argument.Name+": "+g.value(argument.Type.String(), func() any { return draw(g) }))
		}
	}
	if given == nil {
		return ""
	}
	return "(" + strings.Join(given, ", ") + ")"
}

func (g *generator) directive() string {
	if g.IntN(6) > 0 {
		return ""
	}
	return pick(g.Rand, " @skip", " @include") + "(if: " + g.value("Boolean!", func() any { return g.IntN(2) == 0 }) + ")"
}

// value is a literal or a new variable.
func (g *generator) value(typeName string, draw func() any) string {
	if g.IntN(2) == 0 {
		return literal(draw())
	}
	name := fmt.Sprint("$v", len(g.draws))
	g.declared, g.draws = append(g.declared, name+": "+typeName), append(g.draws, draw)
	return name
}

func literal(value any) string {
	var parts []string
	switch typed := value.(type) {
	case enum:
		return string(typed)
	case object:
		for _, key := range slices.Sorted(maps.Keys(typed)) {
			parts = append(parts, key+": "+literal(typed[key]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case []any:
		for _, element := range typed {
			parts = append(parts, literal(element))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return toJSON(value)
}
