package store

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"

	"go.mongodb.org/mongo-driver/v2/bson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxDumpLine holds the largest document, each of whose bytes can take several as JSON.
const maxDumpLine = 256 << 20

// CheckedDump is a dump that is known to be whole.
type CheckedDump struct {
	Counts Counts

	file io.ReadSeeker
	// digest tells it from every other dump.
	digest string
	format storedFormat
}

// CheckDump reads a dump to its end, and refuses one that is cut off, damaged or of a newer format.
// Progress may be nil.
func CheckDump(ctx context.Context, file io.ReadSeeker, progress func(documents int)) (*CheckedDump, error) {
	progress = orNoProgress(progress)
	return readDump(file, func(string, bson.Raw) error {
		progress(1)
		return ctx.Err()
	})
}

// IsDump tells a dump from a table, by its first character.
func IsDump(file io.ReaderAt) (bool, error) {
	first, err := bufio.NewReader(asText(io.NewSectionReader(file, 0, math.MaxInt64))).ReadByte()
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return first == '{', err
}

// asText honors the byte order mark that PowerShell puts before redirected output.
func asText(file io.Reader) io.Reader {
	return transform.NewReader(file, unicode.BOMOverride(transform.Nop))
}

func readDump(file io.ReadSeeker, visit func(collection string, document bson.Raw) error) (*CheckedDump, error) {
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	lines, digest := bufio.NewScanner(asText(file)), sha256.New()
	lines.Buffer(make([]byte, 1<<20), maxDumpLine)
	counts, closed := Counts{}, false
	var format storedFormat
	for number := 1; lines.Scan(); number++ {
		digest.Write(lines.Bytes())
		var line dumpLine
		switch err := json.Unmarshal(lines.Bytes(), &line); {
		case closed && len(lines.Bytes()) == 0:
		case closed:
			return nil, fmt.Errorf("line %d follows the export's closing line", number)
		case number == 1 && line.Format > FormatVersion:
			return nil, storedFormat{Version: line.Format}.check("the export")
		case number == 1 && line.Format < 1:
			return nil, errors.New("the first line is not the header that `satchel export` writes")
		case err != nil:
			return nil, fmt.Errorf("line %d is damaged, or the file is cut off there: %w", number, err)
		case number == 1:
		case line.Counts != nil:
			if closed = true; !maps.Equal(line.Counts, counts) {
				return nil, fmt.Errorf("the closing line counts %v, and the file holds %v", line.Counts, counts)
			}
		default:
			document, err := line.decode()
			if err == nil && line.Collection == metaName && keyIn(document) == formatID {
				err = bson.Unmarshal(document, &format)
			}
			if err != nil {
				return nil, fmt.Errorf("line %d is damaged: %w", number, err)
			}
			counts[line.Collection]++
			if err := visit(line.Collection, document); err != nil {
				return nil, err
			}
		}
	}
	if err := lines.Err(); err != nil {
		return nil, err
	}
	if !closed {
		return nil, errors.New("the export is cut off: its closing line is missing")
	}
	return &CheckedDump{counts, file, hex.EncodeToString(digest.Sum(nil)), format}, format.check("the export")
}

func (l *dumpLine) decode() (document bson.Raw, err error) {
	if l.Collection == "" || isSystemCollection(l.Collection) {
		return nil, fmt.Errorf("%q is not a collection of Satchel's", l.Collection)
	}
	if err := bson.UnmarshalExtJSON(l.Document, true, &document); err != nil {
		return nil, err
	}
	if field(document, "_id").Type == 0 {
		return nil, errors.New("the document has no _id")
	}
	return document, nil
}
