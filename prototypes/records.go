package prototypes

import (
	"slices"
	"strings"

	"satchel/internal/table"
)

// readRecords lays out a list of objects, an object of them, or a single one as columns.
func (t *tableReader) readRecords(found place) {
	records, keyed := found.node.Children, found.node.Kind == table.Object
	laid := layout{isSingle: t.hasID(found.node)}
	if laid.isSingle {
		records, keyed = []table.Node{*found.node}, false
	}
	byHeading := map[string]*column{}
	add := func(heading string, value *table.Node) {
		in := byHeading[heading]
		if in == nil {
			in = &column{heading: strings.TrimSpace(heading)}
			byHeading[heading], laid.columns = in, append(laid.columns, in)
		}
		if value.Kind != table.Null {
			in.cells = append(in.cells, cell{value, len(laid.rows)})
		}
	}
	for i := range records {
		switch record := &records[i]; {
		case record.Kind == table.Null:
		case record.Kind != table.Object && keyed:
			t.note("skipped %q, which is not an object", record.Key)
		case record.Kind != table.Object:
			t.refuse(int(record.Line), "", "expected a prototype, as an object with an id")
		case !laid.isSingle && t.isHeaderRecord(record, len(laid.rows) == 0):
			t.refuse(int(record.Line), "", "this object holds a sheet's headings or types, not a prototype; remove it")
		default:
			if keyed {
				add(keyColumn, &table.Node{Kind: table.Text, Line: record.Line, Text: record.Key})
			}
			addMembers(record, add)
			laid.rows = append(laid.rows, int(record.Line))
		}
	}
	if len(laid.rows) == 0 {
		t.abandon(int(found.node.Line), "the file holds no prototypes")
		return
	}
	if keyed {
		t.takeKeysAsIDs(&laid)
	} else if t.idPosition(laid.headings()) < 0 && len(laid.columns) > 0 &&
		plainHeading(laid.columns[0].heading) == "name" {
		laid.id = laid.columns[0].heading // Unreal's row key.
	}
	t.assemble(laid)
}

// isHeaderRecord recognizes what a converter makes of a sheet's second header, or of its row of types.
func (t *tableReader) isHeaderRecord(record *table.Node, isFirst bool) bool {
	repeatsKey := func(member table.Node) bool {
		return member.Text == member.Key && slices.Contains(definiteIDs, plainHeading(member.Key))
	}
	if slices.ContainsFunc(record.Children, repeatsKey) {
		return true
	}
	if !isFirst || len(record.Children) == 0 {
		return false
	}
	keys := mapped(record.Children, func(member table.Node) string { return member.Key })
	values := mapped(record.Children, func(member table.Node) string { return member.Text })
	return t.typeEvidenceOf(keys, table.Row{Cells: values}, max(0, t.idPosition(keys))) == surelyTypes
}

// addMembers treats the members of an "attributes" object as dotted columns.
func addMembers(record *table.Node, add func(heading string, value *table.Node)) {
	for i := range record.Children {
		member := &record.Children[i]
		if member.Kind != table.Object || member.Key != attributesPrefix {
			add(member.Key, member)
			continue
		}
		for j := range member.Children {
			add(attributesPrefix+"."+member.Children[j].Key, &member.Children[j])
		}
	}
}

// takeKeysAsIDs makes the keys the ids, unless ids inside the objects say otherwise.
func (t *tableReader) takeKeysAsIDs(laid *layout) {
	if _, mapped := t.source.Fields[string(fieldID)]; mapped {
		return
	}
	laid.id = keyColumn
	position := t.idPosition(laid.headings())
	if position < 0 || !slices.Contains(definiteIDs, plainHeading(laid.columns[position].heading)) {
		return
	}
	keys, inner := laid.columns[0], laid.columns[position]
	laid.columns = slices.Delete(laid.columns, position, position+1)
	for _, id := range inner.cells {
		if key := keys.cells[id.record].Text; id.Text != key {
			t.refuseCell(inner, id, "the key is %q and the id %q. To go by the keys, %s; to go by the ids, %s",
				key, id.Text, t.advice("fields: {id: %s}", keyColumn),
				t.advice("fields: {id: %s}", yamlWord(inner.heading)))
			return
		}
	}
}
