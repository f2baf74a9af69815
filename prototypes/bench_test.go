package prototypes

import (
	"fmt"
	"strings"
	"testing"
)

const benchPrototypes = 100_000

func largeCatalog(head, row, separator, tail string) string {
	rows := make([]string, benchPrototypes)
	for i := range rows {
		rows[i] = fmt.Sprintf(row, i, []string{"Iron Sword", "Oak Shield", "Healing Potion"}[i%3], []string{"鐵劍", "橡木盾", "治療藥水"}[i%3], i*7919%5000)
	}
	return head + strings.Join(rows, separator) + tail
}

func largeCSV() folder {
	return folder{"a.csv": largeCatalog("id,name,name.zh-TW,category,tags,price,maxStack,attack,health,weight\n",
		"item-%[1]d,%[2]s %[1]d,%[3]s%[1]d,weapon,sharp|rare,%[4]d,20,%[4]d,100,2.5", "\n", "\n")}
}

func BenchmarkLoad(b *testing.B) {
	json := largeCatalog("[", `{"id": "item-%[1]d", "name": "%[2]s %[1]d", "name.zh-TW": "%[3]s%[1]d", "category": "weapon", `+
		`"tags": ["sharp", "rare"], "price": %[4]d, "maxStack": 20, "attack": %[4]d, "health": 100, "weight": 2.5}`, ",\n", "]")
	export := string(largeCSV().mustLoad(b).Export())
	for name, files := range map[string]folder{"CSV": largeCSV(), "JSON": {"a.json": json}, "export": {"a.json": export}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				files.mustLoad(b)
			}
		})
	}
}

func BenchmarkExport(b *testing.B) {
	catalog := largeCSV().mustLoad(b)
	for b.Loop() {
		catalog.Export()
	}
}

func BenchmarkSelect(b *testing.B) {
	catalog := largeCSV().mustLoad(b)
	for name, c := range map[string]struct {
		filter Filter
		order  Order
	}{
		"search":         {filter: Filter{Search: "iron sword 99"}},
		"search Chinese": {filter: Filter{Search: "藥水"}},
		"search by name": {Filter{Search: "item"}, Order{Field: ByName}},
		"by price":       {order: Order{Field: ByPrice}},
	} {
		b.Run(name, func(b *testing.B) {
			catalog.Select(c.filter, c.order)
			for b.Loop() {
				catalog.Select(c.filter, c.order)
			}
		})
	}
}
