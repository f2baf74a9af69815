package prototypes

import (
	"errors"
	"maps"
	"regexp"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

var proposedSources = regexp.MustCompile("`(sources: .*?)`")

// fix changes files as a problem's message says.
type fix func(t *testing.T, files folder, message string)

// paste writes the message's nth entry for sources into catalog.yaml, with any placeholders filled in.
func paste(nth int, placeholders ...string) fix {
	return func(t *testing.T, files folder, message string) {
		t.Helper()
		proposed := proposedSources.FindAllStringSubmatch(message, -1)
		if len(proposed) < nth {
			t.Fatalf("no advice number %d in: %s", nth, message)
		}
		files["catalog.yaml"] = strings.NewReplacer(placeholders...).Replace(proposed[nth-1][1])
	}
}

// edit changes the text of the files, provided that the message asks for that in these words.
func edit(words string, oldAndNew ...string) fix {
	return change(words, func(files folder) {
		for name, content := range files {
			files[name] = strings.NewReplacer(oldAndNew...).Replace(content)
		}
	})
}

// replace gives files a new content, or deletes those for which it is empty.
func replace(words string, with folder) fix {
	return change(words, func(files folder) {
		maps.Copy(files, with)
		maps.DeleteFunc(files, func(_, content string) bool { return content == "" })
	})
}

func change(words string, apply func(folder)) fix {
	return func(t *testing.T, files folder, message string) {
		t.Helper()
		if !strings.Contains(message, words) {
			t.Fatalf("%q is not in: %s", words, message)
		}
		apply(files)
	}
}

func firstProblem(t *testing.T, files folder) string {
	t.Helper()
	catalog, err := files.load()
	problems, refused := errors.AsType[Problems](err)
	if !refused {
		t.Fatalf("not refused: %s", summary(catalog))
	}
	return problems[0].String()
}

// inTurn applies each fix to the first problem that the one before leaves.
func inTurn(fixes ...fix) fix {
	return func(t *testing.T, files folder, _ string) {
		for _, next := range fixes {
			next(t, files, firstProblem(t, files))
		}
	}
}

// outcomes holds fixes by the catalog that each must lead to.
type outcomes map[string]fix

// refusal is some files, how their first problem starts, and what its fixes give.
type refusal struct {
	files   folder
	problem string
	fixes   outcomes
}

func testRefusals(t *testing.T, refusals map[string]refusal) {
	for name, c := range refusals {
		t.Run(name, func(t *testing.T) {
			message := firstProblem(t, c.files)
			if !strings.HasPrefix(message, c.problem) {
				t.Fatalf("got  %s\nwant %s", message, c.problem)
			}
			for want, apply := range c.fixes {
				files := maps.Clone(c.files)
				apply(t, files, message)
				equal(t, summary(files.mustLoad(t)), want)
			}
		})
	}
}

func csvFile(content string) folder  { return folder{"a.csv": content} }
func jsonFile(content string) folder { return folder{"a.json": content} }
func yamlFile(content string) folder { return folder{"a.yaml": content} }

// besideTable adds a table that loads, which is all that remains when the other files are left out.
func besideTable(files folder) folder {
	files["z.csv"] = "id,hp\nz,1\n"
	return files
}

const onlyTable = "z @hp=1"

// editedWorkbook returns a workbook of one sheet, S, after changes that rows of values cannot express.
func editedWorkbook(t *testing.T, rows [][]any, apply func(*excelize.File) error) string {
	t.Helper()
	file, err := excelize.OpenReader(strings.NewReader(workbook(t, sheet{"S", rows})))
	if err != nil {
		t.Fatal(err)
	}
	applyErr := apply(file)
	data, err := file.WriteToBuffer()
	if err = errors.Join(applyErr, err); err != nil {
		t.Fatal(err)
	}
	return data.String()
}

func TestFixesForValues(t *testing.T) {
	testRefusals(t, map[string]refusal{
		"thousands or a fraction": {csvFile("id;w\na;1.500\n"), `a.csv, row 2, column "w": "1.500" can be read`, outcomes{
			`a @w=1500`: paste(1), `a @w=1.5`: paste(2), `a @w="1.500"`: paste(3),
		}},
		"a name that YAML needs quoted": {folder{"my items, #2.csv": "id,w\na,\"2,5\"\n"}, "my items", outcomes{
			`a @w=2.5`: paste(1),
		}},
		"a price with a point": {folder{"a.tsv": "id\tprice\na\t2.000\n"}, "a.tsv, row 2", outcomes{
			`a price=2000`: paste(1), `a price=2`: paste(2),
		}},
		"a fraction as a price": {csvFile("id,cost\na,0.5\n"), "a.csv, row 2", outcomes{`a @cost=0.5`: paste(1)}},
		"a typo in the only price": {csvFile("id,cost\na,1O\n"), `a.csv, row 2, column "cost": "1O"`, outcomes{
			`a price=10`: edit("Correct the cell", "1O", "10"), `a @cost="1O"`: paste(1),
		}},
		"a currency sign": {csvFile("id,price\na,$5\n"), "a.csv, row 2", outcomes{`a @price="$5"`: paste(1)}},
		"a word as maxStack": {csvFile("id,maxStack\na,many\n"), "a.csv, row 2", outcomes{
			`a @maxStack="many"`: paste(1),
		}},
		"a stack of none": {csvFile("id,maxStack,hp\na,0,1\n"), "a.csv, row 2", outcomes{
			`a @hp=1`: edit("leave it empty", ",0,", ",,"),
		}},
		"a word as a flag": {csvFile("id,hidden\na,ture\n"), "a.csv, row 2", outcomes{
			`a hidden=true`: edit("Correct the cell", "ture", "true"), `a @hidden="ture"`: paste(1),
		}},
		"a date as a lifetime": {csvFile("id,expiresIn\na,May\n"), "a.csv, row 2", outcomes{
			`a expiresIn=5400`: edit("90m", "May", "90m"), `a @expiresIn="May"`: paste(1),
		}},
		"an object as a field": {jsonFile(`[{"id":"a","type":{"n":"x"}},{"id":"b","type":"y"}]`), "a.json, line 1", outcomes{
			`a category="x"; b category="y"`:              edit("Write a single value", `{"n":"x"}`, `"x"`),
			`a @type={"n":"x"} category="x"; b @type="y"`: paste(1, "KEY", "n"),
		}},
		"a rounded id": {csvFile("id,hp\n1.0203E+12,1\n"), "a.csv, row 2", outcomes{
			`1020300000001 @hp=1`: edit("enter it again", "1.0203E+12", "1020300000001"),
		}},
		"a number beyond 64 bits": {jsonFile(`[{"id":"a","x":99999999999999999999}]`), "a.json, line 1", outcomes{
			`a @x="99999999999999999999"`: edit("put it in quotes", `:9`, `:"9`, `9}`, `9"}`),
		}},
		"a text kept elsewhere": {csvFile("id,name\na,\"LOCTABLE('T', 'A')\"\n"), "a.csv, row 2", outcomes{
			`a name="Axe"`:                 edit("Write the text itself", "LOCTABLE('T', 'A')", "Axe"),
			`a @name="LOCTABLE('T', 'A')"`: paste(1),
		}},
		"a nested flag": {yamlFile("- {id: a, flags: {tradable: false}}"), `a.yaml, line 1, column "flags.tradable"`, outcomes{
			`a @flags={"tradable":false} tradable=false`: paste(1), `a @flags={"tradable":false}`: paste(2),
		}},
		"a nested negated flag": {csvFile("id,Flags.NoTrade\na,x\nb,\n"), "a.csv, row 2", outcomes{
			`a tradable=false; b`: paste(1), `a @Flags={"NoTrade":"x"}; b`: paste(2),
		}},
		"a nested stack": {jsonFile(`[{"id":"a","p":{"q":{"maxStack":4}}}]`), "a.json, line 1", outcomes{
			`a @p={"q":{"maxStack":4}} maxStack=4`: paste(1),
		}},
		"negation by a mark": {
			folder{"a.csv": "id,Bound\na,1\nb,0\n", "catalog.yaml": `sources: [{file: a.csv, fields: {tradable: "!Bound"}}]`},
			"a.csv: a flag is negated", outcomes{`a tradable=false; b`: paste(1)},
		},
	})
}

func TestFixesForLayouts(t *testing.T) {
	testRefusals(t, map[string]refusal{
		"labels": {csvFile("id,hp,mp\nItem,Health,Mana\na,1,2\n"), "a.csv, row 2: this row", outcomes{
			`a @hp=1 @mp=2`: paste(1), `Item @hp="Health" @mp="Mana"; a @hp="1" @mp="2"`: paste(2),
		}},
		"labels below types and options": {
			csvFile("ID,Power\nstring,int\nUnique:true,\nItem,Strength\na,100\n"), "a.csv, row 4: this row",
			outcomes{`a @Power=100`: paste(1)},
		},
		"a word in the first row below types": {
			csvFile("id,hp\nstring,int\na,TBD\nb,2\n"), "a.csv, row 3: this row",
			outcomes{`a @hp="TBD"; b @hp="2"`: inTurn(paste(2), paste(1))},
		},
		"the game's own types": {csvFile("id,name\nint,LocString\n1,Cup\n"), "a.csv, row 2: this row", outcomes{
			`1 name="Cup"`: paste(1),
		}},
		"one known type": {csvFile("id,name,hp\nRef,Label,int\na,A,1\n"), "a.csv, row 2: this row", outcomes{
			`a @hp=1 name="A"`: paste(1),
		}},
		"types in JSON": {jsonFile(`[{"id":"string","hp":"int"},{"id":"a","hp":1}]`), "a.json, line 1: this object", outcomes{
			`a @hp=1`: edit("remove it", `{"id":"string","hp":"int"},`, ""),
		}},
		"a header in YAML": {yamlFile("- {id: a, hp: 1}\n- {id: id, hp: mp}\n"), "a.yaml, line 2: this object", outcomes{
			`a @hp=1`: edit("remove it", "- {id: id, hp: mp}", ""),
		}},
		"a column for each prototype": {csvFile("id,a\nprice,3\n"), "a.csv, row 1: the names of fields", outcomes{
			`a price=3`: replace("Transpose", csvFile("id,price\na,3\n")), `price @a=3`: paste(1),
		}},
		"totals": {csvFile("id,hp\na,1\nTotal,1\n"), "a.csv, row 3", outcomes{
			`a @hp=1`: paste(1), `a @hp=1; Total @hp=1`: paste(2),
		}},
		"a title among the rows": {csvFile("id,name\nWeapons,\na,A\nb,B\n"), `a.csv, row 2: "Weapons" stands`, outcomes{
			`a name="A"; b name="B"`:                   edit("start the row with #", "Weapons", "#Weapons"),
			`Weapons name="W"; a name="A"; b name="B"`: edit("fill in another cell", "Weapons,", "Weapons,W"),
		}},
		"a remark": {csvFile("id,hp,mp\na,1,\nb,,2\nThe end\n"), "a.csv, row 4", outcomes{
			`a @hp=1; b @mp=2`: edit("start it with #", "The", "#The"),
		}},
		"a separator in a cell": {csvFile("id,name\na,Axe, old\n"), "a.csv, row 2", outcomes{
			`a name="Axe, old"`: edit("put quotes around", "Axe, old", `"Axe, old"`),
		}},
		"ids like comments": {csvFile("id,hp\n#1,5\n"), "a.csv, row 1", outcomes{`#1 @hp=5`: paste(1)}},
		"an id headed #": {besideTable(csvFile("#,Name,StackSize\n1,Cup,20\n")), "a.csv, row 1: none of", outcomes{
			`1 maxStack=20 name="Cup"; z @hp=1`: paste(1, "COLUMN", `"#"`), onlyTable: paste(2),
		}},
		"an id headed #Ref": {csvFile("#Ref,hp\n1,2\n"), "a.csv, row 1: none of", outcomes{
			`1 @hp=2`: paste(1, "COLUMN", `"#Ref"`),
		}},
		"an unknown id in JSON": {jsonFile(`[{"ref":"a","hp":1}]`), "a.json, line 1: none of", outcomes{
			`a @hp=1`: paste(1, "KEY", "ref"),
		}},
		"continuation rows": {csvFile("id,lv\na,1\n,2\nb,1\n,2\n"), `a.csv, row 3, column "id": the id is empty (row 3, 5)`, outcomes{
			`a @lv="1|2"; b @lv="1|2"`:           edit("as in 1|2", "\n,", "|"),
			`a @lv=1; c @lv=2; b @lv=1; d @lv=2`: edit("an id of its own", "\n,2\nb,1\n,", "\nc,2\nb,1\nd,"),
		}},
		"nothing but ids": {besideTable(csvFile("id,name\na,\n")), `a.csv, column "id": the table has nothing`, outcomes{
			onlyTable: paste(1), `a; z @hp=1`: paste(2), `a name="A"; z @hp=1`: edit("add a column", "a,\n", "a,A\n"),
		}},
		"nothing but ids in JSON": {jsonFile(`[{"id":"a"}]`), `a.json, column "id"`, outcomes{`a`: paste(2)}},
		"nothing but row keys":    {csvFile(",hp\na,\n"), `a.csv, column "---"`, outcomes{`a`: paste(2)}},
		"two lists": {jsonFile(`{"x":[{"id":"a","hp":1}],"y":[{"id":"b","hp":2}]}`), "a.json, line 1", outcomes{
			`a @hp=1`: paste(1), `a @hp=1; b @hp=2`: paste(2),
		}},
		"a wrapper with an id": {jsonFile(`{"id":"shop","items":[{"id":"a","hp":1}]}`), "a.json", outcomes{
			`a @hp=1`: paste(1),
		}},
		"no list": {besideTable(jsonFile(`{"v":1,"a":{"hp":1},"b":[]}`)), "a.json, line 1: found no", outcomes{
			`a @hp=1; z @hp=1`: paste(1, "PATH", `"."`), onlyTable: paste(2),
		}},
		"keys that differ from ids": {jsonFile(`{"a":{"id":7,"hp":1}}`), "a.json", outcomes{
			`a @hp=1 @id=7`: paste(1), `7 @hp=1`: paste(2),
		}},
	})
}

func TestFixesForStackedTables(t *testing.T) {
	const both = `tea @heal=4; club @attack=9`
	split := outcomes{both: paste(1)}
	rows := [][]any{{"id", "heal"}, {"tea", 4}, {}, {"Weapons"}, {"id", "attack"}, {"club", 9}}
	testRefusals(t, map[string]refusal{
		"below a title": {csvFile("id,heal\ntea,4\n,\nWeapons,\nid,attack\nclub,9\n"), "a.csv, row 5: this is a second", split},
		"at once": {csvFile("id,heal\ntea,4\nid,attack\nclub,9\n"), "a.csv, row 3: this is a second", outcomes{
			both: replace("a file or a sheet of its own", folder{"a.csv": "id,heal\ntea,4\n", "b.csv": "id,attack\nclub,9\n"}),
		}},
		"in a sheet":     {folder{"a.xlsx": workbook(t, sheet{"S", rows})}, "a.xlsx [S], row 5: this is a second", split},
		"in other order": {csvFile("id,heal\ntea,4\n\nattack,Item ID\n9,club\n"), "a.csv, row 4: this is a second", split},
		"of Unreal":      {csvFile("Name,heal\ntea,4\nName,attack\nclub,9\n"), "a.csv, row 3: this is a second", split},
		"a better header below": {csvFile("id,heal\ntea,4\nid,price\nclub,9\n"), "a.csv, row 3: this is a second", outcomes{
			`tea @heal=4; club price=9`: paste(1),
		}},
		"commented": {csvFile("id,name,heal\ntea,T,4\n#id,name,hp\nclub,C,9\n"), "a.csv, row 3: this is a second", outcomes{
			`tea @heal=4 name="T"; club @hp=9 name="C"`: paste(1),
		}},
		"three, without numbers": {csvFile("id,x\na,A\nid,y\nb,B\nid,name\nc,C\n"), "a.csv, row 3: this is a second", outcomes{
			`a @x="A"; b @y="B"; c name="C"`: paste(1),
		}},
		"the same header below a title": {csvFile("id,hp\na,1\nMore,\nid,hp\nb,2\n"), "a.csv, row 4", outcomes{
			`a @hp=1; b @hp=2`: paste(1),
		}},
		"with an unknown id heading": {csvFile("id,name,effect\ntea,T,heals\n\nweapon,name,material\nclub,C,wood\n"), "a.csv, row 4: this is a second", outcomes{
			`tea @effect="heals" name="T"; club @material="wood" name="C"`: replace("a file or a sheet of its own",
				folder{"a.csv": "id,name,effect\ntea,T,heals\n", "b.csv": "id,name,material\nclub,C,wood\n"}),
		}},
		"a prototype after all": {csvFile("key,kind\na,x\nkey,y\n"), "a.csv, row 3", outcomes{
			`a @kind="x"; key @kind="y"`: paste(2),
		}},
	})
}

func TestFixesForWorkbooks(t *testing.T) {
	items := sheet{"Items", [][]any{{"id", "type", "rarity"}, {501, 1, "r"}}}
	const item = `501 @rarity="r" category="1"`
	with := func(other sheet) folder { return folder{"a.xlsx": workbook(t, items, other)} }
	formula := func(text string) folder {
		rows := [][]any{{"id", "hp", "mp"}, {"a", 777, 1}}
		return folder{"a.xlsx": editedWorkbook(t, rows, func(file *excelize.File) error {
			// The library's own way to set a formula marks its result as empty text.
			const part = "xl/worksheets/sheet1.xml"
			xml, _ := file.Pkg.Load(part)
			file.Pkg.Store(part, []byte(strings.Replace(string(xml.([]byte)), "<v>777</v>", text, 1)))
			return nil
		})}
	}
	testRefusals(t, map[string]refusal{
		"a sheet of ids": {with(sheet{"Lookup", [][]any{{nil, "index"}, {"Camp", 1}}}), "a.xlsx [Lookup]", outcomes{
			item: paste(1), item + "; 1": paste(2),
		}},
		"a sheet of categories": {with(sheet{"Kinds", [][]any{{"id", "name"}, {1, "Camp"}}}), "a.xlsx [Kinds]: this sheet", outcomes{
			item: paste(1), item + `; 1 name="Camp"`: paste(2),
		}},
		"a sheet of an attribute's values": {
			with(sheet{"Rarities", [][]any{{"id", "colour"}, {"r", "red"}}}), "a.xlsx [Rarities]: this sheet",
			outcomes{item: paste(1)},
		},
		"a sheet of settings": {with(sheet{"Config", [][]any{{"key", "value"}, {"speed", 2}}}), "a.xlsx [Config]", outcomes{
			item: paste(1),
		}},
		"a sheet with an unknown id": {with(sheet{"More", [][]any{{"Ref", "name", "price"}, {"b", "B", 2}}}), "a.xlsx [More]", outcomes{
			item + `; b name="B" price=2`: paste(1, "COLUMN", "Ref"), item: paste(2),
		}},
		"no sheet with an id": {
			folder{"a.xlsx": workbook(t, sheet{"A", [][]any{{"ref", "hp"}, {"a", 1}}}, sheet{name: "B"})}, "a.xlsx: none of",
			outcomes{`a @hp=1`: paste(1, "NAME", "A", "COLUMN", "ref")},
		},
		"one fix keeps another": {
			folder{"a.xlsx": workbook(t,
				sheet{"A", [][]any{{"id", "x", "y"}, {"a", 1, 1}, {"b", "2O", "2O"}}},
				sheet{"B", [][]any{{"id", "x"}, {"c", 1}}}, sheet{"C", [][]any{{"id"}, {"d"}}})},
			"a.xlsx [A], row 3",
			outcomes{`a @x="1" @y="1"; b @x="2O" @y="2O"; c @x=1`: inTurn(paste(1), paste(1), paste(1))},
		},
		"a formula without a result": {formula("<f>UNKNOWN(1)</f>"), "a.xlsx [S], row 2", outcomes{
			`a @hp=2 @mp=1`: replace("save it", formula("<f>UNKNOWN(1)</f><v>2</v>")),
		}},
	})
}

func TestFixesForFiles(t *testing.T) {
	const table, loaded = "id,hp\na,1\n", `a @hp=1`
	export := string(csvFile(table).mustLoad(t).Export())
	testRefusals(t, map[string]refusal{
		"an encoding": {csvFile("id,name\na,\xc4xt\n"), "a.csv: line 2", outcomes{
			`a name="Äxt"`: paste(1, "NAME", "windows-1252"),
		}},
		"saving as UTF-8": {csvFile("id,name\na,\xc4xt\n"), "a.csv: line 2", outcomes{
			`a name="Äxt"`: edit("Save the file as UTF-8", "\xc4", "Ä"),
		}},
		"an unknown encoding": {
			folder{"a.csv": table, "catalog.yaml": "sources: [{file: a.csv, encoding: ansi}]"}, "a.csv",
			outcomes{loaded: edit("windows-1252", "ansi", "windows-1252")},
		},
		"another program's format": {besideTable(folder{"a.ods": "x"}), "a.ods", outcomes{
			onlyTable: paste(1), loaded + "; " + onlyTable: replace("Save it as", folder{"a.ods": "", "a.csv": table}),
		}},
		"an open quote": {csvFile("id,name\na,\"12\" axe\"\n"), "a.csv, row 2", outcomes{
			`a name="12\" axe"`: edit("double any inside", `2"`, `2""`),
		}},
		"a comment in JSON": {jsonFile("[\n// Why\n{\"id\":\"a\",\"hp\":1}]"), "a.json, line 2", outcomes{
			loaded: edit("remove it", "// Why", ""),
		}},
		"tabs in YAML": {yamlFile("a:\n\thp: 1\n"), "a.yaml, line 2", outcomes{loaded: edit("indent with spaces", "\t", " ")}},
		"a no-break space in YAML": {yamlFile("- id: a\n  hp:\u00a01\n  mp: null\n"), "a.yaml", outcomes{
			loaded: edit("replace the no-break space", "\u00a0", " "),
		}},
		"Markdown around YAML": {yamlFile("```\na: {hp: 1}\n```\n"), "a.yaml", outcomes{
			loaded: edit("remove the lines", "```\n", ""),
		}},
		"a tag in YAML": {yamlFile("- id: a\n  name: !Rare axe\n"), "a.yaml, line 2", outcomes{
			`a name="axe"`: edit("remove it", "!Rare", ""), `a name="!Rare axe"`: edit("in quotes", "!Rare axe", `"!Rare axe"`),
		}},
		"thousands in YAML": {yamlFile("- {id: a, price: 1,500}"), "a.yaml, line 1: a comma", outcomes{
			`a price=1500`: edit("without commas", "1,500", "1500"),
		}},
		"a comma in YAML": {yamlFile("- {name: Axe, old, id: a}"), "a.yaml, line 1: a comma", outcomes{
			`a name="Axe, old"`: edit("in quotes", "Axe, old", `"Axe, old"`),
		}},
		"empty settings": {folder{"a.csv": table, "catalog.yaml": "\n"}, "catalog.yaml", outcomes{
			loaded: replace("delete it", folder{"catalog.yaml": ""}),
		}},
		"prototypes as settings": {folder{"catalog.yaml": "- {id: a, hp: 1}"}, "catalog.yaml", outcomes{
			loaded: replace("such as items.yaml", folder{"catalog.yaml": "", "items.yaml": "- {id: a, hp: 1}"}),
		}},
		"settings beside an export": {folder{"a.json": export, "catalog.yaml": "playerMay: [buy]"}, "a.json", outcomes{
			loaded: replace("keep one of the two", folder{"catalog.yaml": ""}),
		}},
		"settings twice": {
			folder{"a.csv": table, "catalog.yaml": "playerMay: [buy]", "catalog.yml": "playerMay: []"}, "catalog.yml",
			outcomes{loaded: replace("keep one of the two", folder{"catalog.yml": ""})},
		},
		"a quoted setting": {folder{"a.csv": table, "catalog.yaml": `mailbox: {capacity: "90"}`}, "catalog.yaml", outcomes{
			loaded: edit("no quotes", `"`, ""),
		}},
		"an attribute under fields": {
			folder{"a.csv": "id,HP\na,1\n", "catalog.yaml": "sources: [{file: a.csv, fields: {hp: HP}}]"}, "catalog.yaml",
			outcomes{loaded: edit("go under attributes", "fields", "attributes")},
		},
	})
}
