package inventory

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"time"

	"satchel/internal/attr"
	"satchel/internal/fault"
	"satchel/prototypes"
)

// Request is a list of operations that happen together or not at all.
type Request struct {
	Actor   Actor
	Catalog *prototypes.Catalog
	// Parts name each inventory at most once.
	Parts   []Part
	Options Options
	// Arrived is when the server received the request. Zero means now.
	Arrived time.Time

	// The store fills these in; see [Request.TradeIDs] and [Request.Offering].
	Trades     map[string]*Trade
	OpenOffers map[Ref]int
	// Apart, if set, is the refusal for anything that would take a transaction.
	Apart error
	// Refusal, if set, is the answer. It waits until the key has been looked up, so that a repeat is still replayed.
	Refusal error
	// Allowance, unless it is 0, is the cost at which deciding gives up with [ErrOverAllowance].
	Allowance int
	// Pay, if set, is told the cost so far now and then, and at last the memory that the outcome takes. It can refuse.
	Pay func(cost, memory int) error

	key Key
}

// Part is the operations addressed to one inventory.
type Part struct {
	Ref        Ref
	Operations []Operation
	IfVersion  *int64
}

// Actor is who asked for a change.
type Actor struct {
	ID   string
	Role string
	// Confined keeps the request within one player's inventories.
	Confined bool
}

// Roles that the rules know.
const (
	// PlayerRole is that of a player acting for themselves.
	PlayerRole = "player"
	// JobRole is that of a job acting for whoever started it.
	JobRole = "job"
)

// Options apply to a whole request.
type Options struct {
	IdempotencyKey *string
	Permanent      bool
	Reason         string
	DryRun         bool
}

// Key makes a request safe to repeat. The zero Key means that there is none.
type Key struct {
	// Name is the caller's key behind a letter for the kind of caller,
	// so that a player cannot use up or replay a server's key.
	Name string
	// Fingerprint tells a repeat from another request with the same key.
	Fingerprint [12]byte
	Permanent   bool
}

// Text returns the key as the caller sent it.
func (k Key) Text() string { return k.Name[min(len(k.Name), 1):] }

// Operation is one step of a request. Its JSON form goes into stored fingerprints,
// so fields keep their JSON names and new ones are omitted when zero.
type Operation interface {
	// Name is the operation's field name in the API.
	Name() string
	// check refuses what is wrong whatever the catalog and the inventory hold.
	// Anything else waits for apply, so that a repeat is replayed even after the catalog changes.
	check() error
	need(*needer)
	apply(*draft) error
}

// reaching is an Operation that touches inventories besides its own.
type reaching interface {
	reaches(request *Request, own Ref) []Ref
}

// Prepare refuses a malformed request and readies a sound one for [Needs.Add] and [States.Apply].
func (r *Request) Prepare() error {
	if err := r.checkParts(); err != nil {
		return err
	}
	if len(r.Options.Reason) > MaxReasonBytes {
		return fault.Limit("the reason is %d bytes long; the limit is %d", len(r.Options.Reason), MaxReasonBytes)
	}
	if r.Options.IdempotencyKey != nil {
		return r.prepareKey(*r.Options.IdempotencyKey)
	}
	if r.Options.Permanent {
		return fault.Invalid("permanent needs an idempotencyKey")
	}
	return nil
}

// Refs lists every inventory that the request may touch.
func (r *Request) Refs() []Ref {
	refs := make([]Ref, len(r.Parts))
	for i, part := range r.Parts {
		refs[i] = part.Ref
	}
	if r.Refusal != nil {
		return refs
	}
	for own, operation := range Each[reaching](r) {
		for _, ref := range operation.reaches(r, own) {
			if len(refs) <= MaxInventories && !slices.Contains(refs, ref) {
				refs = append(refs, ref)
			}
		}
	}
	return refs
}

// OnlyRead returns those of its Refs that the request cannot change. An offer only looks at its recipient's.
func (r *Request) OnlyRead() []Ref {
	refs := r.Refs()[len(r.Parts):]
	for own, operation := range Each[reaching](r) {
		if _, isOffer := operation.(*OfferTrade); !isOffer {
			changed := operation.reaches(r, own)
			refs = slices.DeleteFunc(refs, func(ref Ref) bool { return slices.Contains(changed, ref) })
		}
	}
	return refs
}

// ErrTooManyInventories refuses a request whose Refs are more than MaxInventories.
var ErrTooManyInventories = fault.Limit("one request touches at most %d inventories", MaxInventories)

// Each yields the request's operations of one type, with the inventory that each is addressed to.
func Each[T any](r *Request) iter.Seq2[Ref, T] {
	return func(yield func(Ref, T) bool) {
		for _, part := range r.Parts {
			for _, operation := range part.Operations {
				if typed, is := operation.(T); is && !yield(part.Ref, typed) {
					return
				}
			}
		}
	}
}

// Key returns a prepared request's idempotency key, or the zero Key.
func (r *Request) Key() Key { return r.key }

// blame says which operation a refusal is about.
func (r *Request) blame(err error, part, operation int) error {
	if err = fault.AtOperation(err, operation); len(r.Parts) > 1 {
		return fault.AtPart(err, part)
	}
	return err
}

var errNoOperations = fault.Invalid("there are no operations")

func (r *Request) checkParts() error {
	if len(r.Parts) == 0 {
		return errNoOperations
	}
	if len(r.Parts) > MaxInventories {
		return ErrTooManyInventories
	}
	total := 0
	for p, part := range r.Parts {
		if err := CheckRef(r.Catalog, part.Ref); err != nil {
			return err
		}
		if slices.ContainsFunc(r.Parts[:p], func(earlier Part) bool { return earlier.Ref == part.Ref }) {
			return fault.Invalid("the %q of player %q is named twice", part.Ref.Container, part.Ref.Player)
		}
		if len(part.Operations) == 0 {
			return errNoOperations
		}
		if total += len(part.Operations); total > MaxOperations {
			return fault.Limit("a request takes at most %d operations", MaxOperations)
		}
		for i, operation := range part.Operations {
			if err := operation.check(); err != nil {
				return r.blame(err, p, i)
			}
		}
	}
	return nil
}

func (r *Request) prepareKey(name string) error {
	if err := checkName("the idempotencyKey", name, MaxKeyBytes); err != nil {
		return err
	}
	hash := sha256.New()
	encoder := json.NewEncoder(hash)
	for _, part := range r.Parts {
		for _, operation := range part.Operations {
			// All only confirms a request, so a key that was stored without it still finds its receipt.
			if removal, is := operation.(*RemoveItems); is {
				operation = &RemoveItems{Where: removal.Where, Limit: removal.Limit}
			}
			if err := encoder.Encode([]any{part.Ref, operation.Name(), operation}); err != nil {
				return fmt.Errorf("fingerprint %s: %w", operation.Name(), err)
			}
		}
	}
	r.key = Key{Name: KeyName(r.Actor.Role, name), Fingerprint: [12]byte(hash.Sum(nil)), Permanent: r.Options.Permanent}
	return nil
}

// KeyName returns the [Key.Name] of a key from a caller with some role.
func KeyName(role, key string) string {
	switch role {
	case PlayerRole:
		return "p" + key
	case JobRole:
		return "j" + key
	}
	return "s" + key
}

// CheckRef refuses a malformed player id and a container that the catalog does not declare.
func CheckRef(catalog *prototypes.Catalog, ref Ref) error {
	return cmp.Or(CheckID("the player id", ref.Player), CheckContainer(catalog, ref.Container))
}

func checkQuantity(label string, quantity int64) error {
	if quantity < 1 {
		return fault.Invalid("%s must be at least 1, not %d", label, quantity)
	}
	if quantity > attr.MaxSafeInt {
		return fault.Limit("%s must be at most %d, not %d", label, attr.MaxSafeInt, quantity)
	}
	return nil
}
