package rowimport

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"satchel/internal/attr"
	"satchel/inventory"
	"satchel/prototypes"
)

// maxDetailBytes bounds what is kept for ever of a row's details. A hash stands for the rest.
const maxDetailBytes = 100

// goods is what a row holds some of, spelled so that equal goods are equal however their file was saved.
// Notes store this spelling, so a change to it would make every imported row look edited.
type goods struct {
	isCurrency bool
	// id is the currency's, or the prototype's current one.
	id string
	// details are an item's attributes, expiry and slot, in words.
	details string
}

// content is what a row holds.
type content struct {
	goods
	quantity int64
}

func contentOf(row *inventory.ImportRow, catalog *prototypes.Catalog) content {
	if row.Currency != "" {
		return content{goods{isCurrency: true, id: row.Currency}, row.Quantity}
	}
	details := appendAttributes(nil, "", row.Attributes)
	switch {
	case !row.ExpiresAt.IsZero():
		details = append(details, "expires at "+row.ExpiresAt.Format(time.RFC3339Nano))
	case row.ExpiresIn != nil && *row.ExpiresIn == 0:
		details = append(details, "never expires")
	case row.ExpiresIn != nil:
		details = append(details, fmt.Sprintf("expires in %d s", *row.ExpiresIn))
	}
	if row.Slot != "" {
		details = append(details, "equipped in "+row.Slot)
	}
	words := strings.Join(details, ", ")
	if len(words) > maxDetailBytes {
		sum := sha256.Sum256([]byte(words))
		words = fmt.Sprintf("%s… #%x", strings.ToValidUTF8(words[:maxDetailBytes], ""), sum[:12])
	}
	return content{goods{id: catalog.Resolve(row.PrototypeID).ID, details: words}, row.Quantity}
}

func appendAttributes(details []string, prefix string, attributes attr.Map) []string {
	for _, key := range slices.Sorted(maps.Keys(attributes)) {
		label := prefix + key + ": "
		switch value := prototypes.PlainValue(attributes[key]).(type) {
		case nil:
		case attr.Map:
			details = appendAttributes(details, prefix+key+".", value)
		case string:
			details = append(details, label+`"`+strings.ReplaceAll(value, `"`, `""`)+`"`)
		case float64:
			// A spreadsheet keeps 15 digits.
			details = append(details, label+strconv.FormatFloat(value, 'g', 15, 64))
		default:
			details = append(details, label+fmt.Sprint(value))
		}
	}
	return details
}

// note returns the content as it is stored with the row's mark.
func (c content) note() string {
	kind := "p"
	if c.isCurrency {
		kind = "c"
	}
	return kind + c.id + inventory.Separator + strconv.FormatInt(c.quantity, 10) + inventory.Separator + c.details
}

// parseNote is the reverse of [content.note]. It follows a prototype that has been renamed since.
func parseNote(note string, catalog *prototypes.Catalog) content {
	id, rest, _ := strings.Cut(note[1:], inventory.Separator)
	digits, details, _ := strings.Cut(rest, inventory.Separator)
	quantity, _ := strconv.ParseInt(digits, 10, 64)
	if note[0] == 'c' {
		return content{goods{isCurrency: true, id: id}, quantity}
	}
	return content{goods{id: catalog.Resolve(id).ID, details: details}, quantity}
}

func (c content) String() string {
	if c.details == "" {
		return fmt.Sprintf("%d %s", c.quantity, c.id)
	}
	return fmt.Sprintf("%d %s (%s)", c.quantity, c.id, c.details)
}
