package inventory

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"satchel/internal/fault"
)

// Undo takes back past changes with a new one: one change, or all since a version or a time.
// A request that touched several inventories is undone on all of them or on none.
type Undo struct {
	// Only names the one change to revert. Otherwise, this is a restore to Version or Time.
	Only    *int64     `json:"only,omitzero"`
	Version *int64     `json:"version,omitzero"`
	Time    *time.Time `json:"time,omitzero"`
	// InSteps lets a restore that is too long for one change stop part of the way. See [Change.Unfinished].
	InSteps bool `json:"inSteps,omitzero"`

	// Past is what the store found to undo.
	Past Past `json:"-"`
}

// Past is some requests' changes.
type Past struct {
	// Requests are newest first. Each has the inventory's own change, then those linked to it.
	Requests [][]*Change
	// Version is the inventory's when they were read.
	Version int64
	// Recounts has one for each pity count that the Requests touched.
	Recounts []Recount
	// Reached is the version to which they lead back, and Unfinished says that a restore has further to go.
	Reached    int64
	Unfinished bool
	// Bytes is the size of their items.
	Bytes int
}

// ErrStalePast means that the inventory changed after an undo's Past was read.
var ErrStalePast = fault.New(fault.VersionConflict, "the inventory kept changing during the undo")

// undoneMark is on the change that undid a version.
func undoneMark(version int64) string { return "u" + strconv.FormatInt(version, 10) }

// Name implements [Operation].
func (u *Undo) Name() string {
	if u.Only != nil {
		return "revertChange"
	}
	return "restore"
}

func (u *Undo) check() error {
	switch {
	case u.Only != nil:
		return checkQuantity("version", *u.Only)
	case (u.Version == nil) == (u.Time == nil):
		return fault.Invalid("a restore takes either a version or a time")
	case u.Version != nil && *u.Version < 0:
		return fault.Invalid("a version cannot be negative")
	}
	return nil
}

func (u *Undo) reaches(*Request, Ref) (refs []Ref) {
	for _, changes := range u.Past.Requests {
		for _, change := range changes[1:] {
			refs = append(refs, change.Ref)
		}
	}
	return refs
}

func (u *Undo) need(n *needer) {
	if u.Only != nil {
		n.Keys = append(n.Keys, undoneMark(*u.Only))
	}
	for _, change := range slices.Concat(u.Past.Requests...) {
		in := n.in(change.Ref)
		for _, item := range change.Items {
			in.item(item.ItemID())
			in.Equipped = in.Equipped || item.Before != nil && item.Before.Slot != ""
		}
		for _, counter := range change.Counters {
			in.Counters = append(in.Counters, counter.Name)
		}
	}
}

func (u *Undo) apply(d *draft) error {
	switch {
	case u.Only != nil && d.Receipts[undoneMark(*u.Only)] != nil:
		return conflict("version %d was already undone, by version %d", *u.Only, d.Receipts[undoneMark(*u.Only)].Version)
	case u.Only == nil && d.Version != u.Past.Version:
		return ErrStalePast
	case u.Only == nil && u.Past.Reached == u.Past.Version:
		return fault.Invalid("nothing has changed since then")
	}
	if u.Past.Unfinished {
		d.change.Operations[len(d.change.Operations)-1] = restoreStep
	}
	d.about(strconv.FormatInt(*cmp.Or(u.Only, &u.Past.Reached), 10))
	undoing := undoing{work: d.work, unfinished: u.Past.Unfinished}
	if u.Only == nil {
		undoing.restored = d
	}
	for _, changes := range u.Past.Requests {
		if err := undoing.undo(changes); err != nil {
			return err
		}
	}
	for _, recount := range u.Past.Recounts {
		if err := undoing.setPity(recount); err != nil {
			return err
		}
	}
	return undoing.settle()
}

func conflict(format string, args ...any) error {
	return fault.New(fault.RevertConflict, format, args...)
}

// undoing is one Undo at work. It steps back through the requests on ledgers, and only their net
// effect reaches the drafts, so that the new change shows just what differs.
type undoing struct {
	*work
	// restored is the inventory that a restore is addressed to, or nil for a revert.
	restored *draft
	ledgers  []*ledger
	// unfinished is set for a step that ends part of the way.
	unfinished bool
}

// undo takes back one request: first what it gave, everywhere, and only then what it took.
func (u *undoing) undo(changes []*Change) error {
	ledgers := make([]*ledger, len(changes))
	for i, change := range changes {
		var err error
		if ledgers[i], err = u.ledgerOf(change.Ref); err != nil {
			return err
		}
		if err := ledgers[i].begin(change); err != nil {
			return err
		}
	}
	if u.restored != nil {
		u.recallMissing(ledgers[0], changes[0])
	}
	for _, step := range []func(*ledger, ItemChange) error{(*ledger).takeBack, u.giveBack} {
		for i, change := range changes {
			for _, item := range change.Items {
				if err := step(ledgers[i], item); err != nil {
					return err
				}
			}
		}
	}
	if u.restored != nil {
		u.recall(ledgers[0], changes[0].Expired)
	}
	return nil
}

func (u *undoing) ledgerOf(ref Ref) (*ledger, error) {
	if place := slices.IndexFunc(u.ledgers, func(l *ledger) bool { return l.draft.change.Ref == ref }); place >= 0 {
		return u.ledgers[place], nil
	}
	d, err := u.open(ref)
	if err != nil {
		return nil, err
	}
	if len(d.change.Operations) == 0 {
		d.join("revertChange")
	}
	l := newLedger(d)
	if u.ledgers = append(u.ledgers, l); d == u.restored {
		u.recall(l, d.change.Expired)
	}
	return l, nil
}

// recall enters expired items in the ledger of the restored inventory. All of its changes are
// stepped through, so these are known not to have been spent; in any other, an item that is gone may have been.
func (u *undoing) recall(l *ledger, expired []*Item) {
	for _, item := range expired {
		u.bringHome(l, *item)
	}
}

// recallMissing enters the expired items that a change to the restored inventory left there. An earlier step of the
// restore has dropped any that are missing, and they too are known not to have been spent.
func (u *undoing) recallMissing(l *ledger, change *Change) {
	for _, item := range change.Items {
		if item.After != nil && item.After.Expired(u.now) && l.items[item.After.ID] == nil {
			u.bringHome(l, *item.After)
		}
	}
}

// bringHome enters an item under its old id. What has since been stacked under that id gets a new one.
func (u *undoing) bringHome(l *ledger, item Item) {
	for _, other := range u.ledgers {
		if rest := other.items[item.ID]; rest != nil {
			delete(other.items, item.ID)
			other.addLoose(*rest)
		}
	}
	l.items[item.ID] = &item
	l.noteSlot(&item)
}

// giveBack returns what a change took from an item, and equips it again if its slot is empty.
func (u *undoing) giveBack(l *ledger, change ItemChange) error {
	if change.Before == nil {
		return nil
	}
	piece, current := *change.Before, l.items[change.Before.ID]
	if change.After != nil {
		piece.Quantity -= change.After.Quantity
	}
	if piece.Slot != "" && (change.After != nil && change.After.Slot == piece.Slot || l.wears(piece.Slot)) {
		piece.Slot = ""
	}
	switch {
	case piece.Quantity <= 0:
	case u.restored == nil && piece.Expired(u.now):
		return l.errItem(&piece, "expired")
	case current != nil && !edited(current, &piece) &&
		current.Quantity+piece.Quantity <= max(l.draft.catalog.Resolve(piece.PrototypeID).MaxStack, change.Before.Quantity):
		current.Quantity += piece.Quantity
	case change.After == nil:
		u.bringHome(l, piece)
		return nil
	default:
		l.addLoose(piece)
		return nil
	}
	if current != nil && current.Slot == "" {
		current.Slot = piece.Slot
		l.noteSlot(current)
	}
	return nil
}

func (u *undoing) settle() error {
	for _, l := range u.ledgers {
		if err := l.settle(u.unfinished); err != nil {
			return err
		}
	}
	return nil
}
