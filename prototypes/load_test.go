package prototypes

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestEveryFormGivesTheSameCatalog(t *testing.T) {
	const want = `001 @stats={"str":1500} @weight=2.5 name="Axe" name.zh-TW="斧" price=1200 tags=["sharp","old"]; ` +
		`rope @weight=1 maxStack=20 name="Rope" tradable=false`
	const header = "id,name,name.zh-TW,tags,price,maxStack,tradable,weight,stats.str\n"
	version := ""
	for name, files := range map[string]folder{
		"clean CSV": {"a.csv": header + "001,Axe,斧,sharp|old,1200,,,2.5,1500\nrope,Rope,,,,20,false,1,\n"},
		"saved in Europe": {
			"A.CSV": "\ufeffItems, spring\r\n\r\n ID ;NAME;Name (zh_tw);Tags;Price;Max Stack;Is Tradable;weight;stats.str;\r\n" +
				"001;Axe;斧;sharp, old;1.200;1;yes;2,5;1.500;\r\n;;;\r\nrope;Rope;;;-;20;no;1,0;n/a;\r\n",
			"~$A.xlsx": "lock", ".git/x.json": "{", "README.txt": "Edit A.CSV, then save.\n", "icon.png": "",
		},
		"two files": {
			"a.tsv":   "id\tname\tname_zh-tw\ttags\tcost\tweight\tstats.str\n001\tAxe\t斧\t[\"sharp\",\"old\"]\t1,200\t2.5\t1.5e3\n",
			"b/c.yml": "id: rope\nname: Rope\nstack_size: 20\ntradeable: no\nweight: 1.0\n",
		},
		"JSON": {"a.json": `[{"id":"001","name":"Axe","names":{"zh-TW":"斧"},"tags":["sharp","old"],"price":"1200",
			"attributes":{"weight":2.5,"stats":{"str":1500}}}, {"ID":"rope","Name":"Rope","price":null,"maxStack":20,"tradable":false,"weight":1}]`},
		"YAML": {"a.yaml": "001: {name: Axe, name.zh-TW: 斧, tags: [sharp, old], price: 1_200, weight: 2.5, stats.str: 1500}\n" +
			"rope: {id: rope, name: Rope, maxStack: 20, tradable: false, weight: '1'}\n"},
		"XLSX": {"a.xlsx": workbook(t, sheet{"Notes", [][]any{{"Ask before editing"}}},
			sheet{"Weapons", [][]any{{"Weapons"}, {}, {"id", "name", "name.zh-TW", "tags", "price", "weight", "stats.str"},
				{"001", "Axe", "斧", "sharp|old", 1200, 2.5, 1500}}},
			sheet{"Tools", [][]any{{nil, "id", "name", "maxStack", "tradable", "weight"}, {nil, "rope", "Rope", 20, false, 1}}})},
	} {
		catalog, err := files.load()
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		if got := summary(catalog); got != want || version != "" && catalog.Version() != version {
			t.Errorf("%s: got %s, version %s", name, got, catalog.Version())
		}
		version = catalog.Version()
	}
}

func TestShapesThatStudiosKeep(t *testing.T) {
	for name, c := range map[string]struct{ file, content, want string }{
		"display name and id 0": {"a.json", `[{"id":0,"name":"air","displayName":"Air","stackSize":64}]`, `0 @name="air" maxStack=64 name="Air"`},
		"cost with units":       {"a.json", `[{"index":"dart","cost":{"n":5,"unit":"cp"}}]`, `dart @cost={"n":5,"unit":"cp"}`},
		"PlayFab": {"a.json", `{"CatalogVersion":"1","Catalog":[{"ItemId":"Key","ItemClass":"Tool","IsStackable":true,"Tags":[]}]}`,
			`Key category="Tool" maxStack=2147483647`},
		"RPG Maker": {"a.json", `[null,{"id":1,"name":"Herb","price":5},{"id":2,"name":""}]`, `1 name="Herb" price=5; 2`},
		"Steam": {"a.json", `{"appid":4,"items":[{"itemdefid":"7","name":"Hat","price":"1;USD99","tags":"a:b;c:d","tradable":"false"}]}`,
			`7 @price="1;USD99" name="Hat" tags=["a:b","c:d"] tradable=false`},
		"rAthena": {"a.yml", "Header: {Type: DB, Version: 3}\nBody:\n- {Id: 501, Name: Tonic, Type: Healing, Buy: 10}\nFooter:\n  Imports:\n  - Path: x\n",
			`501 category="Healing" name="Tonic" price=10`},
		"keyed with lists":    {"a.json", `{"$schema":"x","b":{"drops":[{"id":"a"}],"hp":1},"a":{"hp":2}}`, `b @drops=[{"id":"a"}] @hp=1; a @hp=2`},
		"keyed in a wrapper":  {"a.json", `{"meta":{"version":1},"items":{"a":{"hp":1}}}`, `a @hp=1`},
		"keyed with an index": {"a.json", `{"a":{"index":3}}`, `a @index=3`},
		"nested wrapper":      {"a.json", `{"data":{"weapons":[{"id":"a","hp":1}]}}`, `a @hp=1`},
		"one to a file":       {"a.yaml", "id: a\neffects: [{type: burn}]\n", `a @effects=[{"type":"burn"}]`},
		"JSON Lines":          {"a.jsonl", "{\"id\":1.10}\n{\"id\":2,\"name\":{\"de\":\"Axt\",\"en\":\"Axe\"}}\n", `1.10; 2 name="Axe" name.de="Axt" name.en="Axe"`},
		"Unreal":              {"a.csv", "---,ItemID,Tags\nSword,\"7\",\"(\"\"a\"\",\"\"b\"\")\"\n", `Sword @ItemID=7 tags=["a","b"]`},
		"Unreal with Name":    {"a.csv", "Name,DisplayName,Kind\nKey,Old Key,key\n", `Key @Kind="key" name="Old Key"`},
		"Unreal unheaded":     {"a.csv", ",Power\nSword,3\n", `Sword @Power=3`},
		"Unreal JSON":         {"a.json", `[{"Name":"Sword","Power":3}]`, `Sword @Power=3`},
		"marked rows": {"a.txt", "#\tGuns\n#\tId\t\tRate\tCode\n#\tint\t\tfloat\tstring\n#\t编号\t备注\t速度\n\t30\tnote\t0.2\t5\n#\t31\n",
			`30 @Code="5" @Rate=0.2`},
		"Luban": {"a.xlsx", workbook(t, sheet{"S", [][]any{{"##var", "id", "name", "next", "#note"}, {"##type", "int", "string", "int?"},
			{"##", "id", "名称"}, {"test", 1, "钻石", "null", "x"}, {}, {nil, 2, "金币", 1}}}), `1 name="钻石"; 2 @next=1 name="金币"`},
		"unmarked rows":      {"a.csv", "ID,Power\nint32,int32\nUnique:true,\n唯一ID,力量\n1,100\n", `1 @Power=100`},
		"unmarked, text ids": {"a.csv", "ID,Power\nstring,int\nUnique:true,\n唯一ID,Strength\na,100\n", `a @Power=100`},
		"labels first":       {"a.csv", "编号,名称,力量\nid,name,power\nint,string,int\n1,斧,2\n", `1 @power=2 name="斧"`},
		"an item string":     {"a.csv", "id,name\nstring,String\n", `string name="String"`},
		"header again":       {"a.csv", "id,name\na,A\nid,name\n#b,B\n", `a name="A"`},
		"colour first":       {"a.csv", "colour,id\n#ff0000,a\n# why, and how\n", `a @colour="#ff0000"`},
		"one type a column":  {"a.csv", "id,code,mixed,flag\na,007,10,TRUE\nb,8,fire,false\n", `a @code="007" @flag=true @mixed="10"; b @code="8" @flag=false @mixed="fire"`},
		"dots in headings":   {"a.csv", "id,Max. Level,No.,name_id,attributes.price\na,1,2,3,4\n", `a @Max Level=1 @No=2 @name_id=3 @price=4`},
		"life cycle":         {"a.csv", "id,formerIds,retired,hidden\na,b|c,x,1\n", `a formerIds=["b","c"] hidden=true retired=true`},
	} {
		if catalog, err := (folder{c.file: c.content}).load(); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := summary(catalog); got != c.want {
			t.Errorf("%s:\ngot  %s\nwant %s", name, got, c.want)
		}
	}
}

func TestSourcesSettleWhatRulesCannot(t *testing.T) {
	for name, c := range map[string]struct{ file, content, entry, want string }{
		"paths": {"a.json", `{"x":{"y":[{"ref":"a","cost":3,"prices":{"AU":200},"junk":1}]},"z":[{"id":1}]}`,
			"root: x.y, fields: {id: ref, price: prices.AU}, attributes: {upkeep: cost}, ignore: junk", `a @prices={"AU":200} @upkeep=3 price=200`},
		"rows and encoding": {"a.csv", "id\nNr,Titel,cost,Ort\n,,kg\n#1,\xc4xt,1.5,a|b\nsum\n",
			"encoding: windows-1252, headerRow: 2, firstDataRow: 4, lastDataRow: 4, comments: false, " +
				"fields: {id: nr, name.de: Titel, price: null}, types: {Ort: list}", `#1 @Ort=["a","b"] @cost=1.5 name.de="Äxt"`},
		"decimal": {"a.csv", "id:weight\na:1.500\n", `separator: ":", decimal: ","`, `a @weight=1500`},
		"sheet":   {"a.xlsx", workbook(t, sheet{"A", [][]any{{"id"}, {1}}}, sheet{"B", [][]any{{"id", "hp"}, {2, 3}}}), "sheet: B", `2 @hp=3`},
		"keys":    {"a.json", `{"axe":{"id":7}}`, "fields: {id: $key}", `axe @id=7`},
	} {
		files := folder{c.file: c.content, "old/b.xls": "", "catalog.yaml": "sources: [{file: old/*, skip: true}, {file: " + c.file + ", " + c.entry + "}]"}
		if catalog, err := files.load(); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := summary(catalog); got != c.want {
			t.Errorf("%s:\ngot  %s\nwant %s", name, got, c.want)
		}
	}
}

func TestPathsAndFingerprints(t *testing.T) {
	dir := t.TempDir()
	at := func(name string) string { return filepath.Join(dir, name) }
	write := func(name, content string) error { return os.WriteFile(at(name), []byte(content), 0o600) }
	previous := ""
	for i, step := range []struct {
		change  func() error
		matters bool
	}{
		{func() error { return write("a.csv", "id,name\na,a\n") }, true},
		{func() error { return errors.Join(write("~$a.xlsx", ""), write("notes.md", "")) }, false},
		{func() error { return os.Chtimes(at("a.csv"), time.Time{}, time.Unix(1, 0)) }, true},
		{func() error {
			return errors.Join(write("b.csv", "id,name\nb,b\n"), write("catalog.yaml", "playerMay: []"))
		}, true},
	} {
		changeErr := step.change()
		current, err := Fingerprint(dir)
		if err = errors.Join(changeErr, err); err != nil || (current != previous) != step.matters {
			t.Errorf("step %d: %q became %q, %v", i, previous, current, err)
		}
		previous = current
	}
	for path, want := range map[string]string{dir: "a; b", at("catalog.yaml"): "a; b", at("b.csv"): "b"} {
		if catalog, err := Load(path); err != nil || summary(catalog) != want {
			t.Errorf("%s: %v", path, err)
		}
	}
	if err := os.Truncate(at("b.csv"), MaxFileBytes+1); err != nil {
		t.Fatal(err)
	}
	_, err := Load(dir)
	wantProblems(t, err, "b.csv: the file is larger than the limit of 128 MB")
}

func FuzzLoad(f *testing.F) {
	names := []string{"a.csv", "a.json", "a.yaml", "catalog.yaml"}
	for i, seed := range []string{
		"#,id,name.de,price,a.b,tags\n#,int,string\n,1,x,\"1,5\",2,a|b\n",
		`{"items":{"a":{"id":"a","name":{"en":"A"},"x":[1e19,{"b.c":null}],"formerIds":["b"]}}}`,
		"- &a {id: 1, stackable: yes, x: 0x1F}\n- {<<: *a, id: 2}\n",
		"shops: [{id: s, currency: gold, stock: {items: z}}]\nsources: [{file: z.csv, headerRow: 1, fields: {name: id}, types: {n: list}}]\n",
	} {
		f.Add(uint8(i), seed)
	}
	f.Fuzz(func(t *testing.T, kind uint8, content string) {
		catalog, err := folder{names[int(kind)%len(names)]: content, "z.csv": "id,n\nz,1\n"}.load()
		if err == nil {
			assertRoundTrip(t, catalog)
		} else if problems, _ := errors.AsType[Problems](err); len(problems) == 0 {
			t.Fatalf("not a list of problems: %v", err)
		}
	})
}
