package inventory

import (
	"crypto/sha256"
	"encoding/base32"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"satchel/internal/fault"
)

// Separator joins ids into keys. No id can contain it.
const Separator = "\x1f"

// CheckID refuses text that cannot be an id. The label names it in the message.
func CheckID(label, id string) error { return checkName(label, id, MaxIDBytes) }

func checkName(label, name string, maxBytes int) error {
	switch {
	case name == "":
		return fault.Invalid("%s is empty", label)
	case len(name) > maxBytes:
		return fault.Limit("%s is %d bytes long; the limit is %d", label, len(name), maxBytes)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return fault.Invalid("%s %q has a control character or is not UTF-8", label, name)
	}
	return nil
}

// Key is the player and container as one string that no other inventory shares.
func (r Ref) Key() string { return r.Player + Separator + r.Container }

// Origin starts the id of every item made in one inventory; the item's first Seq ends it.
// An id is therefore unique everywhere, yet needs storing only once its item has moved.
type Origin [20]byte

var originEncoding = base32.NewEncoding("0123456789abcdefghjkmnpqrstvwxyz").WithPadding(base32.NoPadding)

// Origin returns 100 bits of a hash of the inventory's name.
func (r Ref) Origin() Origin {
	sum := sha256.Sum256([]byte(r.Key()))
	var text [24]byte
	originEncoding.Encode(text[:], sum[:15])
	return Origin(text[:20])
}

// AppendID appends the id of the item that was made here with the given Seq.
func (o *Origin) AppendID(out []byte, seq int64) []byte {
	return strconv.AppendInt(append(append(out, o[:]...), '-'), seq, 10)
}

// ID returns the id of the item that was made here with the given Seq.
func (o *Origin) ID(seq int64) string { return string(o.AppendID(make([]byte, 0, 40), seq)) }

// Seq returns the Seq with which an item was made here, or 0 if the id is from elsewhere.
func (o *Origin) Seq(id string) int64 {
	_, digits, _ := strings.Cut(id, "-")
	seq, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || o.ID(seq) != id {
		return 0
	}
	return seq
}
