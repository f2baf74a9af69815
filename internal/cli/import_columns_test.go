//go:build unix

package cli_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"satchel/inventory"
)

func (sh *shell) sampleFiles() string {
	sh.t.Helper()
	folder, err := filepath.Abs("../sample/catalog")
	succeed(sh.t, err)
	return folder
}

func TestAnExpiryColumnMakesItemsExpire(t *testing.T) {
	t.Parallel()
	s := newSite(t).withSample()
	const newYear = "1 crown until 2100-01-01T00:00:00Z"
	cases := [][2]string{
		{"2100-01-01T00:00:00Z", newYear}, {"2100-01-01T09:00:00+09:00", newYear}, {"2099-12-31 19:00:00-05", newYear},
		{"2100-01-01 05:30:00.000000 +0530", newYear}, {"2100-01-01 00:00:00 UTC", newYear}, {"4102444800", newYear},
		{"4102444800.0", newYear}, {"4102444800000", newYear},
		{"4102444800250", "1 crown until 2100-01-01T00:00:00.25Z"},
		{"32472144000", "1 crown until 2999-01-01T00:00:00Z"}, {"", "1 crown"}, {"NULL", "1 crown"}, {"0", "1 crown"},
		{"-1", "1 crown"}, {"0000-00-00 00:00:00", "1 crown"}, {"9999-12-31 23:59:59", "1 crown"},
		{"1970-01-01T00:00:00Z", "1 crown"}, {"2020-01-01T00:00:00Z", ""},
	}
	rows := "id,player,item,Expires At\n"
	for i, c := range cases {
		rows += fmt.Sprintf("%d,p%[1]d,crown,%s\n", i, c[0])
	}
	const expired = "row 19: it has already expired, at 2020-01-01T00:00:00Z, and is left out\n"
	equal(t, s.importing(rows), expired+"Imported 17 rows; 0 were there already; 1 had expired.\nexit 0")
	equal(t, s.importing(rows), expired+"Imported 0 rows; 17 were there already; 1 had expired.\nexit 0")
	for i, c := range cases {
		equal(t, s.holdings(fmt.Sprint("p", i)), c[1])
	}
	equal(t, strings.Join(s.differences(), "\n"), "")
}

func TestLifetimesCountFromTheImport(t *testing.T) {
	t.Parallel()
	s := newSite(t).withSample()
	const rows = "id,player,item,expiry\n" +
		"1,ann,festival-cake,\n2,ann,festival-cake,3600\n3,ann,crown,2d\n4,ann,festival-cake,never\n"
	s.refuses(`--column "expiresIn=expiry"`, "import", s.write("rows.csv", rows))
	equal(t, s.importing(rows, "--column", "expiresIn=expiry"), imported(4, 0))
	equal(t, s.importing(strings.Replace(rows, "expiry", "expires_in", 1)), imported(0, 4))
	change, err := s.api.Store.Change(t.Context(), inventory.Link{Ref: annsBag, Version: 1})
	succeed(t, err)
	for i, want := range []time.Duration{7 * 24 * time.Hour, time.Hour, 48 * time.Hour} {
		equal(t, change.Items[i].After.ExpiresAt.Sub(change.At), want)
	}
	equal(t, change.Items[3].After.ExpiresAt.IsZero(), true)
}

// In these cases, # stands for an id and @ for a player that no other case has. The fix is flags, or else another file.
var doubtfulFiles = []struct{ rows, refusal, flags, mended, want string }{
	{
		rows:    "id,player,item,expires\n#,@,crown,2100-01-01 01:00:00\n",
		refusal: "--time-zone UTC, or another such as Europe/Berlin",
		flags:   "--time-zone Europe/Berlin", want: "1 crown until 2100-01-01T00:00:00Z",
	},
	{
		rows: "id,player,item,expires\n#,@,crown,01/02/2100\n", refusal: "--date-order day-first or",
		flags: "--date-order day-first --time-zone UTC", want: "1 crown until 2100-02-01T00:00:00Z",
	},
	{
		rows: "id,player,item,expires\n#,@,crown,1/2/2100 3:00 PM\n", refusal: "or --date-order month-first",
		flags: "--date-order month-first --time-zone UTC", want: "1 crown until 2100-01-02T15:00:00Z",
	},
	{
		rows: "id,player,item,expires\n#,@,crown,20990101000000\n", refusal: "1 bad rows",
		mended: "id,player,item,expires\n#,@,crown,2099-01-01T00:00:00Z\n", want: "1 crown until 2099-01-01T00:00:00Z",
	},
	{
		rows: "id,player,item,expires_in\n#,@,crown,4102444800\n", refusal: `--column "expiresAt=expires_in"`,
		flags: "--column expiresAt=expires_in", want: "1 crown until 2100-01-01T00:00:00Z",
	},
	{
		rows: "id,player,item,ttl\n#,@,crown,4102444800\n", refusal: `--column "expiresAt=ttl"`,
		flags: "--column expiresAt=ttl", want: "1 crown until 2100-01-01T00:00:00Z",
	},
	{
		rows: "id,player,item,rental_end\n#,@,crown,2100-01-01T00:00:00Z\n", refusal: `--column "expiresAt=rental_end"`,
		flags: "--column expiresAt=rental_end", want: "1 crown until 2100-01-01T00:00:00Z",
	},
	{
		rows: "id,player,item,exp\n#,@,crown,4102444800\n", refusal: `--column "expiresAt=exp"`,
		flags: "--column expiresAt=exp", want: "1 crown until 2100-01-01T00:00:00Z",
	},
	{
		rows: "id,player,item,expires_in\n#,@,festival-cake,0\n", refusal: "1 bad rows",
		mended: "id,player,item,expires_in\n#,@,festival-cake,never\n", want: "1 festival-cake",
	},
	{
		rows: "id,player,item,slot\n#,@,crown,head\n#b,@,iron-sword,1\n", refusal: `--attribute "slot"`,
		flags: "--attribute slot --text slot", want: `1 crown slot="head", 1 iron-sword slot="1"`,
	},
	{
		rows: "id,player,item,duration\n#,@,crown,30\n", refusal: `--attribute "duration"`,
		flags: "--attribute duration", want: "1 crown duration=30",
	},
	{
		rows: "id,player,item,expires,expires_in\n#,@,crown,4102444800,60\n", refusal: `--attribute "expires_in"`,
		flags: "--attribute expires_in", want: "1 crown expires_in=60 until 2100-01-01T00:00:00Z",
	},
	{
		rows: "id,owner,user,item\n#,eve,@,crown\n", refusal: `--attribute "owner" to go by "user"`,
		flags: "--attribute owner", want: `1 crown owner="eve"`,
	},
	{
		rows:    "id,player,item,qty,count\n#,@,potion,2,5\n",
		refusal: `--attribute "count" to go by "qty", or the other way round`,
		flags:   "--attribute qty", want: "5 potion qty=2",
	},
	{
		rows: "id,player,item,Anzahl\n#,@,potion,5\n", refusal: `--column "quantity=Anzahl"`,
		flags: "--column quantity=Anzahl", want: "5 potion",
	},
	{
		rows: "id,player,item,item_qty\n#,@,crown,2\n", refusal: `--column "quantity=item_qty"`,
		flags: "--column quantity=item_qty", want: "1 crown, 1 crown",
	},
	{
		rows: "id,player,currency,balance\n#,@,gold,5\n", refusal: "--column quantity=HEADING",
		flags: "--column quantity=balance", want: "5 gold",
	},
	{
		rows: "id,player,item,where\n#,@,crown,bag\n#b,@,bread,bank\n", refusal: `--column "container=where"`,
		flags: "--column container=where", want: "1 crown",
	},
	{
		rows: "id,player,item,on\n#,@,crown,head\n", refusal: `--column "slot=on"`,
		flags: "--column slot=on", want: "1 crown in head",
	},
	{
		rows: "id,player,item,slot\n#,@,crown,Helmet\n", refusal: `--column "slot=slot"`,
		mended: "id,player,item,slot\n#,@,crown,head\n", flags: "--column slot=slot", want: "1 crown in head",
	},
	{
		rows: "id,player,item\n#,\"1,001\",crown\n", refusal: "1 bad rows",
		mended: "id,player,item\n#,@,crown\n", want: "1 crown",
	},
	{
		rows: "id,player,item,expires\n#,@,crown,73051\n", refusal: "a spreadsheet's day numbers",
		mended: "id,player,item,expires\n#,@,crown,2100-01-01T00:00:00Z\n", want: "1 crown until 2100-01-01T00:00:00Z",
	},
	{
		rows: "id,player,item,name\n#,@,crown,Old, bent\n", refusal: "1 bad rows",
		mended: "id,player,item,name\n#,@,crown,\"Old, bent\"\n", want: `1 crown name="Old, bent"`,
	},
	{
		rows: "id,player,item\n12.0,@,crown\n", refusal: "1 bad rows",
		mended: "id,player,item\n12,@,crown\n", want: "1 crown",
	},
	{
		rows:    "id,player,item,is_deleted\n#,@,crown,0\n#b,@,bread,1\n",
		refusal: `remove their rows and give --ignore "is_deleted"`,
		mended:  "id,player,item,is_deleted\n#,@,crown,0\n", flags: "--ignore is_deleted", want: "1 crown",
	},
	{
		rows: "id,player,item,Gold\n#,@,crown,50\n", refusal: "give each a row of its own",
		mended: "id,player,item,qty\n#,@,crown,\n#b,@,gold,50\n", want: "1 crown, 50 gold",
	},
	{
		rows: ",id,player,item\n0,#,@,crown\n", refusal: "give it one, or give --ignore 1",
		flags: "--ignore 1", want: "1 crown",
	},
	{
		rows: "id,player,item,\n#,@,crown,7\n", refusal: "column 4 has values and no heading",
		mended: "id,player,item,level\n#,@,crown,7\n", want: "1 crown level=7",
	},
	{
		rows:    "id,player,item,attack\n#,@,crown,15O\n#b,@,crown,2O\n#c,@,crown,3\n",
		refusal: `row 3: "2O" is not a number`,
		mended:  "id,player,item,attack\n#,@,crown,150\n#b,@,crown,20\n#c,@,crown,3\n",
		want:    "1 crown attack=150, 1 crown attack=20, 1 crown attack=3",
	},
	{
		rows:    "id,player,item,level\n#,@,crown,1\n#b,@,crown,2\n#c,@,crown,3\n#d,@,crown,high\n",
		refusal: `--text "level"`,
		flags:   "--text level", want: `1 crown level="1", 1 crown level="2", 1 crown level="3", 1 crown level="high"`,
	},
	{
		rows: "id,player,item,wear\n#,@,crown,\"1,500\"\n#b,@,crown,2.000\n", refusal: "--decimal ,",
		flags: "--decimal ,", want: "1 crown wear=1.5, 1 crown wear=2000",
	},
	{rows: "id;player;item;qty\n#;@;gold;1,500\n", refusal: "--decimal .", flags: "--decimal .", want: "1500 gold"},
	{
		rows:    "id,player,item,qty\n#,@,crown,1\nplayer,id,item,qty\n@,#b,gold,5\n",
		refusal: "row 3 is the header of another table",
		mended:  "id,player,item,qty\n#,@,crown,1\n", want: "1 crown",
	},
	{
		rows: "#,@,crown\nid,player,item\n", refusal: "move the header to the top",
		mended: "id,player,item\n#,@,crown\n", want: "1 crown",
	},
	{
		rows: "id,player,item,name\n#,@,crown,Zo\xeb\n", refusal: "--encoding (windows-1252",
		flags: "--encoding windows-1252", want: `1 crown name="Zoë"`,
	},
}

func TestDoubtfulFilesAreRefusedAndEachFixWorks(t *testing.T) {
	t.Parallel()
	s := newSite(t).withSample()
	for i, c := range doubtfulFiles {
		player := fmt.Sprint("p", i)
		own := strings.NewReplacer("#", fmt.Sprint("r", i), "@", player)
		s.refuses(c.refusal, "import", s.write("rows.csv", own.Replace(c.rows)))
		equal(t, s.holdings(player), "")
		if c.mended == "" {
			c.mended = c.rows
		}
		match(t, `exit 0$`, s.importing(own.Replace(c.mended), strings.Fields(c.flags)...))
		equal(t, s.holdings(player), c.want)
	}
}

func TestEquippedItemsStayEquipped(t *testing.T) {
	t.Parallel()
	s := newSite(t).withSample()
	equal(t, s.importing("id,player,item,slot\n1,ann,iron-sword,main-hand\n2,ann,crown,\n"), imported(2, 0))
	equal(t, s.importing("id,player,item,slot\n3,ann,crown,17\n"), imported(1, 0))
	equal(t, s.holdings("ann"), "1 iron-sword in main-hand, 1 crown, 1 crown slot=17")

	const rows = "id,player,item,equipped\n" +
		"4,bob,crown,true\n5,bob,iron-helm,%s\n6,bob,bronze-dagger,%s\n7,bob,bread,%s\n8,bob,oak-shield,0\n"
	equal(t, s.importing(fmt.Sprintf(rows, "head", "1", "yes")),
		`row 4: "bronze-dagger" can be equipped in main-hand or off-hand; write one of them in place of "1"
row 5: no slot accepts "bread"; empty the cell to import it unequipped
row 3: crown is already equipped in the slot "head"; empty the row's slot to import it unequipped
Imported 2 rows; 0 were there already.
exit 1`)
	equal(t, s.importing(fmt.Sprintf(rows, "", "off-hand", "")), imported(3, 2))
	equal(t, s.holdings("bob"), "1 crown in head, 1 oak-shield, 1 iron-helm, 1 bronze-dagger in off-hand, 1 bread")
	equal(t, strings.Join(s.differences(), "\n"), "")
}

func TestABalanceTakesNothingThatOnlyItemsHave(t *testing.T) {
	t.Parallel()
	s := newSite(t).withSample()
	const rows = "id,player,item,qty,source,expires,equipped\n" +
		"1,ann,crown,1,quest,,\n2,ann,gold,5,shop,,\n3,ann,gems,6,,%s,\n4,ann,gems,1,,,%s\n"
	equal(t, s.importing(fmt.Sprintf(rows, "4102444800", "head")),
		`row 3: column "source": a balance has no attributes, so "shop" would be lost; `+
			`give --attribute "source" to keep the column for items only
row 4: a balance cannot expire; empty the cell to import it for good
row 5: a balance cannot be equipped; empty the cell
Imported 1 rows; 0 were there already.
exit 1`)
	equal(t, s.importing(fmt.Sprintf(rows, "", ""), "--attribute", "source"), imported(3, 1))
	equal(t, s.holdings("ann"), `1 crown source="quest", 7 gems, 5 gold`)
}

func TestARowThatIsCommentedOutIsNoNewRow(t *testing.T) {
	t.Parallel()
	s := newSite(t).withSample()
	equal(t, s.importing("id,player,item\n1,ann,crown\n"), imported(1, 0))
	match(t, `^row 2: the row starts with #`, s.importing("id,player,item\n#1,ann,crown\n2,ann,bread\n"))
	equal(t, s.importing("id,player,item\n# 1,ann,crown\n2,ann,bread\n\ufeffid,player,item\n"), imported(0, 1))
	equal(t, s.importing("item,id,player\npotion,#3,ann\n"), imported(1, 0))
	equal(t, s.holdings("ann"), "1 crown, 1 bread, 1 potion")
}

func TestTypesAreSettledByEveryRow(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	var rows strings.Builder
	rows.WriteString("id,player,item,serial\n")
	for i := range 11000 {
		prefix := ""
		if i >= 5000 {
			prefix = "SN-"
		}
		fmt.Fprintf(&rows, "%d,ann,axe,%s%[1]d\n", i, prefix)
	}
	match(t, `(?s)"serial":"0".*\n11000 of 11000 rows are good`,
		sh.importing(rows.String(), "--dry-run", "--catalog", sh.catalog()))
}
