package inventory

import (
	"cmp"
	"slices"

	"satchel/prototypes"
)

// This file is the one rule for what a caller sees, in answers and in refusals alike. Staff see everything.
// A player sees their own inventories, what other players do with them, and the catalog without its hidden
// prototypes. An item shows its real prototype, so a hidden one is seen once it is held or offered.

// SeesAll reports whether the actor is staff, which is any role but that of a player.
func (a Actor) SeesAll() bool { return a.Role != PlayerRole }

// SeesPlayer reports whether the actor may know what a player holds.
func (a Actor) SeesPlayer(id string) bool { return a.SeesAll() || a.ID == id }

// SeesPrototype reports whether a prototype is in the catalog that the actor sees.
func (a Actor) SeesPrototype(p *prototypes.Prototype) bool { return !p.Hidden || a.SeesAll() }

// SeesRecipe reports whether a recipe is in the catalog that the actor sees: it is if all that it makes is.
func (a Actor) SeesRecipe(catalog *prototypes.Catalog, recipe *prototypes.Recipe) bool {
	for id := range recipe.Produces.Items {
		if !a.SeesPrototype(catalog.Resolve(id)) {
			return false
		}
	}
	return true
}

// Find looks up a prototype id that the actor has sent. It returns nil for one that they may not see,
// as for one that does not exist, so that guessing tells them nothing.
func (a Actor) Find(catalog *prototypes.Catalog, id string) *prototypes.Prototype {
	if found := catalog.Find(id); found != nil && a.SeesPrototype(found) {
		return found
	}
	return nil
}

// Mask is for a prototype that the catalog refers to, such as an ingredient or a drop, which cannot be left out.
// It returns [prototypes.Masked] in place of one that the actor may not see, and nil for nil.
func (a Actor) Mask(p *prototypes.Prototype) *prototypes.Prototype {
	if p == nil || a.SeesPrototype(p) {
		return p
	}
	return prototypes.Masked
}

// nameOf is [Actor.Mask] for the text of a refusal.
func (a Actor) nameOf(p *prototypes.Prototype) string {
	return cmp.Or(a.Mask(p).ID, prototypes.Masked.Name)
}

// SeesWanted reports whether the actor may see the items that a trade asks for. Asking does not show them.
func (a Actor) SeesWanted(trade *Trade) bool {
	return a.SeesPlayer(trade.To.Player) || trade.Status == TradeAccepted
}

// ViewOf returns a change to an inventory that the actor can read, without what they may not see of it.
func (a Actor) ViewOf(change *Change) *Change {
	if a.SeesAll() {
		return change
	}
	view := *change
	view.Links = a.LinksOf(change)
	if change.Actor.SeesAll() {
		view.Actor.ID = change.Actor.Role
	}
	if !change.madeBy(a.ID) {
		view.Reason = ""
		view.Key = Key{}
	}
	return &view
}

// LinksOf returns the links of a change that the actor may see. A player sees those to their own inventories, and
// those to a player whom they dealt with, but without the version, which would show how active that player is.
func (a Actor) LinksOf(change *Change) (links []Link) {
	for _, link := range change.Links {
		switch {
		case a.SeesPlayer(link.Player):
			links = append(links, link)
		case change.madeBy(a.ID) || change.madeBy(link.Player) || change.tradesWith(link.Player):
			links = append(links, Link{Ref: link.Ref})
		}
	}
	return links
}

// madeBy reports whether a player's own token asked for the change.
func (c *Change) madeBy(player string) bool {
	return c.Actor.Role == PlayerRole && c.Actor.ID == player
}

// tradesWith reports whether the change is either side of an accepted trade with a player.
func (c *Change) tradesWith(player string) bool {
	return slices.Contains(c.Operations, accepting+" "+player) || slices.Contains(c.Operations, trading+" "+player)
}
