package jobs

import (
	"fmt"
	"strings"

	"satchel/inventory"
)

// mostDescribed keeps the description of a long list to a line.
const mostDescribed = 4

// describeAll says what operations do, for a list of jobs.
func describeAll(operations []inventory.Operation) string {
	var phrases []string
	for _, operation := range operations[:min(len(operations), mostDescribed)] {
		phrases = append(phrases, describe(operation))
	}
	text := strings.Join(phrases, ", ")
	if more := len(operations) - mostDescribed; more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	if text == "" {
		return ""
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

// describe starts with an ASCII letter. Operations that seldom suit many players go by their names.
func describe(operation inventory.Operation) string {
	switch o := operation.(type) {
	case *inventory.GrantItem:
		return fmt.Sprintf("grant %d %s", o.Quantity, o.PrototypeID)
	case *inventory.AdjustBalance:
		if o.Amount < 0 {
			return fmt.Sprintf("take %d %s", -o.Amount, o.Currency)
		}
		return fmt.Sprintf("add %d %s", o.Amount, o.Currency)
	case *inventory.SetBalance:
		return fmt.Sprintf("set %s to %d", o.Currency, o.Amount)
	case *inventory.ReclaimBalance:
		return fmt.Sprintf("reclaim %d %s", o.Amount, o.Currency)
	case *inventory.RemoveItem:
		if o.PrototypeID != nil && o.Quantity != nil {
			return fmt.Sprintf("remove %d %s", *o.Quantity, *o.PrototypeID)
		} else if o.PrototypeID != nil {
			return "remove " + *o.PrototypeID
		}
	case *inventory.RemoveItems:
		return "remove matching items"
	case *inventory.ReplacePrototype:
		return fmt.Sprintf("replace %s with %s", o.FromPrototypeID, o.ToPrototypeID)
	case *inventory.AdjustCapacity:
		return fmt.Sprintf("change capacity by %+d", o.Slots)
	case *inventory.BuyItem:
		return fmt.Sprintf("buy %d %s", o.Quantity, o.PrototypeID)
	case *inventory.Craft:
		return fmt.Sprintf("craft %d %s", o.Times, o.RecipeID)
	}
	return "apply " + operation.Name()
}
