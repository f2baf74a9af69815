package prototypes

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Letters with no decomposition that people type without their stroke, and scripts' variant forms.
var plainLetters = map[rune]string{'ß': "ss", 'æ': "ae", 'œ': "oe", 'ø': "o", 'ł': "l", 'đ': "d", 'ı': "i", 'ς': "σ", '’': "'"}

// fold removes the differences that search ignores: case, width and accents.
func fold(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(text)
	}
	var folded strings.Builder
	folded.Grow(len(text))
	for _, r := range norm.NFKD.String(text) {
		// Only this block holds accents. Marks outside it, as in kana and Thai, make other letters.
		if r >= 0x300 && r <= 0x36f {
			continue
		}
		r = unicode.ToLower(r)
		if plain, found := plainLetters[r]; found {
			folded.WriteString(plain)
		} else {
			folded.WriteRune(r)
		}
	}
	return norm.NFC.String(folded.String())
}

// searchText puts each name on its own line, so that no word matches across two.
func searchText(p *Prototype) string {
	text := fold(p.ID) + "\n" + fold(p.Name)
	for _, name := range p.Names {
		text += "\n" + fold(name)
	}
	return text
}

// searchTexts lays the texts end to end in memory, which makes a scan several times faster.
func searchTexts(all []*Prototype) []string {
	texts := make([]string, len(all))
	for i, p := range all {
		texts[i] = searchText(p)
	}
	block := strings.Join(texts, "")
	for i, text := range texts {
		texts[i], block = block[:len(text)], block[len(text):]
	}
	return texts
}

// searchWords splits at spaces only. Words match as substrings, so Chinese needs no segmentation.
func searchWords(search string) []string { return distinct(strings.Fields(fold(search))) }

// HasWords reports whether a search asks for anything. One that does not matches every prototype.
func HasWords(search string) bool { return len(searchWords(search)) > 0 }

func containsAll(text string, words []string) bool {
	for _, word := range words {
		if !strings.Contains(text, word) {
			return false
		}
	}
	return true
}
