package prototypes

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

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
	// typeMixed is typeOwn on request. In a sheet, each cell that reads as a number or a boolean is one.
	typeMixed valueType = "mixed"
)

// shortestCode is the least width at which digits that all have one width are taken for codes.
const shortestCode = 3

var (
	kindNames = map[table.Kind]string{
		table.Text: "text", table.Number: "number", table.Bool: "bool", table.List: "list", table.Object: "object",
	}
	// typoRepairs undoes the commonest slips in typing a number.
	typoRepairs = strings.NewReplacer("O", "0", "o", "0", "l", "1", "I", "1", " ", "", "'", "", "`", "", "..", ".")
	strayEnding = regexp.MustCompile(`^-?\d+(\.\d+)?\D$`)
)

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// resemblesNumber reports whether text is a number, or one with a slip such as 2O, l5 or 1 500.
func resemblesNumber(text string) bool {
	if !strings.ContainsAny(text, "0123456789") {
		return isNumber(text)
	}
	repaired := typoRepairs.Replace(text)
	return isNumber(repaired) || isDigits(repaired)
}

// typeTally settles a column's type from its values, without holding them. The zero value is ready.
type typeTally struct {
	// filled leaves out the values that stand for none. Typos are those that look like mistyped numbers.
	filled, numbers, typos, flags int
	// padded counts digits such as 007, and tooLong is set by an integer beyond 64 bits.
	padded  int
	tooLong bool
	// narrowest and widest are the lengths of the values.
	narrowest, widest int
}

func (c *typeTally) add(text string, numbers numberStyle) {
	if text == "" || isBlankMark(text) {
		return
	}
	c.filled++
	c.narrowest, c.widest = min(cmp.Or(c.narrowest, len(text)), len(text)), max(c.widest, len(text))
	switch {
	case numbers.mayBeNumber(text):
		c.numbers++
	case isTrueOrFalse(text):
		c.flags++
	case isDigits(text) && text[0] == '0':
		c.padded++
	case isDigits(text):
		c.tooLong = true
	case resemblesNumber(text) || isDigits(text[:1]) && strayEnding.MatchString(text):
		c.typos++
	}
}

// kind is number (or bool) where most values are meant as that, so that the others are reported as
// slips: a few typos must not turn an attribute into text.
func (c *typeTally) kind() valueType {
	// Codes such as 007 and 120 differ from numbers of which one has a stray zero.
	hasOneWidth := c.narrowest == c.widest && c.widest >= shortestCode
	switch {
	case c.tooLong || c.padded > 0 && (c.padded >= c.numbers || hasOneWidth):
		return typeText
	case c.numbers > 0 && (c.numbers+c.typos+c.padded)*2 > c.filled:
		return typeNumber
	case c.flags > 0 && c.flags*2 >= c.filled:
		return typeBool
	}
	return typeText
}

// typeOf settles the type of a column.
func (t *tableReader) typeOf(c *column) valueType {
	if c.declared != "" || len(c.cells) == 0 {
		return c.declared
	}
	var tally typeTally
	onlyText := true
	for _, at := range c.cells {
		onlyText = onlyText && at.Kind != table.Number && at.Kind != table.Bool
		switch {
		case at.Kind == table.Number && !isNumber(at.Text):
			tally.add("0", t.numbers) // YAML has spellings of its own, such as 0x1F.
		case at.IsScalar():
			tally.add(at.Text, t.numbers)
		default:
			tally.filled++
		}
	}
	kind := tally.kind()
	switch inSheet := c.cells[0].Kind == table.Untyped; {
	case kind != typeText && (inSheet || !onlyText):
		return kind
	case inSheet:
		t.noteNumbersAsText(c, tally.numbers > 0)
		return typeText
	case onlyText && !c.isNested:
		t.noteNumbersAsText(c, false)
	}
	return typeOwn
}

// noteNumbersAsText says why a column is text, if all of it looks like numbers or isMixed says that some does.
func (t *tableReader) noteNumbersAsText(c *column, isMixed bool) {
	other := slices.IndexFunc(c.cells, func(at cell) bool { return !isNumber(at.Text) && !at.isBlank() })
	if other < 0 && isNumber(c.cells[0].Text) {
		t.note("%q holds numbers that the file stores as text, so they stay text", c.heading)
	} else if other >= 0 && isMixed {
		first := c.cells[other]
		t.note("%q is text in every row, because row %d holds %.40q", c.heading, first.Line, first.Text)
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
