package prototypes

import (
	"math/rand/v2"
	"slices"
	"testing"

	"satchel/internal/attr"
)

const armoury = `id,name,name.zh-TW,category,tags,price,attack,hidden,formerIds
sword,Épée Longue,長劍,weapon,sharp|steel,30,12,,blade
axe,axe of Straße,戰斧,weapon,sharp,30,7.5,,
cape,Cape,ガラス,armor,,5,,yes,
dust,Dust,,,,,,,
`

func TestSelect(t *testing.T) {
	catalog := folder{"a.csv": armoury}.mustLoad(t)
	for i, c := range []struct {
		filter Filter
		order  Order
		want   string
	}{
		{want: "sword axe cape dust"},
		{filter: Filter{IDs: []string{}}},
		{filter: Filter{IDs: []string{"dust", "blade", "sword", "none"}}, want: "sword dust"},
		{filter: Filter{HideHidden: true}, want: "sword axe dust"},
		{filter: Filter{Category: new("weapon"), Tags: []string{"sharp", "steel"}}, want: "sword"},
		{filter: Filter{Attributes: []attr.Filter{{Key: "attack", Lte: new(10.0)}}}, want: "axe"},
		{filter: Filter{Search: "LONG ｅｐｅｅ"}, want: "sword"},
		{filter: Filter{Search: "strasse\u3000斧"}, want: "axe"},
		{filter: Filter{Search: "ｶﾞﾗｽ"}, want: "cape"},
		{filter: Filter{Search: "カ"}},
		{filter: Filter{Search: "劍 axe"}},
		{order: Order{Descending: true}, want: "dust cape axe sword"},
		{order: Order{Field: ByID, Descending: true}, want: "sword dust cape axe"},
		{order: Order{Field: ByName}, want: "axe cape dust sword"},
		{order: Order{Field: ByName, Locale: "zh_tw"}, want: "dust cape axe sword"},
		{order: Order{Field: ByCategory}, want: "cape axe sword dust"},
		{order: Order{Field: ByPrice}, want: "cape axe sword dust"},
		{order: Order{Field: ByPrice, Descending: true}, want: "axe sword cape dust"},
		{order: Order{Field: ByAttribute, Key: "attack", Descending: true}, want: "sword axe cape dust"},
	} {
		if got := ids(catalog.Select(c.filter, c.order)); got != c.want {
			t.Errorf("case %d: got %q, want %q", i, got, c.want)
		}
	}
	gone := catalog.Resolve("gone")
	if !catalog.Matcher(Filter{IDs: []string{"gone"}, Search: "GO"})(gone) || catalog.Matcher(Filter{Category: new("weapon")})(gone) ||
		(Order{}).Compare(gone, catalog.Find("dust")) <= 0 {
		t.Error("a placeholder matches by its id alone, and comes last")
	}
}

func TestSelectAgreesWithMatchesAndCompare(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	for range 40 {
		catalog := randomCatalog(t, random)
		for range 80 {
			filter := Filter{
				IDs: pick(random, nil, nil, []string{"old1", "2", "03", "old3"}), Category: pick(random, nil, nil, new("a")),
				Tags: pick(random, nil, nil, []string{"a"}), Search: pick(random, "", "", "1", "劍 E"), HideHidden: pick(random, true, false),
				Attributes: pick(random, nil, nil, []attr.Filter{{Key: "x", Gte: new(1.0)}}),
			}
			order := Order{
				OrderField(random.IntN(6)), pick(random, "x", "id"), pick(random, "", "de", "zh_HK"),
				pick(random, true, false), pick(random, true, false),
			}
			want := slices.DeleteFunc(slices.Clone(catalog.All()), func(p *Prototype) bool { return !catalog.Matcher(filter)(p) })
			slices.SortFunc(want, order.Compare)
			if got := catalog.Select(filter, order); !slices.Equal(got, want) {
				t.Fatalf("%+v %+v: got %s, want %s", filter, order, ids(got), ids(want))
			}
		}
	}
}
