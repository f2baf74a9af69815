package store

import (
	"context"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"satchel/inventory"
)

// ImportedRow is the mark that an [inventory.ImportRow] left, and the change that bears it.
type ImportedRow struct {
	inventory.Link
	RowID, Table string
	// Note is empty for a row that was imported in format 1.
	Note string
}

// EachImportedRow visits every row that has been imported, some of them twice. A mark is kept only
// with its inventory, so this passes over all inventories and the names of all keys.
func (s *Store) EachImportedRow(ctx context.Context, visit func(ImportedRow)) error {
	// Inventories come first. A mark is copied to idempotency before it is trimmed, so this order cannot miss one.
	marked := doc(fieldEntries+"."+entryMarks, bson.Regex{Pattern: "^" + inventory.ImportMarkKind})
	if err := eachImportedIn(ctx, s.inventories, marked, fieldEntries, visit); err != nil {
		return err
	}
	const anID = "[^" + inventory.Separator + "]*" + inventory.Separator
	named := doc("_id", bson.Regex{Pattern: "^" + anID + anID + inventory.ImportMarkKind})
	return eachImportedIn(ctx, s.idempotency, named, receiptEntry, visit)
}

// eachImportedIn reads the marks of the entry, or of the list of entries, in one field of each matching document.
func eachImportedIn(
	ctx context.Context, from *mongo.Collection, match bson.D, name string, visit func(ImportedRow),
) error {
	projection := including(name+"."+entryVersion, name+"."+entryMarks, name+"."+entryMarkNotes)
	cursor, err := from.Find(ctx, match, options.Find().SetProjection(projection))
	if err != nil {
		return err
	}
	defer cursor.Close(ctx) //nolint:errcheck // the server times out a cursor that is left open
	for cursor.Next(ctx) {
		if err := checkDocument(from, nil, cursor.Current); err != nil {
			return err
		}
		entries := [][]byte{field(cursor.Current, name).Data}
		if name == fieldEntries {
			entries = entriesIn(cursor.Current, name)
		}
		ref := refOf(text(field(cursor.Current, "_id")))
		ref.Container, _, _ = strings.Cut(ref.Container, inventory.Separator) // A key's _id goes on with its name.
		for _, entry := range entries {
			visitImported(ref, entry, visit)
		}
	}
	return cursor.Err()
}

func visitImported(ref inventory.Ref, entry []byte, visit func(ImportedRow)) {
	link := inventory.Link{Ref: ref, Version: integer(field(entry, entryVersion))}
	notes := decodeTexts(field(entry, entryMarkNotes))
	for i, mark := range decodeTexts(field(entry, entryMarks)) {
		rowID, table, isRow := inventory.ParseImportMark(mark)
		if !isRow {
			continue
		}
		row := ImportedRow{Link: link, RowID: rowID, Table: table}
		if i < len(notes) {
			row.Note = notes[i]
		}
		visit(row)
	}
}
