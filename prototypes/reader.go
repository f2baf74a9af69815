package prototypes

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"satchel/internal/table"
)

const skippedBySources = "skipped by its entry in sources"

var separatorNames = map[rune]string{',': "commas", ';': "semicolons", '\t': "tabs", '|': "bars"}

// tableReader turns one table (a file, a sheet, or a list in a document) into prototypes. Whatever
// the format, it first lays the table out as columns, and then gives each column a meaning.
type tableReader struct {
	loader *loader
	file   string
	// sheet is set where a workbook has several.
	sheet   string
	source  *source
	reading Reading
	// firstIndex is the catalog position of this table's first prototype.
	firstIndex int
	// headings holds the column that each field came from.
	headings map[field]string
	// attributeHeadings holds the column that each attribute came from, by the attribute's dotted path.
	attributeHeadings map[string]string
	// declaredText holds the dotted paths of the attributes that the file or `sources` states to be text.
	declaredText map[string]bool
	numbers      numberStyle
	// advised holds what advice has returned.
	advised map[string]string
}

func (l *loader) newReader(file string, from *source) *tableReader {
	reader := &tableReader{
		loader: l, file: file, source: from, reading: Reading{File: file}, firstIndex: len(l.all),
		headings: map[field]string{}, numbers: numberStyle{mark: table.DecimalPoint, ungrouped: true},
		attributeHeadings: map[string]string{}, declaredText: map[string]bool{}, advised: map[string]string{},
	}
	l.readers = append(l.readers, reader)
	return reader
}

// records returns the prototypes that the table has given.
func (t *tableReader) records() []Prototype {
	return t.loader.all[t.firstIndex : t.firstIndex+t.reading.Prototypes]
}

func (t *tableReader) note(format string, args ...any) {
	t.reading.Notes = append(t.reading.Notes, fmt.Sprintf(format, args...))
}

func (t *tableReader) refuse(row int, heading, format string, args ...any) {
	problem := Problem{File: t.reading.File, Row: row, Column: heading, Message: fmt.Sprintf(format, args...)}
	t.loader.problems = append(t.loader.problems, problem)
}

func (t *tableReader) refuseCell(in *column, at cell, format string, args ...any) {
	t.refuse(int(at.Line), in.heading, format, args...)
}

// abandon reports a problem that leaves the table unread.
func (t *tableReader) abandon(row int, format string, args ...any) {
	t.refuse(row, "", format, args...)
	t.loader.incomplete = true
}

func (t *tableReader) fail(err error) {
	if invalid, ok := errors.AsType[*table.EncodingError](err); ok {
		t.abandon(0, "%v. Save the file as UTF-8, or name its encoding "+
			"(windows-1252, gbk, big5, shift_jis, utf-16le ...): %s", invalid, t.advice("encoding: NAME"))
	} else if located, ok := errors.AsType[*table.Error](err); ok {
		t.abandon(located.Row, "%s", located.Message)
	} else {
		t.abandon(0, "%v", err)
	}
}

func (t *tableReader) read() {
	switch format := formatOf(t.file); {
	case format == formatWorkbook:
		t.readWorkbook()
	case t.source.Skip:
		t.note(skippedBySources)
	case format == formatDelimited:
		t.readDelimited()
	case format == formatJSON || format == formatYAML:
		t.readDocument()
	case format == formatForeign:
		t.abandon(0, "this format cannot be read. Save it as XLSX or CSV; to leave it out, %s", t.advice("skip: true"))
	default:
		t.abandon(0, "the name must end in .csv, .tsv, .txt, .xlsx, .json, .jsonl, .yaml or .yml")
	}
}

// readText returns the decoded file, or false after reporting why it cannot.
func (t *tableReader) readText() ([]byte, bool) {
	data, err := t.loader.files.read(t.file)
	var decoded io.Reader
	if err == nil {
		decoded, err = table.Decode(bytes.NewReader(data), t.source.Encoding)
	}
	text := bytes.NewBuffer(make([]byte, 0, len(data)+bytes.MinRead))
	if err == nil {
		_, err = text.ReadFrom(decoded)
	}
	if err != nil {
		t.fail(err)
	}
	return text.Bytes(), err == nil
}

func (t *tableReader) readDelimited() {
	data, err := t.loader.files.read(t.file)
	if err != nil {
		t.fail(err)
		return
	}
	rows, separator, err := t.splitRows(data)
	if t.isProse(data, rows) {
		t.note("skipped: a text file with neither tabs nor a header")
		return
	}
	if err != nil {
		t.fail(err)
		return
	}
	if name, known := separatorNames[separator]; known {
		t.note("separated by %s", name)
	}
	t.readGrid(rows, separator)
}

func (t *tableReader) splitRows(data []byte) (rows []table.Row, separator rune, err error) {
	reader, err := table.NewDelimitedReader(bytes.NewReader(data), table.DelimitedOptions{
		Encoding: t.source.Encoding, Separator: t.source.separator(),
		IsHeading: func(cell string) bool { return t.headingField(cell) != "" },
	})
	if err != nil {
		return nil, 0, err
	}
	for cells := 0; cells <= table.MaxValues; {
		row, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, reader.Separator(), nil
		} else if err != nil {
			return rows, 0, err
		}
		rows, cells = append(rows, row), cells+len(row.Cells)
	}
	return rows, 0, fmt.Errorf("the file holds more than %d cells; split it into several", table.MaxValues)
}

// isProse recognizes a README.txt or LICENSE.txt that shares the catalog's folder.
func (t *tableReader) isProse(data []byte, rows []table.Row) bool {
	if extension(t.file) != ".txt" || t.loader.files.single || t.source.File != "" || len(data) == 0 {
		return false
	}
	_, score := t.findHeader(rows)
	return score < tableScore && !bytes.ContainsRune(data, '\t')
}

// quoteAll lists the first few names for a message.
func quoteAll(names []string) string {
	return listSome(names, func(name string) string { return fmt.Sprintf("%.40q", name) })
}

// listRows lists the first few row numbers for a message.
func listRows(numbers []int) string { return listSome(numbers, strconv.Itoa) }

func listSome[T any](all []T, spell func(T) string) string {
	const shown = 12
	words := mapped(all[:min(len(all), shown)], spell)
	if len(all) > shown {
		words = append(words, fmt.Sprintf("and %d more", len(all)-shown))
	}
	return strings.Join(words, ", ")
}
