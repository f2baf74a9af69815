package prototypes

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"satchel/internal/attr"
	"satchel/internal/table"
)

// valueType is the one type of an attribute's column, as `types` in `sources` spells it.
type valueType string

const (
	// typeOwn leaves each value of a JSON or YAML file the type it was written with.
	typeOwn    valueType = ""
	typeText   valueType = "text"
	typeNumber valueType = "number"
	typeBool   valueType = "bool"
	typeList   valueType = "list"
)

var (
	flagWords = map[string]bool{
		"true": true, "yes": true, "y": true, "1": true, "x": true, "on": true, "是": true,
		"false": false, "no": false, "n": false, "0": false, "off": false, "否": false,
	}
	kindNames = map[table.Kind]string{
		table.Text: "text", table.Number: "number", table.Bool: "bool", table.List: "list", table.Object: "object",
	}
)

func parseFlag(text string) (truth, ok bool) {
	truth, ok = flagWords[strings.ToLower(strings.TrimSpace(text))]
	return truth, ok
}

// isBlankMark recognizes what people type for "none" among numbers.
func isBlankMark(text string) bool {
	return text == "-" || text == "–" || text == "—" || strings.EqualFold(text, "n/a")
}

// splitList reads a|b, a;b, "a, b", ["a","b"] and Unreal's ("a","b").
func splitList(text string) []string {
	text = strings.TrimSpace(text)
	bracketed := len(text) > 1 && slices.Contains([]string{"[]", "()"}, text[:1]+text[len(text)-1:])
	if bracketed {
		text = text[1 : len(text)-1]
	}
	separator := ","
	for _, stronger := range []string{"，", "、", "\n", ";", "|"} {
		if strings.Contains(text, stronger) {
			separator = stronger
		}
	}
	var list []string
	for element := range strings.SplitSeq(text, separator) {
		if element = cleanText(element); bracketed {
			element = strings.Trim(element, `"'`)
		}
		if element != "" {
			list = append(list, element)
		}
	}
	return list
}

// typeOf settles the type of a column of cells. Where at least three cells in four are numbers (or
// booleans), the others are taken for slips: one typo must not turn every item's attack into text.
func (t *tableReader) typeOf(c *column) valueType {
	if c.declared != "" || len(c.cells) == 0 {
		return c.declared
	}
	if c.cells[0].Kind != table.Untyped {
		return t.documentType(c)
	}
	var numbers, flags, blanks int
	var firstOther *table.Node
	for _, at := range c.cells {
		switch {
		case t.numbers.mayBeNumber(at.Text):
			numbers++
		case strings.EqualFold(at.Text, "true") || strings.EqualFold(at.Text, "false"):
			flags++
		case isBlankMark(at.Text):
			blanks++
		case strings.Trim(at.Text, "0123456789") == "":
			return typeText // Codes such as 007, or too long for a number.
		default:
			firstOther = cmp.Or(firstOther, at.Node)
		}
	}
	switch filled := len(c.cells) - blanks; {
	case numbers > 0 && numbers*4 >= filled*3:
		return typeNumber
	case flags > 0 && flags*4 >= filled*3:
		return typeBool
	case numbers > 0 && firstOther != nil:
		t.note("%q is text in every row, because row %d holds %.40q", c.heading, firstOther.Line, firstOther.Text)
	default:
		t.noteNumbersAsText(c)
	}
	return typeText
}

// documentType keeps the types that JSON and YAML state, except for "20" among unquoted numbers.
func (t *tableReader) documentType(c *column) valueType {
	hasNumber := false
	for _, at := range c.cells {
		hasNumber = hasNumber || at.Kind == table.Number
		if at.Kind != table.Number && (at.Kind != table.Text || !isBlankMark(at.Text) && !t.numbers.mayBeNumber(at.Text)) {
			return typeOwn
		}
	}
	if hasNumber {
		return typeNumber
	}
	t.noteNumbersAsText(c)
	return typeOwn
}

func (t *tableReader) noteNumbersAsText(c *column) {
	if !slices.ContainsFunc(c.cells, func(at cell) bool { return !isNumber(at.Text) }) {
		t.note("%q holds numbers that the file stores as text, so they stay text", c.heading)
	}
}

func describeType(c *column, kind valueType) string {
	if kind != typeOwn {
		return string(kind)
	}
	var names []string
	for _, at := range c.cells {
		if name := kindNames[at.Kind]; !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return cmp.Or(strings.Join(names, " or "), "empty")
}

// value returns a cell as an attribute value, or false if it has none or a problem.
func (t *tableReader) value(in *column, at cell, kind valueType) (any, bool) {
	switch {
	case kind == typeOwn || !at.IsScalar():
		return t.ownValue(in, at.Node), true
	case kind == typeText:
		return norm.NFC.String(at.Text), true
	case kind == typeList:
		list := []any{}
		for _, element := range splitList(at.Text) {
			list = append(list, element)
		}
		return list, true
	case at.Text == "" || isBlankMark(at.Text):
		return nil, false
	case kind == typeNumber:
		return t.number(in, at)
	}
	truth, ok := parseFlag(at.Text)
	if !ok {
		t.refuseCell(in, at, "%.40q is neither true nor false; if the column holds text, %s", at.Text, t.typeAdvice(in))
	}
	return truth, ok
}

func (t *tableReader) typeAdvice(c *column) string {
	return t.advice("types: {%s: text}", yamlWord(c.heading))
}

func (t *tableReader) ownValue(in *column, node *table.Node) any {
	switch node.Kind {
	case table.Text:
		return norm.NFC.String(node.Text)
	case table.Bool:
		return strings.EqualFold(node.Text, "true")
	case table.Number:
		number, err := node.NumberValue()
		if err != nil {
			t.refuse(int(node.Line), in.heading, "%v", err)
		}
		return number
	case table.List:
		list := make([]any, len(node.Children))
		for i := range list {
			list[i] = t.ownValue(in, &node.Children[i])
		}
		return list
	case table.Object:
		object := make(attr.Map, len(node.Children))
		for i := range node.Children {
			member := &node.Children[i]
			if !setPath(object, attributePath(member.Key), t.ownValue(in, member)) {
				t.refuse(int(member.Line), in.heading, "the key %q clashes with another, since a dot in a key nests it", member.Key)
			}
		}
		return object
	}
	return nil
}
