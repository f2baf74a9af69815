package prototypes

import (
	"cmp"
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
	files, err := listFolder(fsys)
	if err != nil {
		return nil, err
	}
	catalog, _, err := load(files)
	return catalog, err
}

// Inspect is Load that also says how each table was read, even when the catalog is refused.
func Inspect(path string) (*Catalog, []Reading, error) {
	files, err := findFiles(path)
	if err != nil {
		return nil, nil, err
	}
	return load(files)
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

func load(files fileSet) (*Catalog, []Reading, error) {
	l := &loader{files: files, members: map[*table.Node]map[string]*table.Node{}}
	l.origins = l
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
	if len(l.all) == 0 && len(l.problems) == 0 && !isExport {
		l.incomplete = true
		l.problems = append(l.problems, Problem{Message: "the folder holds no table of prototypes (CSV, TSV, XLSX, JSON or YAML)"})
	}
	catalog, err := l.build(l.settings.Settings, l.all)
	if catalog != nil {
		catalog.hasSettings = l.settingsName != ""
	}
	// The error shares this slice.
	slices.SortStableFunc(l.problems, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Row, b.Row))
	})
	var readings []Reading
	for _, reader := range l.readers {
		if reader.reading.Prototypes+len(reader.reading.Notes) > 0 {
			readings = append(readings, reader.reading)
		}
	}
	return catalog, readings, err
}

func (l *loader) readFile(name string) {
	var sources []*source
	for i := range l.settings.Sources {
		if entry := &l.settings.Sources[i]; entry.covers(name) {
			sources = append(sources, entry)
		}
	}
	// An entry that names the file overrides patterns.
	isPattern := func(s *source) bool { return s.File != name }
	if named := slices.DeleteFunc(slices.Clone(sources), isPattern); len(named) > 0 {
		sources = named
	}
	if len(sources) == 0 {
		sources = []*source{{}}
	}
	for _, entry := range sources {
		reader := l.newReader(name, entry)
		if l.files.single {
			if _, err := fs.Stat(l.files.fsys, "catalog.yaml"); err == nil {
				reader.note("the catalog.yaml beside it is not used: give the folder's path for that")
			}
		}
		reader.read()
	}
}

func (l *loader) ofPrototype(index int, f field) Problem {
	after := sort.Search(len(l.readers), func(i int) bool { return l.readers[i].firstIndex > index })
	reader := l.readers[after-1]
	return Problem{File: reader.reading.File, Row: l.rows[index], Column: reader.headings[f]}
}
