package prototypes

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"satchel/internal/attr"
)

func pick[T any](random *rand.Rand, options ...T) T { return options[random.IntN(len(options))] }

func randomText(random *rand.Rand) string {
	return pick(random, "", "id", "price", "null", "007", " a|b ", "Épée", "e\u0301", "鐵劍", "\"\\\r\n\x00", "<\u2028\ufffd>")
}

func randomValue(random *rand.Rand, depth int) any {
	if depth < 3 && random.IntN(3) == 0 {
		return pick[any](random, []any{}, attr.Map{}, []any{randomValue(random, depth+1)}, attr.Map{randomText(random): randomValue(random, depth+1)})
	}
	return pick[any](random, nil, true, false, randomText(random), random.IntN(5), random.Int64(), random.NormFloat64(), 1e19, -1e300, 1e-9)
}

func randomCatalog(t *testing.T, random *rand.Rand) *Catalog {
	t.Helper()
	all := make([]Prototype, random.IntN(30))
	for i, n := range random.Perm(len(all)) {
		all[i] = Prototype{
			ID: fmt.Sprint(pick(random, "", "0", " ", "劍"), n), Name: randomText(random), Category: pick(random, "", "a", "B"),
			Names: pick(random, nil, map[string]string{}, map[string]string{"zh_tw": randomText(random), "de": randomText(random)}),
			Tags:  pick(random, nil, []string{}, []string{"a", randomText(random)}), MaxStack: random.Int64N(3),
			Price:    pick(random, nil, new(random.Int64N(3))),
			Tradable: pick(random, true, false), Retired: pick(random, true, false), Hidden: pick(random, true, false),
			Lifetime:   pick(random, 0, time.Second, MaxLifetime),
			FormerIDs:  pick(random, nil, []string{fmt.Sprint("old", n)}),
			Attributes: pick(random, nil, attr.Map{"x": randomValue(random, 0), randomText(random): randomValue(random, 0)}),
		}
	}
	gold := Goods{Currencies: map[string]int64{"gold": 1}, Items: map[string]int64{}}
	return mustNew(t, pick(random, Settings{}, Settings{
		PlayerMay: []string{"buy"}, Containers: []Container{{"b", 1}, {"a", 2}},
		Shops: []Shop{{ID: "s", Currency: "gold", BuyBackPercent: 5}}, Recipes: []Recipe{{"r", "", gold, gold}},
	}), all...)
}

func assertRoundTrip(t *testing.T, catalog *Catalog) {
	t.Helper()
	data := catalog.Export()
	imported, err := Import(data)
	if err != nil {
		t.Fatalf("%v in\n%s", err, data)
	}
	for _, back := range []*Catalog{imported, folder{"export.json": string(data)}.mustLoad(t)} {
		if back.Version() != catalog.Version() || !reflect.DeepEqual(back.All(), catalog.All()) || !Diff(catalog, back).Empty() {
			t.Fatalf("%s\ncame back as\n%s", data, back.Export())
		}
	}
}

func TestEveryExportReadsBack(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 2))
	for range 200 {
		assertRoundTrip(t, randomCatalog(t, random))
	}
}

// Databases hold exports and clients hold versions, so neither may change by accident.
func TestExportFormatIsStable(t *testing.T) {
	const want = `{
  "satchelCatalog": 1,
  "settings": {
    "containers": [
      {
        "id": "bag",
        "capacity": 1000
      }
    ],
    "currencies": [
      {
        "id": "gold",
        "name": "Gold",
        "tradable": true
      }
    ]
  },
  "prototypes": [
    {"id":"a","name":"斧","price":0,"maxStack":1,"attributes":{"x":1.5}}
  ]
}
`
	if got := string(folder{"a.csv": "id,name,price,x\na,斧,0,1.5\n"}.mustLoad(t).Export()); got != want {
		t.Errorf("got %s", got)
	}
	for _, broken := range []string{want[:100], want + "{}", "{}", `{"satchelCatalog":1,"prototypes":[{"id":""}]}`} {
		if _, err := Import([]byte(broken)); err == nil {
			t.Errorf("accepted %s", broken)
		}
	}
}
