package inventory

import (
	"cmp"
	cryptorand "crypto/rand"
	"math/rand/v2"
	"slices"

	"satchel/internal/attr"
	"satchel/internal/fault"
	"satchel/prototypes"
)

// OpenItem uses up bundles and grants what they hold.
//
// Loot is rolled after every operation of the request has succeeded, and only if the worst that
// could drop would fit. So no refusal depends on a roll, and a dry run rolls nothing: the only way
// to see a roll is to keep it. Contents that are hidden from the caller wait likewise, since a later
// operation could test them and then fail.
type OpenItem struct {
	ItemID       string `json:"itemId"`
	Quantity     int64  `json:"quantity"`
	MailOverflow bool   `json:"mailOverflow,omitzero"`
}

// Name implements [Operation].
func (*OpenItem) Name() string { return "openItem" }

func (o *OpenItem) check() error {
	if o.Quantity > MaxOpened {
		return fault.Limit("one operation opens at most %d", MaxOpened)
	}
	return checkPortion(o.ItemID, &o.Quantity)
}

func (o *OpenItem) reaches(_ *Request, own Ref) []Ref { return mailboxIf(o.MailOverflow, own) }

func (o *OpenItem) need(n *needer) {
	n.item(o.ItemID)
	state := n.known[n.ref]
	if state == nil {
		n.Provisional = true
		return
	}
	needers := []*needer{n}
	for _, mailbox := range o.reaches(nil, n.ref) {
		needers = append(needers, n.in(mailbox))
	}
	var item *Item
	if !n.anyBundle && len(n.assumed) < maxScans {
		item = state.find(o.ItemID)
	}
	if item == nil || n.all.replacing() {
		// An earlier operation may yet bring it or change it, or there are too many to tell. It could be any bundle.
		for _, each := range needers {
			each.All = true
		}
		if !n.anyBundle {
			n.pity(n.catalog.LootTables()...)
		}
		n.anyBundle = true
		return
	}
	n.assumed = append(n.assumed, item)
	if bundle := n.catalog.Bundle(n.catalog.Resolve(item.PrototypeID)); bundle != nil {
		o.needFor(bundle, needers)
	}
}

func (o *OpenItem) needFor(bundle *prototypes.OpenBundle, needers []*needer) {
	own, drops := needers[0], bundle.Contents
	if bundle.Key != nil {
		own.stock(bundle.Key.ID, o.Quantity)
	}
	if bundle.Table != nil {
		own.pity(bundle.Table)
		drops = slices.Concat(drops, possibleDrops(bundle.Table))
	}
	var room Room
	for _, drop := range drops {
		if drop.Prototype != nil && drop.Prototype.MaxStack > 1 {
			room.PrototypeIDs = append(room.PrototypeIDs, drop.Prototype.StoredIDs()...)
			room.MaxStack = max(room.MaxStack, drop.Prototype.MaxStack)
		}
	}
	for _, n := range needers {
		if room.PrototypeIDs != nil {
			// What is dropped may fill stacks that another grant was counting on.
			n.granted = attr.MaxSafeInt
			n.addRoom(room)
		}
	}
}

// possibleDrops includes those with ranged attributes: a roll may come out the same as a stack that is held.
func possibleDrops(table *prototypes.Loot) (drops []prototypes.Drop) {
	for _, odds := range table.Odds() {
		if odds.Prototype != nil && odds.Prototype.MaxStack > 1 {
			drops = append(drops, prototypes.Drop{Prototype: odds.Prototype, Attributes: odds.Attributes})
		}
	}
	return drops
}

func (n *needer) pity(tables ...*prototypes.Loot) {
	for _, table := range tables {
		for _, id := range table.PityTables() {
			n.Counters = append(n.Counters, PityCounter(id))
		}
	}
}

// roll is what opening bundles still owes to an inventory: contents that are hidden from the caller, and loot.
type roll struct {
	to     *draft
	hidden []prototypes.Drop
	// table is nil if there is no loot.
	table        *prototypes.Loot
	times        int64
	mailOverflow bool
	// opening is the operation that is blamed if these do not fit.
	opening position
}

func (r *roll) blame(err error) error {
	return r.to.request.blame(err, r.opening.part, r.opening.operation)
}

func (o *OpenItem) apply(d *draft) error {
	stack, _, err := d.take(o.ItemID, &o.Quantity)
	if err != nil {
		return err
	}
	prototype := d.catalog.Resolve(stack.PrototypeID)
	bundle := d.catalog.Bundle(prototype)
	if bundle == nil {
		return fault.Invalid("%q cannot be opened: the catalog has no bundle for it", prototype.ID)
	}
	d.about(prototype.ID)
	if bundle.Key != nil {
		if err := d.spend(bundle.Key, o.Quantity); err != nil {
			return err
		}
	}
	owed := roll{to: d, table: bundle.Table, times: o.Quantity, mailOverflow: o.MailOverflow, opening: d.applying}
	for _, drop := range bundle.Contents {
		if drop.Quantity, err = times(drop.Quantity, o.Quantity, "the bundle's contents"); err != nil {
			return err
		}
		if drop.Prototype != nil && !d.request.Actor.SeesPrototype(drop.Prototype) {
			owed.hidden = append(owed.hidden, drop)
		} else if err := d.receive(drop, o.MailOverflow); err != nil {
			return err
		}
	}
	d.rolls = append(d.rolls, owed)
	return nil
}

func (d *draft) receive(drop prototypes.Drop, mailOverflow bool) error {
	if drop.Prototype == nil {
		return d.credit(drop.Currency, drop.Quantity)
	}
	return d.grant(drop.Prototype, fresh(drop.Prototype, drop.Quantity, drop.Attributes, d.now), mailOverflow)
}

// receiveHidden grants the contents that have waited. A dry run grants them too, so that it is refused
// if they do not fit, and then masks the new items.
func (w *work) receiveHidden() error {
	touchedBefore := map[*draft]int{}
	for _, d := range w.drafts {
		touchedBefore[d] = len(d.change.Items)
	}
	for _, owed := range w.rolls {
		for _, drop := range owed.hidden {
			if err := owed.to.receive(drop, owed.mailOverflow); err != nil {
				return owed.blame(err)
			}
		}
	}
	if w.request.Options.DryRun {
		for _, d := range w.drafts {
			maskArrivals(d.change.Items[touchedBefore[d]:])
		}
	}
	return nil
}

func maskArrivals(changes []ItemChange) {
	for i, change := range changes {
		if made := change.After; change.Before == nil {
			changes[i].After = &Item{ID: made.ID, PrototypeID: prototypes.Masked.ID, Quantity: made.Quantity}
		}
	}
}

func (w *work) rollLoot() error {
	if w.rolls == nil {
		return nil
	}
	if err := w.receiveHidden(); err != nil {
		return err
	}
	w.rolls = slices.DeleteFunc(w.rolls, func(owed roll) bool { return owed.table == nil })
	if len(w.rolls) == 0 {
		return nil
	}
	if err := w.reserveWorst(); err != nil {
		return err
	}
	if err := w.settleCost(); err != nil || w.request.Options.DryRun {
		return err
	}
	var seed [32]byte
	_, _ = cryptorand.Read(seed[:])           // It never fails.
	random := rand.New(rand.NewChaCha8(seed)) //nolint:gosec // ChaCha8 is cryptographically strong
	for _, owed := range w.rolls {
		streaks := map[string]prototypes.Streak{}
		for _, id := range owed.table.PityTables() {
			counter := owed.to.Counters[PityCounter(id)]
			streaks[id] = prototypes.Streak{Rares: counter.Period, Misses: counter.Count}
		}
		for range owed.times {
			for _, drop := range owed.table.Roll(random, streaks) {
				if err := owed.to.receive(drop, owed.mailOverflow); err != nil {
					return err
				}
			}
		}
		for _, id := range owed.table.PityTables() {
			owed.to.setCounter(PityCounter(id), Counter{Period: streaks[id].Rares, Count: streaks[id].Misses})
		}
	}
	return nil
}

// reservation is the most that rolls could add to one inventory.
type reservation struct {
	slots, bytes int64
	balances     map[string]int64
}

// bytesToppedUp is the size of the stacks that a table's drops could add to, and of its counters.
func (d *draft) bytesToppedUp(table *prototypes.Loot) (bytes int64) {
	drops := possibleDrops(table)
	for _, stack := range d.Items {
		if slices.ContainsFunc(drops, func(drop prototypes.Drop) bool {
			return stack.isOf(drop.Prototype) && stack.Quantity < drop.Prototype.MaxStack && len(stack.Attributes) == len(drop.Attributes)
		}) {
			bytes += int64(stack.Bytes())
		}
	}
	for _, id := range table.PityTables() {
		bytes += int64(CounterBytes(PityCounter(id), Counter{Count: 1}))
	}
	return bytes
}

// reservations are those of each inventory that a request's rolls could add to.
type reservations map[*draft]*reservation

func (all reservations) add(d *draft, slots, bytes int64) (*reservation, error) {
	r := cmp.Or(all[d], &reservation{balances: map[string]int64{}})
	all[d], r.slots, r.bytes = r, r.slots+slots, r.bytes+bytes
	if r.bytes > int64(d.bytesLeft()) || int64(d.change.Bytes())+2*r.bytes > int64(d.changeLimit()) {
		return r, fault.Limit("the loot could take more bytes than the inventory or one change has left; open fewer")
	}
	return r, nil
}

// reserveWorst refuses the request unless every possible result of its rolls would be accepted.
func (w *work) reserveWorst() error {
	reserved := reservations{}
	for _, owed := range w.rolls {
		if err := w.reserveRoll(owed, reserved); err != nil {
			return owed.blame(err)
		}
	}
	return nil
}

func (w *work) reserveRoll(owed roll, reserved reservations) error {
	w.addCost(owed.reservingCost())
	if err := w.checkCost(); err != nil {
		return err
	}
	worst := owed.table.Worst()
	slots := int64(worst.Slots) * owed.times
	bytes := slots*int64((&Item{}).Bytes()+worst.AttributeBytes) + owed.to.bytesToppedUp(owed.table)
	r, err := reserved.add(owed.to, slots, bytes)
	if err != nil {
		return err
	}
	for currency, amount := range worst.Currencies {
		most, err := times(max(amount, 1), owed.times, "the most that could drop")
		if r.balances[currency] += most; err != nil || owed.to.Balances[currency]+r.balances[currency] > attr.MaxSafeInt {
			return errBalanceTooHigh(currency)
		}
	}
	receiver := owed.to
	if overflow := mailboxIf(owed.mailOverflow, owed.to.change.Ref); overflow != nil && r.slots > owed.to.freeSlots() {
		if receiver, err = w.open(overflow[0]); err != nil {
			return err
		}
		receiver.join(receiving)
		mailed := r.slots - owed.to.freeSlots()
		r.slots -= mailed
		if r, err = reserved.add(receiver, mailed, bytes+receiver.bytesToppedUp(owed.table)); err != nil {
			return err
		}
	}
	return receiver.needSlots(r.slots, "the most that could drop")
}
