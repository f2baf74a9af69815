package inventory

import (
	"slices"

	"satchel/internal/attr"
	"satchel/prototypes"
)

// Need says which parts of one inventory some requests must see to be decided.
// Reading more than it names never changes an outcome.
type Need struct {
	ItemIDs []string
	Stocks  []Stock
	Rooms   []Room
	// Keys are the names of idempotency keys.
	Keys []string

	// granted is the quantity that all grants together could add to stacks.
	granted int64
}

// Stock asks for the oldest stacks of some prototypes, enough to take Quantity from.
type Stock struct {
	PrototypeIDs []string
	Quantity     int64
}

// Room asks for the stacks that a grant could add to.
type Room struct {
	PrototypeIDs []string
	Attributes   attr.Map
	MaxStack     int64
}

// StacksPerStock is how many stacks of each Stock are enough. Every stack holds at least one,
// and the other operations can use up only the items that they name or take.
func (n *Need) StacksPerStock() int64 {
	stacks := int64(len(n.ItemIDs))
	for _, stock := range n.Stocks {
		stacks = min(stacks+stock.Quantity, attr.MaxSafeInt)
	}
	return stacks
}

// StacksPerRoom is how many of the oldest stacks of each Room are enough: a grant fills at most
// one for each unit, and the other operations spoil no more than they can use up.
func (n *Need) StacksPerRoom() int64 { return n.StacksPerStock() + n.granted }

// Needs has an entry for every inventory that some requests touch.
type Needs map[Ref]*Need

// Add includes what a prepared request needs.
func (n Needs) Add(request *Request) {
	for _, part := range request.Parts {
		need := n.of(part.Ref)
		if request.key.Name != "" {
			need.Keys = append(need.Keys, request.key.Name)
		}
		for _, operation := range part.Operations {
			operation.need(&needer{Need: need, catalog: request.Catalog})
		}
	}
}

func (n Needs) of(ref Ref) *Need {
	if n[ref] == nil {
		n[ref] = &Need{}
	}
	return n[ref]
}

// needer is an operation's means of adding to a Need.
type needer struct {
	*Need
	catalog *prototypes.Catalog
}

func (n *needer) item(id string) {
	if !slices.Contains(n.ItemIDs, id) {
		n.ItemIDs = append(n.ItemIDs, id)
	}
}

func (n *needer) stock(prototypeID string, quantity int64) {
	ids := n.catalog.Resolve(prototypeID).StoredIDs()
	for i, stock := range n.Stocks {
		if slices.Equal(stock.PrototypeIDs, ids) {
			n.Stocks[i].Quantity = min(stock.Quantity+quantity, attr.MaxSafeInt)
			return
		}
	}
	n.Stocks = append(n.Stocks, Stock{ids, quantity})
}

func (n *needer) room(prototypeID string, quantity int64, attributes attr.Map) {
	prototype := n.catalog.Resolve(prototypeID)
	if prototype.MaxStack <= 1 {
		return
	}
	n.granted = min(n.granted+quantity, attr.MaxSafeInt)
	room := Room{prototype.StoredIDs(), attributes, prototype.MaxStack}
	if !slices.ContainsFunc(n.Rooms, room.equal) {
		n.Rooms = append(n.Rooms, room)
	}
}

func (r Room) equal(other Room) bool {
	return r.MaxStack == other.MaxStack && slices.Equal(r.PrototypeIDs, other.PrototypeIDs) &&
		attr.Same(r.Attributes, other.Attributes)
}
