package prototypes

import (
	"bytes"
	"slices"
	"strings"

	"satchel/internal/table"
)

const (
	// wholeDocument is the `root` that names the top of a file.
	wholeDocument = "."
	// wrapperDepth is how many wrappers are looked through without a `root`.
	wrapperDepth = 4
)

// wrapperKeys usually hold a file's prototypes, rather than being one.
var wrapperKeys = []string{"items", "catalog", "prototypes", "body", "data", "rows", "records"}

func (t *tableReader) parseDocument() *table.Node {
	text, ok := t.readText()
	if !ok {
		return nil
	}
	// A save that was cut short must not put every setting back to its default.
	if len(bytes.TrimSpace(text)) == 0 {
		t.abandon(0, "the file is empty; for the default settings, delete it")
		return nil
	}
	return t.parse(text)
}

func (t *tableReader) parse(text []byte) *table.Node {
	parse := table.ParseYAML
	if formatOf(t.file) == formatJSON {
		parse = table.ParseJSON
	}
	root, err := parse(text)
	if err != nil {
		t.fail(err)
	}
	return root
}

func (t *tableReader) readDocument() {
	text, ok := t.readText()
	if !ok {
		return
	}
	// An export opens with its marker, and then needs no tree of values.
	if bytes.HasPrefix(bytes.TrimLeft(text, "{ \t\n"), []byte(`"`+exportMarker+`"`)) {
		t.readExport(text)
		return
	}
	switch root := t.parse(text); {
	case root == nil:
	case root.Member(exportMarker) != nil:
		t.readExport(text)
	case root.Kind == table.Null:
		t.abandon(0, "the file is empty")
	default:
		if found := t.chooseTable(root); found.node != nil {
			t.noteUnread(root, found)
			t.readRecords(found)
		}
	}
}

// noteUnread names the parts of a document that lie beside its prototypes.
func (t *tableReader) noteUnread(root *table.Node, found place) {
	if found.path == wholeDocument {
		return
	}
	t.note("prototypes under %q", found.path)
	var unread []string
	var visit func(node *table.Node, prefix string)
	visit = func(node *table.Node, prefix string) {
		for i := range node.Children {
			path := prefix + node.Children[i].Key
			if strings.HasPrefix(found.path, path+".") {
				visit(&node.Children[i], path+".")
			} else if path != found.path {
				unread = append(unread, path)
			}
		}
	}
	visit(root, "")
	if len(unread) > 0 {
		t.note("skipped the rest of the file: %s", quoteAll(unread))
	}
}

func (t *tableReader) readExport(text []byte) {
	settings, all, err := decodeExport(text)
	l := t.loader
	if err != nil {
		t.fail(err)
		return
	}
	if l.settingsName != "" {
		t.abandon(0, "an exported catalog has settings of its own, and so has %s; keep one of the two", l.settingsName)
		return
	}
	l.settingsName, l.settings.Settings = t.file, settings
	l.all, l.rows = append(l.all, all...), append(l.rows, make([]int, len(all))...)
	t.reading.Prototypes = len(all)
	t.note("an exported catalog, with its settings")
}

// place is a part of a document that may hold prototypes.
type place struct {
	node *table.Node
	path string
}

func (t *tableReader) chooseTable(root *table.Node) place {
	if path := t.source.Root; path == wholeDocument {
		return place{root, path}
	} else if path != "" {
		found := follow(root, path)
		if found == nil {
			t.abandon(0, "root names %q, which the file does not have", path)
		}
		return place{found, path}
	}
	if root.Kind == table.List {
		return place{root, wholeDocument}
	}
	found := t.tablesIn(root, wholeDocument, 0)
	if named := slices.DeleteFunc(slices.Clone(found), func(p place) bool { return !t.holdsRecords(p.node) }); len(named) > 0 {
		found = named
	}
	if t.hasID(root) {
		// One prototype to a file, unless it could as well be a wrapper that has an id itself.
		found = slices.DeleteFunc(found, func(p place) bool { return !isWrapper(p.node) || !t.holdsRecords(p.node) })
		found = append(found, place{root, wholeDocument})
	}
	if len(found) == 1 {
		return found[0]
	}
	if len(found) == 0 {
		t.abandon(int(root.Line), "found no list of prototypes, nor an object of them keyed by id. To say where they "+
			"are (\".\" is the whole file), %s; to leave the file out, %s",
			t.advice("root: PATH"), t.advice("skip: true"))
		return place{}
	}
	var paths []string
	for _, candidate := range found {
		paths = append(paths, candidate.path)
	}
	roots := mapped(paths, func(path string) string { return "root: " + yamlWord(path) })
	t.abandon(int(root.Line), "the prototypes could be under any of %s. To read only the first, %s; to read all, %s",
		quoteAll(paths), t.adviceFor(roots[0]), t.adviceFor(roots...))
	return place{}
}

// tablesIn finds the lists of objects and the keyed objects in and below a node.
func (t *tableReader) tablesIn(node *table.Node, path string, depth int) []place {
	if depth > wrapperDepth {
		return nil
	}
	isObject := func(child table.Node) bool { return child.Kind == table.Object }
	if node.Kind == table.List && slices.ContainsFunc(node.Children, isObject) || t.isKeyed(node, depth) {
		return []place{{node, path}}
	}
	var found []place
	for i := range node.Children {
		member := &node.Children[i]
		if node.Kind == table.Object && (isWrapper(member) || !t.isRecord(member)) {
			found = append(found, t.tablesIn(member, strings.TrimPrefix(path+"."+member.Key, wholeDocument+"."), depth+1)...)
		}
	}
	return found
}

// isKeyed tells {"sword": {...}, "shield": {...}} from an object that wraps or groups tables.
func (t *tableReader) isKeyed(node *table.Node, depth int) bool {
	var hasRecord, hasValues, hasTable bool
	for i := range node.Children {
		switch member := &node.Children[i]; {
		case member.Kind == table.Null || isRemark(member):
		case node.Kind != table.Object || member.Kind != table.Object:
			return false
		case isWrapper(member) && len(t.tablesIn(member, "", depth+1)) > 0:
			return false
		case t.isRecord(member):
			hasRecord = true
		case !hasRecord:
			hasValues = hasValues || slices.ContainsFunc(member.Children, func(child table.Node) bool { return child.IsScalar() })
			hasTable = hasTable || t.holdsRecords(member)
		}
	}
	return hasRecord || hasValues && !hasTable
}

func isWrapper(member *table.Node) bool {
	return slices.Contains(wrapperKeys, normalHeading(member.Key))
}

// isRemark recognizes members such as "$schema" and "_comment".
func isRemark(member *table.Node) bool {
	return member.IsScalar() && strings.IndexAny(member.Key, "$_/#") == 0
}

// isRecord reports whether a node is an object with a plain value for some field, or with translated names.
func (t *tableReader) isRecord(node *table.Node) bool {
	return node.Kind == table.Object && slices.ContainsFunc(node.Children, func(member table.Node) bool {
		f := t.headingField(member.Key)
		isName := (f == fieldName || f == fieldNames) && member.Kind == table.Object && isTranslations(&member)
		return member.IsScalar() && f != "" || isName
	})
}

func (t *tableReader) hasID(node *table.Node) bool {
	return node.Kind == table.Object && slices.ContainsFunc(node.Children, func(member table.Node) bool {
		return member.IsScalar() && t.headingField(member.Key) == fieldID
	})
}

func (t *tableReader) holdsRecords(node *table.Node) bool {
	return slices.ContainsFunc(node.Children, func(child table.Node) bool { return t.isRecord(&child) })
}

// follow returns the node at a dotted path, or nil. Keys may hold dots themselves.
func follow(node *table.Node, path string) *table.Node {
	if member := node.Member(path); member != nil {
		return member
	}
	for i := range node.Children {
		if rest, inside := strings.CutPrefix(path, node.Children[i].Key+"."); inside {
			if found := follow(&node.Children[i], rest); found != nil {
				return found
			}
		}
	}
	return nil
}
