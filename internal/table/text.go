package table

import (
	"cmp"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// EncodingError says that a file is not text in the encoding it was read with.
type EncodingError struct {
	Line     int
	Encoding string
	// NUL says that the fault is a zero byte, as in UTF-16 without a byte order mark.
	NUL bool
}

func (e *EncodingError) Error() string {
	if e.NUL {
		return fmt.Sprintf("line %d holds a NUL character, which no %s text should", e.Line, e.Encoding)
	}
	return fmt.Sprintf("line %d is not valid %s text", e.Line, e.Encoding)
}

// Decode returns r as UTF-8 with every line ending in "\n". A byte order mark decides the encoding;
// without one it is the named one, or UTF-8 for "". Reading invalid text gives an *EncodingError.
func Decode(r io.Reader, encoding string) (io.Reader, error) {
	decoder, checker := transform.Transformer(transform.Nop), &textChecker{encoding: cmp.Or(encoding, "UTF-8")}
	named, err := htmlindex.Get(checker.encoding)
	if err != nil {
		return nil, fmt.Errorf("the encoding %q is unknown; try utf-8, utf-16le, windows-1252, gbk, big5, shift_jis or euc-kr", encoding)
	}
	if named != unicode.UTF8 {
		decoder, checker.converted = named.NewDecoder(), true
	}
	// Not transform.Chain, which gives up when a character straddles the end of its buffer.
	return transform.NewReader(transform.NewReader(r, unicode.BOMOverride(decoder)), checker), nil
}

// textChecker refuses what is not text, and unifies line ends.
type textChecker struct {
	transform.NopResetter
	encoding string
	// converted says that U+FFFD is a decoder's mark for bytes it could not read.
	converted bool
	lines     int
	afterCR   bool
}

func (t *textChecker) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for read < len(src) {
		if len(dst)-written < utf8.UTFMax {
			return written, read, transform.ErrShortDst
		}
		first, size := src[read], 1
		switch {
		case first >= utf8.RuneSelf || first == 0:
			if !atEOF && !utf8.FullRune(src[read:]) {
				return written, read, transform.ErrShortSrc
			}
			var r rune
			if r, size = utf8.DecodeRune(src[read:]); r == 0 || r == utf8.RuneError && (size == 1 || t.converted) {
				return written, read, &EncodingError{Line: t.lines + 1, Encoding: t.encoding, NUL: r == 0}
			}
			written += copy(dst[written:], src[read:read+size])
		case first == '\n' && t.afterCR:
		case first == '\n' || first == '\r':
			dst[written] = '\n'
			written++
			t.lines++
		default:
			dst[written] = first
			written++
		}
		t.afterCR = first == '\r'
		read += size
	}
	return written, read, nil
}
