package prototypes

import (
	"path"
	"reflect"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"satchel/internal/table"
)

// settingsFile is the content of catalog.yaml.
type settingsFile struct {
	Settings
	Sources []source `json:"sources"`
}

// readSettings reads catalog.yaml, and checks its sources against the folder.
func (l *loader) readSettings(name string) {
	reader := l.newReader(name, &source{})
	if l.settingsName != "" {
		reader.abandon(0, "%s holds the settings already; keep one of the two", l.settingsName)
		return
	}
	l.settingsName = name
	root := reader.parseDocument()
	if root == nil {
		return
	}
	if root.Kind == table.List {
		reader.abandon(0, "this name is for settings; give a list of prototypes another, such as items.yaml")
		return
	}
	l.settingsRoot = root
	for i := range root.Children {
		// Sources name files, whose names must stay as the file system spells them.
		if section := &root.Children[i]; section.Key != "sources" {
			composeText(section)
		}
	}
	binder := binder{file: name}
	binder.bind(root, reflect.ValueOf(&l.settings).Elem(), name)
	l.problems = append(l.problems, binder.problems...)

	for i := range l.settings.Sources {
		entry, report, before := &l.settings.Sources[i], l.inSettings("sources", i), len(l.problems)
		entry.File = path.Clean(strings.ReplaceAll(entry.File, `\`, "/"))
		entry.check(report)
		for _, file := range l.files.names {
			if entry.covers(file) && !isSettingsFile(file) {
				entry.checkFormat(file, report)
			}
		}
		if len(l.problems) > before {
			entry.Skip, l.incomplete = true, true
		}
	}
}

// checkSourcesAreUsed catches a mistyped name, whose file would be read without its entry.
func (l *loader) checkSourcesAreUsed() {
	for i, entry := range l.settings.Sources {
		if !entry.Skip && !l.files.has(entry) {
			l.inSettings("sources", i)("sources: no catalog file is called %q", entry.File)
			l.incomplete = true
		}
	}
}

// composeText spells accents as the ids and names from tables are spelled, so that references match.
func composeText(node *table.Node) {
	node.Key, node.Text = norm.NFC.String(node.Key), norm.NFC.String(node.Text)
	for i := range node.Children {
		composeText(&node.Children[i])
	}
}

func (l *loader) ofSetting(section string, index int, path ...string) Problem {
	place, node := Problem{File: l.settingsName}, l.settingsRoot
	for _, step := range append([]string{section, strconv.Itoa(index)}, path...) {
		if node == nil {
			break
		}
		if position, err := strconv.Atoi(step); err == nil && node.Kind == table.List && position >= 0 && position < len(node.Children) {
			node = &node.Children[position]
		} else {
			node = l.member(node, step)
		}
		if node != nil {
			place.Row = int(node.Line)
		}
	}
	return place
}

// member is Node.Member with an index, since each of a shop's thousands of prices may have a problem.
func (l *loader) member(object *table.Node, key string) *table.Node {
	if l.members[object] == nil {
		l.members[object] = map[string]*table.Node{}
		for i := range object.Children {
			l.members[object][object.Children[i].Key] = &object.Children[i]
		}
	}
	return l.members[object][key]
}
