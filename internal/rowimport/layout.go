package rowimport

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"satchel/prototypes"
)

// role is what a column says about a row. Its value is its name in [Options.Columns].
type role string

const (
	roleID        role = "id"
	rolePlayer    role = "player"
	roleContainer role = "container"
	rolePrototype role = "prototype"
	roleCurrency  role = "currency"
	roleQuantity  role = "quantity"
	roleExpiresAt role = "expiresAt"
	roleExpiresIn role = "expiresIn"
	roleSlot      role = "slot"
	// No heading stands for these two. Every other column is an attribute, unless it is in [Options.Ignored].
	roleAttribute role = ""
	roleIgnored   role = "ignored"
)

type synonym struct {
	role     role
	headings []string
}

// synonyms lists each role's headings, the preferred first. The prototype chooses before the id,
// since item_id is a row's own id only where another column names the prototype.
var synonyms = []synonym{
	{rolePlayer, []string{"player", "playerid", "userid", "user", "ownerid", "owner", "characterid", "accountid"}},
	{rolePrototype, []string{"prototype", "prototypeid", "templateid", "itemdefid", "sku", "item", "itemid"}},
	{roleID, []string{"rowid", "id", "instanceid", "iteminstanceid", "uuid", "guid", "itemid"}},
	{roleContainer, []string{"container", "containerid", "bag"}},
	{roleCurrency, []string{"currency", "currencyid", "currencycode"}},
	{roleQuantity, []string{"quantity", "qty", "count", "amount", "stackcount"}},
	{roleExpiresAt, []string{
		"expiresat", "expireat", "expireson", "expires", "expire", "expiry", "expiration", "validuntil", "validto",
		"expirydate", "expirationdate", "expiredate", "expirytime", "expirationtime", "expiretime",
	}},
	{roleExpiresIn, []string{"expiresin"}},
	// Under just "slot" is often a position in the bag, so its values decide; see [File.settleColumns].
	{roleSlot, []string{"equippedslot", "equipmentslot", "equipslot", "equippedin", "equipped", "isequipped"}},
}

// headingsWith returns the synonyms, with the columns that the user named in place of their roles'.
func headingsWith(named map[string]string, catalog *prototypes.Catalog) ([]synonym, error) {
	var chosen, others []synonym
	var roles []string
	unknown := maps.Clone(named)
	for _, entry := range synonyms {
		roles = append(roles, string(entry.role))
		if heading, given := named[string(entry.role)]; given {
			chosen = append(chosen, synonym{entry.role, []string{prototypes.NormalHeading(heading)}})
			delete(unknown, string(entry.role))
		} else if entry.role != roleSlot || len(catalog.Slots()) > 0 {
			others = append(others, entry)
		}
	}
	if len(unknown) > 0 {
		return nil, fmt.Errorf("--column takes one of %s; not %s",
			strings.Join(roles, ", "), strings.Join(slices.Sorted(maps.Keys(unknown)), ", "))
	}
	return append(chosen, others...), nil
}

// layout is the meaning of a header.
type layout struct {
	headings []string
	roles    []role
	// normal has each heading as synonyms spell it, or "" if a flag has said that the column has no role.
	normal []string
}

func layoutOf(cells []string, known []synonym, options Options) layout {
	l := layout{cells, make([]role, len(cells)), make([]string, len(cells))}
	for i, cell := range cells {
		if slices.Contains(options.Ignored, l.name(i)) {
			l.roles[i] = roleIgnored
		} else if !slices.Contains(options.Attributes, cell) {
			l.normal[i] = prototypes.NormalHeading(cell)
		}
	}
	for _, entry := range known {
		for _, heading := range entry.headings {
			if i := slices.Index(l.normal, heading); i >= 0 && heading != "" && l.roles[i] == roleAttribute {
				l.roles[i] = entry.role
				break
			}
		}
	}
	return l
}

// name is how a flag names a column: by its heading, or by its number if it has none.
func (l layout) name(column int) string {
	if l.headings[column] == "" {
		return strconv.Itoa(column + 1)
	}
	return l.headings[column]
}

func (l layout) has(wanted role) bool { return slices.Contains(l.roles, wanted) }

// cell returns the text that a row has for a role, or "".
func (l layout) cell(cells []string, wanted role) string {
	if column := slices.Index(l.roles, wanted); column >= 0 && column < len(cells) {
		return cells[column]
	}
	return ""
}

// missing lists the roles that a header must have, and this one lacks.
func (l layout) missing(named map[string]string) (roles []string) {
	for _, entry := range synonyms {
		needed := named[string(entry.role)] != "" || entry.role == roleID || entry.role == rolePlayer ||
			entry.role == rolePrototype && !l.has(roleCurrency) ||
			entry.role == roleQuantity && l.has(roleCurrency) && !l.has(rolePrototype)
		if needed && !l.has(entry.role) {
			roles = append(roles, string(entry.role))
		}
	}
	return roles
}

// check refuses a header that can be read in two ways, and flags that name no column of it.
func (l layout) check(known []synonym, options Options) error {
	var names []string
	for i, heading := range l.headings {
		if heading != "" && slices.Index(l.headings, heading) < i {
			return fmt.Errorf("two columns have the heading %q", heading)
		}
		names = append(names, l.name(i))
	}
	for _, name := range slices.Concat(options.Text, options.Attributes, options.Ignored) {
		if !slices.Contains(names, name) {
			return fmt.Errorf("a flag names the column %q, and no column has that heading", name)
		}
	}
	var problems []error
	for i, heading := range l.headings {
		for _, entry := range known {
			if l.roles[i] == roleAttribute && l.normal[i] != "" && slices.Contains(entry.headings, l.normal[i]) {
				taken := l.cell(l.headings, entry.role)
				problems = append(problems, fmt.Errorf("the columns %q and %q could both be the %s; "+
					"give --attribute %[2]q to go by %[1]q, or the other way round", taken, heading, entry.role))
				break
			}
		}
	}
	if l.has(roleExpiresAt) && l.has(roleExpiresIn) {
		problems = append(problems, fmt.Errorf("the columns %q and %q both say when an item expires; "+
			"give --attribute %[2]q to go by %[1]q, or the other way round",
			l.cell(l.headings, roleExpiresAt), l.cell(l.headings, roleExpiresIn)))
	}
	return errors.Join(problems...)
}
