package prototypes

import "cmp"

// Slot is a place in which a player equips one item. Its Name defaults to its ID.
type Slot struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Takes names the prototypes that the slot Accepts.
	Takes Stock `json:"accepts"`
}

// Slots returns the equipment slots in the order declared.
func (c *Catalog) Slots() []Slot { return c.settings.Slots }

// Slot returns the slot with this id, or nil.
func (c *Catalog) Slot(id string) *Slot {
	for i := range c.settings.Slots {
		if slot := &c.settings.Slots[i]; slot.ID == id {
			return slot
		}
	}
	return nil
}

// Accepts reports whether items of a prototype may be equipped in the slot.
func (s *Slot) Accepts(p *Prototype) bool { return p != nil && !p.Missing && s.Takes.includes(p) }

func (s Slot) withDefaults() Slot { return Slot{s.ID, cmp.Or(s.Name, s.ID), s.Takes.clone()} }

func (v *validator) checkSlots() {
	slots := idSet{}
	for i, slot := range v.catalog.settings.Slots {
		report := slots.declare("slot", slot.ID, v.inSettings("slots", i))
		checkText(slot.Name, report)
		if len(slot.Takes.Categories)+len(slot.Takes.Tags)+len(slot.Takes.Items) == 0 {
			report("accepts nothing; list categories, tags or items under accepts")
		}
		v.checkStock("accepts", slot.Takes, report)
	}
}
