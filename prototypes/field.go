package prototypes

import (
	"regexp"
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

// unrealRowKey heads the first column of an Unreal DataTable.
const unrealRowKey = "---"

// synonyms lists the column names for each field, the preferred first, as normalHeading spells them.
var synonyms = []struct {
	field    field
	headings []string
}{
	{fieldID, []string{
		unrealRowKey, "id", "itemid", "prototypeid", "itemdefid", "rowname", "sku", "key", "index", "identifier", "code",
		"道具id", "物品id", "道具编号", "道具編號", "编号", "編號",
	}},
	{fieldName, []string{"displayname", "name", "itemname", "title", "identifier", "道具名称", "道具名稱", "名称", "名稱", "名字"}},
	{fieldNames, []string{"names"}},
	{fieldCategory, []string{"category", "itemcategory", "itemclass", "itemtype", "type", "majortype", "类别", "類別", "类型", "類型"}},
	{fieldTags, []string{"tags", "tag", "标签", "標籤"}},
	{fieldPrice, []string{"price", "buyprice", "baseprice", "cost", "buy", "价格", "價格"}},
	{fieldMaxStack, []string{
		"maxstack", "maxstacksize", "maxstackcount", "stacksize", "stacklimit", "stackmax", "maxpilenum", "堆叠上限", "堆疊上限",
	}},
	{fieldStackable, []string{"stackable", "isstackable"}},
	{fieldTradable, []string{"tradable", "istradable", "tradeable", "istradeable"}},
	{fieldRetired, []string{"retired", "isretired"}},
	{fieldHidden, []string{"hidden", "ishidden"}},
	{fieldFormerIDs, []string{"formerids", "formerid"}},
	{fieldExpiresIn, []string{"expiresin"}},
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

var (
	dottedName = regexp.MustCompile(`(?i)^(?:display[ _]?)?names?\.((?:[a-z]{2}|fil|yue)(?:[-_ ].+)?)$`)
	// Without the dot only common languages count, since name_id and name_no mean something else.
	suffixedName = regexp.MustCompile(
		`(?i)^(?:display[ _]?)?name[ _:-]+\(?((?:ar|de|en|es|fr|it|ja|ko|nl|pl|pt|ru|th|tr|vi|zh)(?:[-_ ][-_ a-z0-9]+)?)\)?$`)
)

// headingLocale returns the locale of a column of translated names, or "".
func headingLocale(heading string) string {
	for _, pattern := range []*regexp.Regexp{dottedName, suffixedName} {
		if match := pattern.FindStringSubmatch(heading); match != nil {
			return parseLocale(strings.ReplaceAll(match[1], " ", "-")).canonical
		}
	}
	return ""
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
