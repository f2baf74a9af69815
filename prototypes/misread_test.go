package prototypes

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

// columnInEveryFormat writes values under the heading attack, from row or line 2 on.
func columnInEveryFormat(t *testing.T, values []any) map[string]string {
	csv, json, yaml, nested := "id,attack\n", "[", "---\n", "---\n"
	rows := [][]any{{"id", "attack"}}
	for i, value := range values {
		csv += fmt.Sprintf("w%d,%v\n", i, value)
		json += fmt.Sprintf("\n{\"id\": \"w%d\", \"attack\": %s},", i, jsonText(value))
		yaml += fmt.Sprintf("- {id: w%d, attack: %v}\n", i, value)
		nested += fmt.Sprintf("- {id: w%d, stats: {attack: %v}}\n", i, value)
		rows = append(rows, []any{fmt.Sprint("w", i), value})
	}
	return map[string]string{
		"a.csv": csv, "a.json": json + "null]", "a.yaml": yaml, "nested.yaml": nested,
		"a.xlsx": workbook(t, sheet{"S", rows}),
	}
}

func TestTyposAreRefusedInEveryFormat(t *testing.T) {
	for _, values := range [][]any{
		{10, "15O", 30, "2O", 50, 60, "1O5", 80, 90, 100, 110},
		{15, "2O", 9}, {15, "2x"}, {"l5", "2O", 9}, {15, "high", 9}, {15, "020", 9}, {15, "1 500"}, {true, "flase"},
	} {
		for name, content := range columnInEveryFormat(t, values) {
			t.Run(fmt.Sprint(name, values), func(t *testing.T) {
				place, heading := strings.Replace(name, "xlsx", "xlsx [S]", 1), "attack"
				if name == "nested.yaml" {
					heading = "stats.attack"
				}
				var want []string
				for i, value := range values {
					if typo, isText := value.(string); isText {
						want = append(want, fmt.Sprintf("%s, %s %d, column %q: %q is", place, rowWord(name), i+2, heading, typo))
					}
				}
				files := folder{name: content}
				_, err := files.load()
				wantProblems(t, err, want...)

				paste(1)(t, files, err.Error())
				for i, p := range files.mustLoad(t).All() {
					if got := jsonText(p.Attributes); !strings.Contains(got, fmt.Sprintf(`"attack":"%v"`, values[i])) {
						t.Errorf("as text, %v became %s", values[i], got)
					}
				}
			})
		}
	}
}

func TestFixesForTypos(t *testing.T) {
	fixes := outcomes{
		`a @hp=1; b @hp=2; c @hp=3`:   edit("Correct the cell", "S", "3"),
		`a @hp=1; b @hp=2; c @hp="S"`: paste(1, "text", "mixed"),
	}
	testRefusals(t, map[string]refusal{
		"sheet":    {csvFile("id,hp\na,1\nb,2\nc,S\n"), "a.csv, row 4", fixes},
		"document": {yamlFile("a: {hp: 1}\nb: {hp: 2}\nc: {hp: S}\n"), "a.yaml, line 3", fixes},
		"flags": {csvFile("id,on\na,true\nb,some\n"), "a.csv, row 3", outcomes{
			`a @on=true; b @on="some"`: paste(1, "text", "mixed"),
		}},
		"first row below types": {csvFile("id,hp\nstring,int\na,1O\nb,2\n"), `a.csv, row 3, column "hp"`, outcomes{
			`a @hp=10; b @hp=2`: edit("Correct the cell", "1O", "10"),
		}},
	})
}

func TestFilesThatWereMisread(t *testing.T) {
	const unreal = `"NSLOCTEXT(\"Goods\", \"Cup\", \"Tin \\\"Cup\\\"\")"`
	sourced := func(files folder, keys string) folder {
		files["catalog.yaml"] = "sources: [{file: a.*, " + keys + "}]"
		return files
	}
	for name, c := range map[string]struct {
		files folder
		want  string
	}{
		"types in two cases":  {csvFile("Name,Weight,Icon\nString,int,string\nCup,1,c\n"), `Cup @Icon="c" @Weight=1`},
		"types, all text":     {csvFile("Name,Icon\nString,string\nCup,7\n"), `Cup @Icon="7"`},
		"types of Unreal":     {csvFile("id,name,hp\nFName,FText,int32\na,A,1\n"), `a @hp=1 name="A"`},
		"types, the id's own": {csvFile("id,name,hp\nItemId,string,int\na,A,1\n"), `a @hp=1 name="A"`},
		"types again":         {csvFile("id,x\nstring,string\na,A\nid,x\nstring,string\nb,B\n"), `a @x="A"; b @x="B"`},
		"a map is no type":    {csvFile("id,name\nmap_1,Map of Rome\nb,B\n"), `map_1 name="Map of Rome"; b name="B"`},
		"typed headings":      {csvFile("id(int),name(string),price(int)\n1,Cup,3\n"), `1 name="Cup" price=3`},
		"headings with colons": {
			csvFile("id:long,name:Text,name (de),code:string,icon:Sprite\n1,Cup,Becher,7,c\n"),
			`1 @code="7" @icon="c" name="Cup" name.de="Becher"`,
		},
		"typed keys":       {jsonFile(`[{"id":1,"price [int]":"3","hp<float>":"2.5"}]`), `1 @hp=2.5 price=3`},
		"a word, no type":  {csvFile("id,Story (long)\na,Once\n"), `a @Story (long)="Once"`},
		"typed and mapped": {sourced(csvFile("Ref(int),hp\n1,2\n"), `fields: {id: "Ref(int)"}`), `1 @hp=2`},
		"Unreal's text": {
			jsonFile(`[{"Name":"Cup","DisplayName":` + unreal + `,"Info":{"Story":"INVTEXT(\"Old\")"}}]`),
			`Cup @Info={"Story":"Old"} name="Tin \"Cup\""`,
		},
		"Unreal's text in a sheet": {
			csvFile("---,Title,Story\nCup,\"LOCTEXT(\"\"k\"\", \"\"Tin\"\")\",\"INVTEXT(\"\"Old\"\")\"\n"),
			`Cup @Story="Old" name="Tin"`,
		},
		"Steam's names": {
			jsonFile(`[{"itemdefid":2,"name_english":"Rope","name_german":"Seil","name_tchinese":"繩"}]`),
			`2 name="Rope" name.de="Seil" name.en="Rope" name.zh-TW="繩"`,
		},
		"languages in headings": {csvFile("id,Name (French),name_short\na,Corde,R\n"), `a @name_short="R" name.fr="Corde"`},
		"languages as keys":     {yamlFile("a: {name: {german: Seil}}"), `a name="Seil" name.de="Seil"`},
		"rAthena's flags": {
			yamlFile("Body:\n- {Id: 1, Trade: {NoTrade: true}, Stack: {Amount: 3}}\n- {Id: 2, Trade: {NoDrop: true}}\n"),
			`1 @Stack={"Amount":3} @Trade={"NoTrade":true} maxStack=3 tradable=false; 2 @Trade={"NoDrop":true}`,
		},
		"negated headings": {csvFile("id,Untradeable,No Stack\na,x,x\nb,,\n"), `a tradable=false; b maxStack=2147483647`},
		"negation in sources": {
			sourced(jsonFile(`[{"id":"a","f":{"bound":true},"Shown":false,"Live":0,"Solo":"yes","maxStack":5}]`),
				"fields: {tradable: not f.bound, hidden: not Shown, retired: not Live, stackable: not Solo}"),
			`a @f={"bound":true} hidden=true retired=true tradable=false`,
		},
		"prices with units": {jsonFile(`[{"id":"a","price":"3 USD"},{"id":"b","price":"40 cent"}]`), `a @price="3 USD"; b @price="40 cent"`},
		"a YAML directive":  {yamlFile("%YAML 1.2\n---\n- {id: a, hp: 1, mp: }\n"), `a @hp=1`},
		"a nested key is ignored": {
			sourced(jsonFile(`[{"id":"a","s":{"x":1,"secret":2,"none":null}}]`), "ignore: s.secret"), `a @s={"none":null,"x":1}`,
		},
		"a nested type": {sourced(yamlFile("a: {s: {x: 1}, y: 2}"), "types: {s.x: text, y: text}"), `a @s={"x":"1"} @y="2"`},
		"codes":         {csvFile("id,n\na,007\nb,120\nc,345\n"), `a @n="007"; b @n="120"; c @n="345"`},
		"mostly text":   {csvFile("id,n\na,1d6\nb,1d8\nc,1\n"), `a @n="1d6"; b @n="1d8"; c @n="1"`},
		"a range":       {yamlFile("a: {n: 1}\nb: {n: 2}\nc: {n: [1, 2]}"), `a @n=1; b @n=2; c @n=[1,2]`},
		"a reserved id": {csvFile("id,name\n1,A\n2,\n"), `1 name="A"; 2`},
		"a duration":    {csvFile("id,expiresIn\na,36:00:00\n"), `a expiresIn=129600`},
	} {
		t.Run(name, func(t *testing.T) { equal(t, summary(c.files.mustLoad(t)), c.want) })
	}
}

func TestNumberFormatsKeepTheirValues(t *testing.T) {
	for _, c := range []struct {
		format any
		stored float64
		want   string
	}{
		{`_-* #,##0\ _H_U_F_-`, 1500, `1500`}, {`#,##0 Kč;-#,##0 Kč`, 1500, `1500`}, {`0.0 s`, 2.5, `2.5`},
		{`Standard`, 40, `40`}, {`0" days"`, 3, `3`}, {`*s0`, 3, `3`}, {`0.00E+00`, 1500, `1500`},
		{`[h]:mm:ss`, 1.5, `"36:00:00"`}, {`[mm]:ss`, 0.5, `"12:00:00"`}, {46, 1.5, `"36:00:00"`}, {20, 1.25, `"30:00:00"`},
		{`mm:ss.0`, 1.5 / 86400, `"00:00:01.500"`},
		{`[$-409]d\-mmm\-yy;@`, 45365, `"2024-03-14"`}, {`mmmm`, 45365, `"2024-03-14"`},
		{`yyyy年m月d日 h:mm AM/PM`, 45365.5, `"2024-03-14T12:00:00"`},
	} {
		content := editedWorkbook(t, [][]any{{"id", "x"}, {"a", c.stored}}, func(file *excelize.File) error {
			var style excelize.Style
			if code, isCustom := c.format.(string); isCustom {
				style.CustomNumFmt = &code
			} else {
				style.NumFmt = c.format.(int)
			}
			id, err := file.NewStyle(&style)
			return errors.Join(err, file.SetCellStyle("S", "B2", "B2", id))
		})
		if got := summary(folder{"a.xlsx": content}.mustLoad(t)); got != "a @x="+c.want {
			t.Errorf("%v: got %s, want %s", c.format, got, c.want)
		}
	}
}

func TestAllThatIsSkippedIsSaid(t *testing.T) {
	book := editedWorkbook(t, [][]any{{"id", "hp"}, {"s", 1}}, func(file *excelize.File) (err error) {
		for _, name := range []string{"Secret", "#Draft", "Empty", "Prose", "Old"} {
			_, sheetErr := file.NewSheet(name)
			err = errors.Join(err, sheetErr)
		}
		return errors.Join(err, file.SetSheetVisible("Secret", false), file.SetCellValue("Prose", "A1", "Hello"))
	})
	dir := t.TempDir()
	for name, content := range (folder{
		"a.csv":  "Title\n#,id,hp,#why,junk,\n,-,kg\ntest,a,1,x,x,x\n#,b\n,id,2\n,c,3\n",
		"b.json": `{"v":1,"data":{"x":2,"items":[{"id":"j","hp":1}]}}`,
		"c.xlsx": book, "d.csv": "", "e.xml": "", ".f.csv": "", "README.txt": "Hello.\n",
		"catalog.yaml": "sources: [{file: a.csv, firstDataRow: 4, lastDataRow: 5, ignore: junk}, {file: d.csv, skip: true}, " +
			"{file: c.xlsx, sheet: Old, skip: true}]",
	}) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	_, readings, err := Inspect(dir)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, reading := range readings {
		for _, note := range reading.Notes {
			if strings.HasPrefix(note, "skipped") {
				got = append(got, reading.File+": "+note)
			}
		}
	}
	equal(t, strings.Join(got, "\n"), `README.txt: skipped: a text file with neither tabs nor a header
a.csv: skipped the comment column "#why"
a.csv: skipped above the header: row 1
a.csv: skipped after lastDataRow: row 6, 7
a.csv: skipped before firstDataRow: row 3
a.csv: skipped as comments: row 5
a.csv: skipped columns without a heading of their own: A, F
a.csv: skipped the column "junk", as sources says
b.json: skipped the rest of the file: "v", "data.x"
c.xlsx [Secret]: skipped: the sheet is hidden
c.xlsx [#Draft]: skipped: the sheet's name starts with # or @
c.xlsx [Empty]: skipped: the sheet is empty
c.xlsx [Prose]: skipped: the sheet has no id column
c.xlsx [Old]: skipped by its entry in sources
d.csv: skipped by its entry in sources
Other files: skipped, as not CSV, TSV, XLSX, JSON or YAML by their names: "e.xml"
Other files: skipped, as hidden or lock files: ".f.csv"`)
}
