package rowimport

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"satchel/inventory"
	"satchel/store"
)

// currencyTable stands for the name of a table that was given none and has no column for items.
const currencyTable = "(currencies)"

// table returns the name under which the file's rows are recorded.
func (f *File) table() string {
	if f.options.Table == "" && !f.has(rolePrototype) {
		return currencyTable
	}
	return f.options.Table
}

// isNamed reports whether the user gave a table its name.
func isNamed(table string) bool { return table != "" && table != currencyTable }

// idHash stands for a row's id in the maps that grow with the file.
type idHash [12]byte

var (
	numericID = regexp.MustCompile(`^(\d+|\d{1,3}(,\d{3})+)$`)
	uuid      = regexp.MustCompile(`^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$`)
)

// hashID gives one hash to the spellings that an id takes on its way through other programs, such as 007 and 7.
func hashID(id string) idHash {
	if numericID.MatchString(id) {
		id = "0" + strings.TrimLeft(strings.ReplaceAll(id, ",", ""), "0")
	} else if uuid.MatchString(id) {
		id = strings.ToLower(id)
	}
	sum := sha256.Sum256([]byte(id))
	return idHash(sum[:])
}

// earlierRows is what earlier imports brought in under the ids of one file.
type earlierRows struct {
	file *File
	byID map[idHash][]store.ImportedRow
	// changes has those changes whose rows have no notes, where history still keeps them.
	changes map[inventory.Link]*pastChange
}

// readEarlier takes a nil database for an empty one.
func (f *File) readEarlier(ctx context.Context, db *store.Store) (*earlierRows, error) {
	e := &earlierRows{file: f, byID: map[idHash][]store.ImportedRow{}, changes: map[inventory.Link]*pastChange{}}
	if db == nil {
		return e, nil
	}
	unnoted := map[inventory.Link]bool{}
	err := db.EachImportedRow(ctx, func(imported store.ImportedRow) {
		hash := hashID(imported.RowID)
		if f.firstRows[hash] == 0 || slices.Contains(e.byID[hash], imported) {
			return
		}
		e.byID[hash] = append(e.byID[hash], imported)
		if imported.Note == "" {
			unnoted[imported.Link] = true
		}
	})
	if err != nil || len(unnoted) == 0 {
		return e, err
	}
	return e, e.readHistory(ctx, db, unnoted)
}

// likeness is how a row of the file compares with an earlier row that has its id.
type likeness int

const (
	same likeness = iota
	different
	// otherKind means that one is an item and the other a currency.
	otherKind
	// unknown means that too little is kept of the earlier row.
	unknown
)

// compare also says what the earlier row held, unless it is the same.
func (e *earlierRows) compare(row *Row, stated content, earlier store.ImportedRow) (_ likeness, held string) {
	if earlier.Note == "" {
		return e.changes[earlier.Link].compare(row, stated, earlier)
	}
	noted := parseNote(earlier.Note, e.file.catalog)
	switch {
	case noted == stated && earlier.Ref == row.Ref:
		return same, ""
	case noted.isCurrency != stated.isCurrency:
		return otherKind, noted.String()
	}
	return different, noted.String()
}

// errImportedUnnamed is for a row of a named table that came in before the table had its name.
var errImportedUnnamed = errors.New("the row was imported without --table")

// judge returns nil for a new row, [inventory.ErrImported] or errImportedUnnamed for one that is in,
// and otherwise the reason why it is bad.
//
// A row that is the same is looked for in every table, so that neither adding --table nor forgetting it doubles one.
func (e *earlierRows) judge(row *Row, stated content) (bad error) {
	candidates := e.byID[hashID(row.RowID)]
	named := isNamed(row.Table)
	own := slices.IndexFunc(candidates, func(earlier store.ImportedRow) bool { return earlier.Table == row.Table })
	if named && own >= 0 {
		candidates = candidates[own : own+1]
	}
	for _, earlier := range candidates {
		sameTable := earlier.Table == row.Table
		switch how, held := e.compare(row, stated, earlier); {
		case how == same && (sameTable || !named):
			return inventory.ErrImported
		case how == same && !isNamed(earlier.Table):
			return errImportedUnnamed
		case how == same:
			bad = fmt.Errorf("the same row was imported with --table %q; give that if this is the same table, "+
				"or else give the row a new id", earlier.Table)
		case how == unknown:
			bad = fmt.Errorf("%s. Too little is kept of that import to compare this row. "+
				"If it is in, remove the row; if not, give it a new id", contrast(row, stated, earlier, held))
		case !sameTable && (named || how == otherKind):
			// It is another row that happens to have the id.
		case bad == nil || sameTable:
			bad = fmt.Errorf("%s. To keep what is in, remove the row. To replace it, take it out of that inventory "+
				"and give the row a new id. If this is another table, give it a name of its own with --table",
				contrast(row, stated, earlier, held))
		}
	}
	return bad
}

func contrast(row *Row, stated content, earlier store.ImportedRow, held string) string {
	if isNamed(earlier.Table) {
		held += fmt.Sprintf(", with --table %q,", earlier.Table)
	}
	return fmt.Sprintf("the id %q was imported as %s into the %s of %q, and the file says %s for the %s of %q",
		earlier.RowID, held, earlier.Container, earlier.Player, stated, row.Ref.Container, row.Ref.Player)
}
