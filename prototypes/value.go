package prototypes

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"satchel/internal/attr"
	"satchel/internal/table"
)

var flagWords = map[string]bool{
	"true": true, "yes": true, "y": true, "1": true, "x": true, "on": true, "是": true,
	"false": false, "no": false, "n": false, "0": false, "off": false, "否": false,
}

func parseFlag(text string) (truth, ok bool) {
	truth, ok = flagWords[strings.ToLower(strings.TrimSpace(text))]
	return truth, ok
}

func isTrueOrFalse(text string) bool {
	return strings.EqualFold(text, "true") || strings.EqualFold(text, "false")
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

// value returns a cell as an attribute value, or false if it has none or a problem.
func (t *tableReader) value(in *column, at cell, kind valueType) (any, bool) {
	switch {
	case keepsOwnType(in, at, kind):
		return t.ownValue(in, at.Node), true
	case kind == typeMixed && t.numbers.mayBeNumber(at.Text):
		return t.number(in, at)
	case kind == typeMixed && isTrueOrFalse(at.Text):
		return parseFlag(at.Text)
	case kind == typeText || kind == typeMixed:
		return attributeString(at.Text), true
	case kind == typeList:
		list := []any{}
		for _, element := range splitList(at.Text) {
			list = append(list, element)
		}
		return list, true
	case at.isBlank():
		return nil, false
	case kind == typeNumber:
		return t.number(in, at)
	}
	truth, ok := parseFlag(at.Text)
	if !ok {
		t.refuseCell(in, at, "%.40q is neither true nor false. %s", at.Text, t.typeAdvice(in))
	}
	return truth, ok
}

// keepsOwnType reports whether a value of a document stays as written. Only text can be a typo.
func keepsOwnType(in *column, at cell, kind valueType) bool {
	switch {
	case kind == typeOwn || !at.IsScalar():
		return true
	case at.Kind == table.Untyped:
		return false
	}
	return kind == typeMixed || in.declared == "" && at.Kind != table.Text
}

func attributeString(text string) string { return norm.NFC.String(unwrapText(text)) }

func (t *tableReader) ownValue(in *column, node *table.Node) any {
	switch node.Kind {
	case table.Text:
		return attributeString(node.Text)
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
