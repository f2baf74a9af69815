package prototypes

import "cmp"

// Mailbox is the id of the container in which items wait to be claimed. Every catalog has it.
const Mailbox = "mailbox"

const (
	defaultMailboxCapacity = 1000
	defaultGiftSlots       = 50
)

// MailboxSettings sizes the Mailbox.
type MailboxSettings struct {
	// Capacity defaults to 1,000.
	Capacity int `json:"capacity" zero:"default"`
	// Gifts is how many slots other players' transfers may take. It defaults to 50, or a smaller Capacity.
	Gifts *int `json:"gifts"`
}

// GiftSlots returns how many slots of the Mailbox other players' transfers may take.
func (c *Catalog) GiftSlots() int { return *c.mailbox.Gifts }

// filled returns a copy with the defaults filled in.
func (m *MailboxSettings) filled() *MailboxSettings {
	given := cmp.Or(m, &MailboxSettings{})
	capacity := cmp.Or(given.Capacity, defaultMailboxCapacity)
	gifts := cmp.Or(given.Gifts, new(max(0, min(defaultGiftSlots, capacity))))
	return &MailboxSettings{Capacity: capacity, Gifts: new(*gifts)}
}

// canonical is filled, but nil for the defaults, so that stating them does not change the Version.
func (m *MailboxSettings) canonical() *MailboxSettings {
	if m = m.filled(); m.Capacity == defaultMailboxCapacity && *m.Gifts == defaultGiftSlots {
		return nil
	}
	return m
}

func (v *validator) checkMailbox() {
	mailbox, report := v.catalog.mailbox, v.inSettings("mailbox", -1)
	checkBetween("mailbox: capacity", mailbox.Capacity, 1, MaxCapacity, report)
	checkBetween("mailbox: gifts", *mailbox.Gifts, 0, max(0, mailbox.Capacity), report)
}
