package prototypes

import (
	"slices"
	"strings"
	"unicode"
)

// field is what a column of a table can become. Its value is its name in files and in `sources`.
type field string

const (
	fieldID        field = "id"
	fieldName      field = "name"
	fieldNames     field = "names"
	fieldCategory  field = "category"
	fieldTags      field = "tags"
	fieldPrice     field = "price"
	fieldMaxStack  field = "maxStack"
	fieldStackable field = "stackable"
	fieldTradable  field = "tradable"
	fieldRetired   field = "retired"
	fieldHidden    field = "hidden"
	fieldFormerIDs field = "formerIds"
	fieldExpiresIn field = "expiresIn"
	fieldAttribute field = "attribute"
)

func (f field) isFlag() bool {
	return f == fieldStackable || f == fieldTradable || f == fieldRetired || f == fieldHidden
}

type synonym struct {
	field    field
	headings []string
	// negated marks headings that say the opposite of their flag.
	negated bool
}

// unrealRowKey heads the first column of an Unreal DataTable.
const unrealRowKey = "---"

// synonyms lists the column names for each field, the preferred first, as normalHeading spells them.
var synonyms = []synonym{
	{field: fieldID, headings: []string{
		unrealRowKey, "id", "itemid", "prototypeid", "itemdefid", "rowname", "sku", "key", "index", "identifier", "code",
		"道具id", "物品id", "道具编号", "道具編號", "编号", "編號",
	}},
	{field: fieldName, headings: []string{
		"displayname", "name", "itemname", "title", "identifier", "道具名称", "道具名稱", "名称", "名稱", "名字",
	}},
	{field: fieldNames, headings: []string{"names"}},
	{field: fieldCategory, headings: []string{
		"category", "itemcategory", "itemclass", "itemtype", "type", "majortype", "类别", "類別", "类型", "類型",
	}},
	{field: fieldTags, headings: []string{"tags", "tag", "标签", "標籤"}},
	{field: fieldPrice, headings: []string{"price", "buyprice", "baseprice", "cost", "buy", "价格", "價格"}},
	{field: fieldMaxStack, headings: []string{
		"maxstack", "maxstacksize", "maxstackcount", "stacksize", "stacklimit", "stackmax", "maxpilenum",
		"stack.amount", "堆叠上限", "堆疊上限",
	}},
	{field: fieldStackable, headings: []string{"stackable", "isstackable"}},
	{field: fieldStackable, negated: true, headings: []string{"nostack", "unstackable", "nonstackable", "notstackable"}},
	{field: fieldTradable, headings: []string{"tradable", "istradable", "tradeable", "istradeable"}},
	{field: fieldTradable, negated: true, headings: []string{
		"notrade", "trade.notrade", "untradable", "untradeable", "isuntradable", "isuntradeable",
		"nontradable", "nontradeable", "nottradable", "nottradeable",
	}},
	{field: fieldRetired, headings: []string{"retired", "isretired"}},
	{field: fieldHidden, headings: []string{"hidden", "ishidden"}},
	{field: fieldFormerIDs, headings: []string{"formerids", "formerid"}},
	{field: fieldExpiresIn, headings: []string{"expiresin"}},
}

func isNegation(heading string) bool {
	return slices.ContainsFunc(synonyms, func(entry synonym) bool {
		return entry.negated && slices.Contains(entry.headings, heading)
	})
}

// definiteIDs are the id headings that mean nothing else, unlike "index" or "key".
var definiteIDs = []string{unrealRowKey, "id", "itemid", "prototypeid", "itemdefid"}

var fieldByHeading = func() map[string]field {
	fields := map[string]field{}
	for _, entry := range slices.Backward(synonyms) {
		for _, heading := range entry.headings {
			fields[heading] = entry.field
		}
	}
	return fields
}()

// NormalHeading spells a heading as lists of synonyms do: "Max Stack" and "#max_stack" are "maxstack".
func NormalHeading(heading string) string { return normalHeading(strings.TrimLeft(heading, "#/")) }

// normalHeading makes "Max Stack", "max_stack" and "maxStack" equal.
func normalHeading(heading string) string {
	if heading == unrealRowKey {
		return heading
	}
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || unicode.IsSpace(r) {
			return -1
		}
		return r
	}, fold(heading))
}

// attributePath splits a heading at the dots that join two words. Other dots, as in "Max. Level"
// or "No.", are dropped, because no key may hold one.
func attributePath(heading string) []string {
	if !strings.Contains(heading, ".") {
		return []string{heading}
	}
	path := []string{""}
	for part := range strings.SplitSeq(heading, ".") {
		last := &path[len(path)-1]
		if *last == "" || part == "" || strings.HasSuffix(*last, " ") || strings.HasPrefix(part, " ") {
			*last += part
		} else {
			path = append(path, part)
		}
	}
	return path
}
