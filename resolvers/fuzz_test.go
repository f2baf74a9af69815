package resolvers

import (
	"testing"

	"satchel/internal/fault"
	"satchel/prototypes"
	"satchel/store"
)

func FuzzCursors(f *testing.F) {
	for _, seed := range []string{"", "i_1", "i_-1", "i_zzzzzzzzzzzzzz", "p_", *playerCursor.ofText("ann"), "s_!",
		*sortedCursor.ofText(`{"s": 1, "k": [null]}`), *sortedCursor.ofValue(store.Cursor{Seq: 7})} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, cursor string) {
		accepted := func(err error) bool {
			if err != nil && fault.CodeOf(err) != fault.InvalidInput {
				t.Fatalf("%q: %v is not INVALID_INPUT", cursor, err)
			}
			return err == nil
		}
		if number, err := itemCursor.number(&cursor); accepted(err) {
			if again, _ := itemCursor.number(new(string(itemCursor.appendNumber(nil, number)))); number < 1 || again != number {
				t.Errorf("%q holds %d, and then %d", cursor, number, again)
			}
		}
		if text, err := playerCursor.text(&cursor); accepted(err) {
			if again, _ := playerCursor.text(playerCursor.ofText(text)); text == "" || again != text {
				t.Errorf("%q holds %q, and then %q", cursor, text, again)
			}
		}
		var place, again store.Cursor
		if accepted(sortedCursor.value(&cursor, &place)) {
			written := sortedCursor.ofValue(place)
			if err := sortedCursor.value(written, &again); err != nil || *sortedCursor.ofValue(again) != *written {
				t.Errorf("%q holds %+v, and then %+v, %v", cursor, place, again, err)
			}
		}
	})
}

// Any text is refused or has a cost, and no request costs more than the worst case that lets it skip the check.
func FuzzDocuments(f *testing.F) {
	for _, seed := range []string{"", "{", "{ ...A } fragment A on Query { ...A }", "query($n: Int) { players(first: $n) { nodes { inventories { version } } } }",
		`subscription { inventoryChanged(playerId: 1) { a: version ... { version } } }`, `{ __schema { types { __typename } } }`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, query string) {
		d, problems := parseDocument(nil, query)
		if problems != nil {
			return
		}
		for operation, known := range d.operations {
			if cost := (pricer{catalog: &prototypes.Catalog{}, listing: &listing{}}).operation(operation); cost < 0 || cost > known().worstCost {
				t.Errorf("%s costs %d, and at worst %d", query, cost, known().worstCost)
			}
		}
	})
}
