package resolvers_test

import (
	"fmt"
	"strings"
	"testing"

	"satchel/internal/apitest"
)

var listedRows = []string{
	"id,name,name.zh-TW,category,tags,price,attack,formerIds",
	"slayer,Dragon Slayer,屠龍刀,weapon,sword|rare,1500,150,",
	"scale,Dragon Scale,龍鱗,material,rare,200,,",
	"epee,Épée,,weapon,sword,200,20,foil",
	"bow,bow,獵弓,weapon,,,16,",
}

func listedWithout(id string, above ...string) apitest.Files {
	rows := append([]string{listedRows[0]}, above...)
	for _, row := range listedRows[1:] {
		if !strings.HasPrefix(row, id+",") {
			rows = append(rows, row)
		}
	}
	return apitest.Files{"items.csv": strings.Join(rows, "\n") + "\n"}
}

// listed returns the ids on a page of prototypes, and the page's last cursor.
func (g game) listed(arguments string, after any) (ids string, cursor any) {
	g.t.Helper()
	page := g.Do(`query($after: String) { r: prototypes(after: $after, `+arguments+`) { nodes { id } pageInfo { endCursor } } }`, vars{"after": after}).OK()
	for _, found := range asList(page.At("r.nodes")) {
		ids += fmt.Sprint(" ", asObject(found)["id"])
	}
	return strings.TrimSpace(ids), page.At("r.pageInfo.endCursor")
}

func TestPrototypesAreFilteredSortedAndPaged(t *testing.T) {
	t.Parallel()
	g := gameOn(t, apitest.Config{Catalog: listedWithout("")})
	for arguments, want := range map[string]string{
		`where: {search: "龍"}`:                                        "slayer scale",
		`where: {search: "龍刀 ＤＲＡＧＯＮ"}`:                                "slayer",
		`where: {search: "ÉPEE"}`:                                     "epee",
		`where: {search: ".*"}`:                                       "",
		`where: {ids: ["bow", "foil", "epee", "absent"]}`:             "epee bow",
		`where: {ids: []}`:                                            "",
		`where: {category: "weapon", tags: ["rare", "sword"]}`:        "slayer",
		`where: {attributes: {key: "attack", gte: 16, lte: 20}}`:      "epee bow",
		`orderBy: {field: CATALOG, direction: DESC}`:                  "bow epee scale slayer",
		`orderBy: {field: ID}`:                                        "bow epee scale slayer",
		`orderBy: {field: NAME}`:                                      "bow scale slayer epee",
		`orderBy: {field: NAME, locale: "zh-HK"}`:                     "epee slayer bow scale",
		`orderBy: {field: CATEGORY}`:                                  "scale bow epee slayer",
		`orderBy: {field: PRICE, direction: DESC}`:                    "slayer epee scale bow",
		`orderBy: {field: ATTRIBUTE, key: "attack"}`:                  "bow epee slayer scale",
		`where: {tags: "rare"}, orderBy: {field: PRICE}`:              "scale slayer",
		`where: {search: "dragon"}, orderBy: {field: ID}`:             "scale slayer",
		`where: {ids: ["slayer", "bow"]}, orderBy: {field: CATEGORY}`: "bow slayer",
	} {
		var singly []string
		for id, cursor := g.listed("first: 1, "+arguments, nil); id != "" && len(singly) < len(listedRows); id, cursor = g.listed("first: 1, "+arguments, cursor) {
			singly = append(singly, id)
		}
		if whole, _ := g.listed(arguments, nil); whole != want || strings.Join(singly, " ") != want {
			t.Errorf("%s: %q, and %q one by one; want %q", arguments, whole, singly, want)
		}
	}
	g.Do(`{ prototype(id: "slayer") { tw: name(locale: "zh-TW") hk: name(locale: "zh-HK") de: name(locale: "de") } }`, nil).
		Is(`{"prototype": {"tw": "屠龍刀", "hk": "屠龍刀", "de": "Dragon Slayer"}}`)
}

func TestACursorOfPrototypesOutlivesAChangeOfCatalog(t *testing.T) {
	t.Parallel()
	g := gameOn(t, apitest.Config{Catalog: listedWithout("")})
	for _, row := range []struct {
		name, order string
		next        apitest.Files
		want        string
	}{
		{"a row added above", "{field: CATALOG}", listedWithout("", "new,New,,,,,,"), "epee bow"},
		{"a row removed above", "{field: CATALOG}", listedWithout("slayer"), "epee bow"},
		{"its own row removed", "{field: CATALOG}", listedWithout("scale"), "epee bow"},
		{"its own row removed, backwards", "{field: CATALOG, direction: DESC}", listedWithout("epee"), "scale slayer"},
		{"its own row removed, by price", "{field: PRICE, direction: DESC}", listedWithout("epee"), "scale bow"},
	} {
		g.SetCatalog(listedWithout(""))
		_, cursor := g.listed("first: 2, orderBy: "+row.order, nil)
		g.SetCatalog(row.next)
		if got, _ := g.listed("orderBy: "+row.order, cursor); got != row.want {
			t.Errorf("%s: the next page is %q, want %q", row.name, got, row.want)
		}
	}
}
