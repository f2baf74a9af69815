package inventory

import (
	"slices"
	"time"

	"satchel/internal/attr"
	"satchel/prototypes"
)

// Need says which parts of one inventory some requests must see to be decided.
// Reading more than it names never changes an outcome.
type Need struct {
	// All asks for every item, and Equipped for those in equipment slots.
	All, Equipped bool
	// SpareBytes asks for [State.SpareBytes]. That takes a pass over the items, and matters only near the size limit.
	SpareBytes bool
	// Provisional is set when what is needed depends on what is read: ask again, with that.
	Provisional bool
	Counters    []string
	ItemIDs     []string
	Stocks      []Stock
	Rooms       []Room
	// Keys are the names of idempotency keys and marks.
	Keys []string

	// planned is set unless every request has its Refusal already, and needs only its key.
	planned bool
	// granted is the quantity that all grants together could add to stacks.
	granted int64
	// assumed has the items, as read before, on whose prototypes the rest of the Need rests.
	assumed []*Item
	// replaces is set once an operation may have changed an item's prototype.
	replaces bool
	// anyBundle is set once the Counters have every pity count.
	anyBundle bool
}

// Holds reports whether a state that was read for the Need at some time is still one for which it is right.
func (n *Need) Holds(state *State, now time.Time) bool {
	if n.Provisional || n.planned && (state.isLarge() && !n.SpareBytes || state.HasExpiry(now) && !n.All) {
		return false
	}
	return !slices.ContainsFunc(n.assumed, func(earlier *Item) bool {
		item := state.find(earlier.ID)
		return item != nil && item.PrototypeID != earlier.PrototypeID
	})
}

// Past these, a Need asks for all: fetching every item once is cheaper than having MongoDB search for some.
const (
	maxScans      = 16
	maxIDsPerScan = 64
)

// limitScans follows the addition of an item, or of a Stock or Room of some prototypes.
func (n *Need) limitScans(prototypeIDs []string) {
	n.All = len(n.ItemIDs)+len(n.Stocks)+len(n.Rooms) > maxScans || len(prototypeIDs) > maxIDsPerScan
}

// Stock asks for enough stacks of some prototypes to take Quantity from in order of use. The oldest
// are enough when they are unequipped and have no own attributes, and none of the others expires.
// Otherwise it takes them all to choose; see [inOrderOfUse].
type Stock struct {
	// PrototypeIDs is nil to ask for the oldest stacks of any prototype, whatever they are like.
	PrototypeIDs []string
	Quantity     int64
}

// Room asks for the stacks that a grant could add to.
type Room struct {
	PrototypeIDs []string
	MaxStack     int64
	// Like has what the stacks must share with the grant, or is nil for any stack.
	Like *Item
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

// Add includes what a prepared request needs at some time, given the states read so far, if any.
func (n Needs) Add(request *Request, known States, now time.Time) {
	for _, ref := range request.Refs() {
		need := n.of(ref)
		need.planned = need.planned || request.Refusal == nil
		if state := known[ref]; state != nil && need.planned {
			need.All = need.All || state.HasExpiry(now)
			need.SpareBytes = state.isLarge()
		}
	}
	for _, part := range request.Parts {
		need := n.of(part.Ref)
		if request.key.Name != "" {
			need.Keys = append(need.Keys, request.key.Name)
		}
		if request.Refusal != nil {
			continue
		}
		for _, operation := range part.Operations {
			operation.need(&needer{need, n, part.Ref, request, request.Catalog, known, now})
		}
	}
}

func (n Needs) of(ref Ref) *Need {
	if n[ref] == nil {
		n[ref] = &Need{}
	}
	return n[ref]
}

// replacing reports whether any operation so far may have changed an item's prototype.
func (n Needs) replacing() bool {
	for _, need := range n {
		if need.replaces {
			return true
		}
	}
	return false
}

// needer is an operation's means of adding to a Need.
type needer struct {
	*Need
	all     Needs
	ref     Ref
	request *Request
	catalog *prototypes.Catalog
	known   States
	now     time.Time
}

// in returns the needer of another inventory.
func (n *needer) in(ref Ref) *needer {
	other := *n
	other.Need, other.ref = n.all.of(ref), ref
	return &other
}

func (n *needer) item(id string) {
	if !n.All && !slices.Contains(n.ItemIDs, id) {
		n.ItemIDs = append(n.ItemIDs, id)
		n.limitScans(nil)
	}
}

func (n *needer) stock(prototypeID string, quantity int64) {
	n.addStock(Stock{PrototypeIDs: n.catalog.Resolve(prototypeID).StoredIDs(), Quantity: quantity})
}

func (n *needer) addStock(wanted Stock) {
	// One that asks for nothing would be taken below for one that asks for any.
	if n.All || wanted.PrototypeIDs != nil && len(wanted.PrototypeIDs) == 0 {
		return
	}
	for i, stock := range n.Stocks {
		if slices.Equal(stock.PrototypeIDs, wanted.PrototypeIDs) {
			n.Stocks[i].Quantity = min(stock.Quantity+wanted.Quantity, attr.MaxSafeInt)
			return
		}
	}
	n.Stocks = append(n.Stocks, wanted)
	n.limitScans(wanted.PrototypeIDs)
}

func (n *needer) room(prototype *prototypes.Prototype, like Item) {
	if prototype.MaxStack <= 1 {
		return
	}
	n.granted = min(n.granted+like.Quantity, attr.MaxSafeInt)
	n.addRoom(Room{prototype.StoredIDs(), prototype.MaxStack, &like})
}

func (n *needer) addRoom(room Room) {
	if !n.All && !slices.ContainsFunc(n.Rooms, room.equal) {
		n.Rooms = append(n.Rooms, room)
		n.limitScans(room.PrototypeIDs)
	}
}

func (r Room) equal(other Room) bool {
	return r.MaxStack == other.MaxStack && slices.Equal(r.PrototypeIDs, other.PrototypeIDs) &&
		(r.Like == other.Like || r.Like != nil && other.Like != nil && r.Like.stacksWith(other.Like))
}
