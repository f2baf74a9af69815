package prototypes

import (
	"math"
	"reflect"
	"strings"
	"testing"

	"satchel/internal/attr"
)

func TestDefaultsAndLookups(t *testing.T) {
	given := Prototype{ID: "axe", FormerIDs: []string{"hatchet"}, Attributes: attr.Map{"hp": 2.0}}
	catalog := mustNew(t, Settings{PlayerMay: []string{"remove"}}, Prototype{ID: "rope"}, given)
	given.Attributes["hp"], given.FormerIDs[0] = "changed", "changed"

	want := &Prototype{ID: "axe", Index: 1, listedAbove: 1, Name: "axe", MaxStack: 1, FormerIDs: []string{"hatchet"}, Attributes: attr.Map{"hp": int64(2)}}
	if got := catalog.Find("hatchet"); !reflect.DeepEqual(got, want) || !reflect.DeepEqual(got.StoredIDs(), []string{"axe", "hatchet"}) {
		t.Errorf("got %+v", got)
	}
	if gone := catalog.Resolve("gone"); catalog.Find("gone") != nil || !gone.Missing || gone.Index != -1 || gone.Name != "gone" {
		t.Errorf("got the placeholder %+v", gone)
	}
	if bag, _ := catalog.Container("bag"); bag.Capacity != 1000 || !catalog.PlayerMay("remove") || catalog.PlayerMay("buy") {
		t.Errorf("got the settings %+v", catalog.Settings())
	}
}

func TestSettingsFile(t *testing.T) {
	got := folder{"a.csv": "id,category\n001,ore\n", "catalog.yml": `
playerMay: [sell, buy]
containers: [{id: bank, capacity: 20}]
currencies: [{id: gems, tradable: true}]
shops: [{id: mine, currency: gems, stock: {categories: ore}, buyBackPercent: 50}]
recipes: [{id: cut, consumes: {items: {001: 2}}, produces: {currencies: {gems: 1}}}]
`}.mustLoad(t).Settings()
	want := Settings{
		PlayerMay: []string{"buy", "sell"}, Containers: []Container{{"bank", 20}}, Currencies: []Currency{{"gems", "gems", true}},
		Shops:   []Shop{{ID: "mine", Name: "mine", Currency: "gems", Container: "bank", Stock: Stock{Categories: []string{"ore"}}, BuyBackPercent: 50}},
		Recipes: []Recipe{{"cut", "cut", Goods{Items: map[string]int64{"001": 2}}, Goods{Currencies: map[string]int64{"gems": 1}}}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestNewRefuses(t *testing.T) {
	for want, p := range map[string]Prototype{
		"the id is 129 bytes long":         {ID: strings.Repeat("x", 129)},
		"without control characters":       {ID: "a\x1fb"},
		"is not valid UTF-8":               {ID: "a", Name: "\xff"},
		"is not a locale":                  {ID: "a", Names: map[string]string{"english!": "A"}},
		"two names for zh-TW":              {ID: "a", Names: map[string]string{"zh_tw": "A", "zh-TW": "B"}},
		`key "b.c" contains a dot`:         {ID: "a", Attributes: attr.Map{"a": []any{attr.Map{"b.c": 1}}}},
		"a number is out of range":         {ID: "a", Attributes: attr.Map{"a": math.NaN()}},
		"price is 9007199254740992":        {ID: "a", Price: new(int64(1 << 53))},
		"maxStack is -1":                   {ID: "a", MaxStack: -1},
		`former id "a" is in use by "a" (`: {ID: "a", FormerIDs: []string{"a"}},
	} {
		if _, err := New(Settings{}, []Prototype{p}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestLocalName(t *testing.T) {
	names := map[string]string{"zh_tw": "繁", "zh-CN": "简", "pt-BR": "br", "de": "de", "de-CH": "ch"}
	p := mustNew(t, Settings{}, Prototype{ID: "a", Name: "plain", Names: names}).Find("a")
	for locale, want := range map[string]string{
		"zh-TW": "繁", "zh_tw": "繁", "zh-Hant-TW": "繁", "zh-Hant": "繁", "zh-HK": "繁", "zh": "简", "zh-Hans": "简",
		"pt": "br", "pt-PT": "br", "de-AT": "de", "DE-ch": "ch", "fr": "plain", "": "plain", "und": "plain", "?": "plain",
	} {
		if got := p.LocalName(locale); got != want {
			t.Errorf("%q: got %s, want %s", locale, got, want)
		}
	}
}

func TestWithLeavesTheOriginal(t *testing.T) {
	original := folder{"a.csv": "id,maxStack\na,1\nb,1\n"}.mustLoad(t)
	for want, p := range map[string]Prototype{
		`a; b; c`:              {ID: "c", Tradable: true},
		`a name="A"; b`:        {ID: "a", Name: "A", Tradable: true},
		`c formerIds=["a"]; b`: {ID: "c", FormerIDs: []string{"a"}, Tradable: true},
	} {
		if edited, err := original.With(p).Build(Memory{}); err != nil || summary(edited) != want || edited.Version() == original.Version() {
			t.Errorf("want %s: %v", want, err)
		}
	}
	if _, err := original.With(Prototype{ID: "a", FormerIDs: []string{"b"}}).Build(Memory{}); err == nil || summary(original) != "a; b" {
		t.Errorf("got %v, and the original is %s", err, summary(original))
	}
}

func TestDiff(t *testing.T) {
	before := folder{"a.csv": "id,name,price,stats.str\nold,Axe,1,\nrope,,,1\nsame,,,\ngone,,,\n"}.mustLoad(t)
	after := folder{
		"a.csv":        "id,name,price,stats.str,formerIds\naxe,Axe,1,,old\nsame,,,,\nrope,,5,2,\nnew,,,,\n",
		"catalog.yaml": "containers: [{id: bag, capacity: 5}]",
	}.mustLoad(t)
	const want = `+ new
- gone
> old is now axe
~ axe
    formerIds: null -> ["old"]
~ rope
    attributes.stats.str: 1 -> 2
    price: null -> 5
* containers.bag.capacity: 1000 -> 5
* the prototypes are in another order
Removes the prototype "gone". Players keep such items, as placeholders that cannot be sold, traded or used.
Prototypes: 1 added, 1 removed, 1 renamed, 2 changed. Settings: 1 changed.`
	if got := Diff(before, after).String(); got != want {
		t.Errorf("got\n%s", got)
	}
	if first := Diff(nil, before); len(first.Added) != 4 || !Diff(after, after).Empty() {
		t.Errorf("got %s and %s", first, Diff(after, after))
	}
}
