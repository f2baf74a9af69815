package prototypes

import (
	"testing"

	"satchel/internal/fault"
)

func TestAllProblemsAreReportedAtOnce(t *testing.T) {
	_, err := folder{
		"a.csv":  "id,price,maxStack,hidden,attack\na,1O,1,,1\nb,-1,0,maybe,2\na,1.5,,,3\n,1,,,4x\nc,#REF!,,,5\n",
		"b.json": "[\n{\"id\": \"b\"},\n{\"id\": \"d\", \"formerIds\": [\"c\"], \"x\": 99999999999999999999}]",
		"catalog.yaml": `playerMay: [fly]
containers:
  - {id: bag, capacity: 1.5, slots: 2}
  - {id: bag, capacity: 100001}
shops:
  - {id: s, currency: gems, buyBackPercent: 101, stock: {categories: [hat]}}
recipes:
  - {id: r, consumes: {items: {ore: 0}}}
`,
	}.load()
	wantProblems(t, err,
		`a.csv, row 2, column "price": "1O" is not a number`,
		`a.csv, row 3, column "maxStack": maxStack is 0`,
		`a.csv, row 3, column "hidden": "maybe" is neither`,
		`a.csv, row 3, column "price": price is -1`,
		`a.csv, row 4, column "price": price must be a whole number`,
		`a.csv, row 4, column "id": the id "a" is repeated: a.csv, row 2`,
		`a.csv, row 5, column "attack": "4x" is not a number`,
		`a.csv, row 5, column "id": the id is empty`,
		`a.csv, row 6, column "price": the cell holds the spreadsheet error #REF!`,
		`b.json, line 2, column "id": the id "b" is repeated: a.csv, row 3`,
		`b.json, line 3, column "x": the number 99999999999999999999`,
		`b.json, line 3, column "formerIds": the former id "c" is in use by "c" (a.csv, row 6)`,
		`catalog.yaml, line 1: playerMay: "fly" is not one of`,
		`catalog.yaml, line 3: capacity: "1.5" is not a whole number`,
		`catalog.yaml, line 3: unknown key "slots" in containers, which takes id, capacity`,
		`catalog.yaml, line 4: container "bag": the id is repeated`,
		`catalog.yaml, line 4: container "bag": capacity is 100001`,
		`catalog.yaml, line 6: shop "s": currency "gems" is not declared`,
		`catalog.yaml, line 6: shop "s": buyBackPercent is 101`,
		`catalog.yaml, line 6: shop "s": no prototype has the category "hat"`,
		`catalog.yaml, line 8: recipe "r": consumes "ore", which is not a prototype`,
		`catalog.yaml, line 8: recipe "r": the quantity of ore is 0`,
		`catalog.yaml, line 8: recipe "r": produces nothing`,
	)
	if code := fault.CodeOf(err); code != fault.InvalidInput {
		t.Errorf("got the code %s", code)
	}
}

func TestBrokenFilesAreRefused(t *testing.T) {
	const table = "id,name\na,A\n"
	for want, files := range map[string]folder{
		"the folder holds no table":                       {"catalog.yaml": "# No settings yet.\n"},
		"a.csv: the file is empty":                        {"a.csv": "", "catalog.yaml": "shops: [{id: s, currency: gold, stock: {items: [a]}}]"},
		"a.yaml: the file is empty":                       {"a.yaml": "", "b.csv": table},
		"a.csv, row 1: there are no prototypes":           {"a.csv": "id,name\n"},
		"a.csv, row 3: the file ends after 2 of":          {"a.csv": "id,name,price\na,A,1\nb,B"},
		`a.csv, row 4: "The end" stands alone`:            {"a.csv": "id,name,price\na,A,1\nb,B,2\nThe end\n"},
		"a.csv, row 2: the row has 3 cells":               {"a.csv": "id,name\na,Axe, old\n"},
		`a.csv, row 1, column "x": columns B and C`:       {"a.csv": "id,x,x\na,1,2\n"},
		`a.csv, row 2, column "Name": "name" gives`:       {"a.csv": "id,name,Name\na,A,B\n"},
		`a.csv, row 2, column "x.y": another column`:      {"a.csv": "id,x,x.y\na,1,2\n"},
		`a.csv, row 2, column "id": a spreadsheet has`:    {"a.csv": "id\n1.0203E+12\n"},
		`a.csv, row 1: none of the columns "ref", "kind"`: {"a.csv": "ref,kind\n1,key\n"},
		"a.csv: line 2 is not valid UTF-8 text":           {"a.csv": "id\n\xe9\n"},
		"a.json, line 1: the JSON stops short":            {"a.json": `[{"id":1},`},
		"a.json, line 1: found no list":                   {"a.json": `{"volume":1}`},
		"a.json: the catalog has format 2":                {"a.json": `{"satchelCatalog":2,"more":1}`},
		"a.xlsx: not a readable XLSX":                     {"a.xlsx": "PK"},
		`a.xlsx: none of the sheets "A", "B"`:             {"a.xlsx": workbook(t, sheet{"A", [][]any{{"x"}}}, sheet{name: "B"})},
		"a.ods: this format cannot be read":               {"a.ods": "", "b.csv": table},
		"catalog.yaml: this name is for settings":         {"catalog.yaml": "- id: a"},
		"catalog.yaml, line 1: sources: no catalog file":  {"a.csv": table, "catalog.yaml": "sources: [{file: b.csv}]"},
		"catalog.yaml, line 1: sheet does not apply":      {"a.csv": table, "catalog.yaml": "sources: [{file: a.csv, sheet: A}]"},
		`catalog.yaml, line 1: fields: "prise" is not`:    {"a.csv": table, "catalog.yaml": "sources: [{file: a.csv, fields: {prise: id}}]"},
		`a.csv: fields in sources names "cost"`:           {"a.csv": table, "catalog.yaml": "sources: [{file: a.csv, fields: {price: cost}}]"},
	} {
		t.Run(want, func(t *testing.T) {
			_, err := files.load()
			wantProblems(t, err, want)
		})
	}
}
