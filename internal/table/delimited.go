package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
)

const (
	sampleBytes = 64 << 10
	sampleRows  = 50
	// MaxRowBytes keeps an unclosed quote from drawing a whole stream into memory.
	MaxRowBytes = 4 << 20
)

var (
	// separatorLine is Excel's way for a file to state its separator.
	separatorLine = regexp.MustCompile(`^"?sep=([,;|\t])"?\n`)
	errRowTooLong = errors.New("row too long")
)

// DelimitedOptions says how to read delimited text. The zero value suits most files.
type DelimitedOptions struct {
	// Encoding is as for Decode.
	Encoding string
	// Separator is 0 to choose among comma, semicolon, tab and bar by the first rows.
	Separator rune
	// IsHeading, if set, recognizes a column name. A separator that splits one off is preferred.
	IsHeading func(cell string) bool
}

// DelimitedReader streams the rows of CSV or TSV text, holding one at a time.
type DelimitedReader struct {
	parser  *csv.Reader
	source  *recorder
	offset  int64
	lastRow int
	// innerLines counts line breaks inside cells, which start no row.
	innerLines int
}

// NewDelimitedReader reads just enough of r to settle the separator.
func NewDelimitedReader(r io.Reader, options DelimitedOptions) (*DelimitedReader, error) {
	decoded, err := Decode(r, options.Encoding)
	if err != nil {
		return nil, err
	}
	text := bufio.NewReaderSize(decoded, sampleBytes)
	sample, err := text.Peek(sampleBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	separator := options.Separator
	if stated := separatorLine.FindSubmatch(sample); stated != nil {
		if separator == 0 {
			separator = rune(stated[1][0])
		}
		if _, err := text.Discard(len(stated[0])); err != nil {
			return nil, err
		}
	} else if separator == 0 {
		separator = chooseSeparator(sample, options.IsHeading)
	}
	source := &recorder{text: text}
	return &DelimitedReader{parser: newParser(source, separator), source: source}, nil
}

func newParser(r io.Reader, separator rune) *csv.Reader {
	parser := csv.NewReader(r)
	parser.Comma, parser.FieldsPerRecord, parser.TrimLeadingSpace = separator, -1, separator != '\t'
	return parser
}

// chooseSeparator prefers the separator that yields headings, then split rows, then cells.
func chooseSeparator(sample []byte, isHeading func(string) bool) rune {
	chosen, best := ',', make([]int, 3)
	for _, separator := range ",;\t|" {
		parser := newParser(bytes.NewReader(sample), separator)
		parser.LazyQuotes = true
		var headings, splitRows, cells int
		for range sampleRows {
			record, err := parser.Read()
			if err != nil {
				break
			}
			if len(record) > 1 {
				splitRows, cells = splitRows+1, cells+len(record)
				headings = max(headings, count(trimAll(record), isHeading))
			}
		}
		if score := []int{headings, splitRows, cells}; slices.Compare(score, best) > 0 {
			chosen, best = separator, score
		}
	}
	return chosen
}

func count(cells []string, matches func(string) bool) (n int) {
	for _, cell := range cells {
		if matches != nil && matches(cell) {
			n++
		}
	}
	return n
}

// Separator returns the separator in use.
func (d *DelimitedReader) Separator() rune { return d.parser.Comma }

// Read returns the next row that is not blank, or io.EOF. Rows may differ in length.
func (d *DelimitedReader) Read() (Row, error) {
	for {
		row, err := d.readAny()
		if err != nil || !row.isBlank() {
			return row, err
		}
	}
}

func (d *DelimitedReader) readAny() (Row, error) {
	cells, err := d.parser.Read()
	raw := d.source.unclaimed.Next(int(d.parser.InputOffset() - d.offset))
	d.offset = d.parser.InputOffset()

	var line int
	switch syntax, malformed := errors.AsType[*csv.ParseError](err); {
	case d.source.overflowed:
		return Row{}, errorAt(d.lastRow+1, "the row is longer than %d MB; is a quote left open?", MaxRowBytes>>20)
	case malformed:
		line = syntax.StartLine
		if errors.Is(err, csv.ErrBareQuote) {
			cells, err = d.readWithBareQuotes(raw)
		}
		if err != nil {
			return Row{}, errorAt(line-d.innerLines, `a cell that opens with a quote (") must close with one, and double any inside it`)
		}
	case err != nil:
		return Row{}, err
	default:
		line, _ = d.parser.FieldPos(0)
	}

	row := Row{Number: line - d.innerLines, Unterminated: !bytes.HasSuffix(raw, []byte("\n"))}
	for _, cell := range cells {
		d.innerLines += strings.Count(cell, "\n")
	}
	row.Cells, d.lastRow = trimAll(cells), row.Number
	return row, nil
}

// readWithBareQuotes accepts a quote inside an unquoted cell, as in 12" blade. Parsing the whole
// file this leniently would let an unclosed quote swallow the rows after it.
func (d *DelimitedReader) readWithBareQuotes(raw []byte) ([]string, error) {
	parser := newParser(io.MultiReader(bytes.NewReader(raw), strings.NewReader("\n")), d.parser.Comma)
	parser.LazyQuotes = true
	cells, err := parser.Read()
	if err == nil && strings.HasSuffix(cells[len(cells)-1], "\n") {
		return nil, csv.ErrQuote
	}
	return cells, err
}

// recorder keeps the text that the parser has taken and not yet returned as a row.
type recorder struct {
	text       io.Reader
	unclaimed  bytes.Buffer
	overflowed bool
}

func (r *recorder) Read(p []byte) (int, error) {
	if r.overflowed = r.overflowed || r.unclaimed.Len() > MaxRowBytes; r.overflowed {
		return 0, errRowTooLong
	}
	n, err := r.text.Read(p)
	r.unclaimed.Write(p[:n])
	return n, err
}
