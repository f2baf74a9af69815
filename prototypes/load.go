package prototypes

import (
	"io/fs"
	"slices"
	"sort"

	"satchel/internal/table"
)

// Load reads a catalog from one file, or from a folder and those below it. The path of a
// catalog.yaml stands for its folder. When the files are at fault, the error is a Problems.
func Load(path string) (*Catalog, error) {
	catalog, _, err := Inspect(path)
	return catalog, err
}

// LoadFS is Load for the folder at the root of a file system.
func LoadFS(fsys fs.FS) (*Catalog, error) {
	draft, err := ReadFS(fsys)
	if err != nil {
		return nil, err
	}
	return draft.Build(Memory{})
}

// Inspect is Load that also says how each table was read, even when the catalog is refused.
func Inspect(path string) (*Catalog, []Reading, error) {
	draft, err := Read(path)
	if err != nil {
		return nil, nil, err
	}
	catalog, err := draft.Build(Memory{})
	return catalog, draft.Readings, err
}

// Read is the first half of Load. Mistakes in the files wait for [Draft.Build], which reports them all at once.
func Read(path string) (*Draft, error) {
	files, err := findFiles(path)
	if err != nil {
		return nil, err
	}
	return readFiles(files), nil
}

// ReadFS is Read for the folder at the root of a file system.
func ReadFS(fsys fs.FS) (*Draft, error) {
	files, err := listFolder(fsys)
	if err != nil {
		return nil, err
	}
	return readFiles(files), nil
}

// Reading says how one file, or one sheet of it, was understood.
type Reading struct {
	// File is as in Problem.
	File       string
	Prototypes int
	// Notes tell of the layout found, and of everything that was passed over.
	Notes   []string
	Columns []ColumnReading
}

// ColumnReading says what became of a column, such as "price" or "attribute stats.str (number)".
type ColumnReading struct{ Heading, Became string }

// loader gathers the prototypes of all files, and remembers where each was written.
type loader struct {
	validator
	files        fileSet
	settings     settingsFile
	settingsName string
	settingsRoot *table.Node
	// members indexes the objects of the settings in which a problem has been placed.
	members map[*table.Node]map[string]*table.Node
	readers []*tableReader
	all     []Prototype
	// rows holds the row or line of each prototype.
	rows []int
}

// readFiles goes by the given sources unless the files have a catalog.yaml.
func readFiles(files fileSet, sources ...source) *Draft {
	l := &loader{files: files, members: map[*table.Node]map[string]*table.Node{}}
	l.origins, l.settings.Sources = l, sources
	for _, name := range files.names {
		if isSettingsFile(name) {
			l.readSettings(name)
		}
	}
	// Without its sources, the tables would give a flood of problems that are none.
	if l.settingsName == "" || l.settingsRoot != nil {
		for _, name := range files.names {
			if !isSettingsFile(name) {
				l.readFile(name)
			}
		}
	}
	isExport := l.settingsName != "" && !isSettingsFile(l.settingsName)
	foundNothing := len(l.all) == 0 && len(l.problems) == 0 && !isExport
	if !foundNothing && l.settingsRoot != nil {
		l.checkSourcesAreUsed()
	}
	if foundNothing && l.settingsName == "" {
		l.incomplete = true
		l.problems = append(l.problems, errNoTable)
	}
	l.noteSkippedFiles()
	draft := &Draft{
		settings: l.settings.Settings, all: l.all, checks: l.validator, loader: l,
		lacksSettings: !isExport && !l.hasSettings(), lacksPrototypes: foundNothing && l.settingsName != "",
	}
	for _, reader := range l.readers {
		if reader.reading.Prototypes+len(reader.reading.Notes) > 0 {
			draft.Readings = append(draft.Readings, reader.reading)
		}
	}
	return draft
}

// hasSettings reports whether catalog.yaml says anything about the game. Its sources only say how to read files.
func (l *loader) hasSettings() bool {
	return l.settingsRoot != nil &&
		slices.ContainsFunc(l.settingsRoot.Children, func(section table.Node) bool { return section.Key != "sources" })
}

func (l *loader) readFile(name string) {
	for _, entry := range l.sourcesFor(name) {
		reader := l.newReader(name, entry)
		if l.files.single {
			if _, err := fs.Stat(l.files.fsys, "catalog.yaml"); err == nil {
				reader.note("the catalog.yaml beside it is not used: give the folder's path for that")
			}
		}
		reader.read()
	}
}

// readerOf returns the table that a prototype came from, or nil for one that was kept from the catalog in force.
func (l *loader) readerOf(index int) *tableReader {
	if index >= len(l.all) {
		return nil
	}
	after := sort.Search(len(l.readers), func(i int) bool { return l.readers[i].firstIndex > index })
	return l.readers[after-1]
}

func (l *loader) ofPrototype(index int, f field) Problem {
	reader := l.readerOf(index)
	if reader == nil {
		return Problem{}
	}
	return Problem{File: reader.reading.File, Row: l.rows[index], Column: reader.headings[f]}
}
