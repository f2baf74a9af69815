package rowimport

import (
	"fmt"
	"maps"
	"slices"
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
}

// headingsWith returns the synonyms, with the columns that the user named in place of their roles'.
func headingsWith(named map[string]string) ([]synonym, error) {
	var chosen, others []synonym
	unknown := maps.Clone(named)
	for _, entry := range synonyms {
		if heading, given := named[string(entry.role)]; given {
			chosen = append(chosen, synonym{entry.role, []string{prototypes.NormalHeading(heading)}})
			delete(unknown, string(entry.role))
		} else {
			others = append(others, entry)
		}
	}
	if len(unknown) > 0 {
		return nil, fmt.Errorf("--column takes id, player, container, prototype, currency or quantity, not %s",
			strings.Join(slices.Sorted(maps.Keys(unknown)), ", "))
	}
	return append(chosen, others...), nil
}

// layout is the meaning of a header.
type layout struct {
	headings []string
	// roles has "" for a column of attributes.
	roles []role
}

func layoutOf(cells []string, known []synonym) layout {
	l := layout{cells, make([]role, len(cells))}
	normal := make([]string, len(cells))
	for i, cell := range cells {
		normal[i] = prototypes.NormalHeading(cell)
	}
	for _, entry := range known {
		for _, heading := range entry.headings {
			if i := slices.Index(normal, heading); i >= 0 && heading != "" && l.roles[i] == "" {
				l.roles[i] = entry.role
				break
			}
		}
	}
	return l
}

// missing lists the roles that a header must have, and this one lacks.
func (l layout) missing(named map[string]string) (roles []string) {
	for _, entry := range synonyms {
		needed := named[string(entry.role)] != "" || entry.role == roleID || entry.role == rolePlayer ||
			entry.role == rolePrototype && !slices.Contains(l.roles, roleCurrency)
		if needed && !slices.Contains(l.roles, entry.role) {
			roles = append(roles, string(entry.role))
		}
	}
	return roles
}

func (l layout) check(text []string) error {
	for i, heading := range l.headings {
		if heading != "" && slices.Index(l.headings, heading) < i {
			return fmt.Errorf("two columns have the heading %q", heading)
		}
	}
	for _, heading := range text {
		if !slices.Contains(l.headings, heading) {
			return fmt.Errorf("--text names %q, and no column has that heading", heading)
		}
	}
	return nil
}
