package rowimport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"satchel/internal/attr"
	"satchel/internal/fault"
	"satchel/internal/table"
	"satchel/inventory"
	"satchel/prototypes"
	"satchel/store"
)

const (
	// Rows are gathered by inventory up to these bounds, so that their order matters little.
	gatheredRows  = 100_000
	gatheredBytes = 32 << 20

	rowsPerRequest  = 200
	playersInFlight = 64
	// attempts bounds the sendings of a request that times out. Rows' marks make each one safe.
	attempts = 3
)

// Config says where rows go.
type Config struct {
	// Store may be nil in a dry run, which then goes by the file alone.
	Store *store.Store
	Actor inventory.Actor
	// DryRun writes nothing, and counts as imported the rows that would be sent.
	DryRun bool
	// IncludeErased imports the rows of players who have been erased.
	IncludeErased bool
	// Read is told of each row that is sound, LeftOut of each that is bad or has expired, and Progress
	// of rows as they are dealt with, one call at a time.
	Read     func(row *Row)
	LeftOut  func(row int, reason error)
	Progress func(rows int)
}

// Summary counts what became of the rows.
type Summary struct{ Imported, AlreadyThere, Expired, Bad int }

// errExpired is no fault of a row's: its item is gone, as it would be had it been imported earlier.
var errExpired = errors.New("it has already expired")

type importer struct {
	Config
	catalog *prototypes.Catalog
	earlier *earlierRows
	mu      sync.Mutex
	summary Summary
}

// Import brings in the good rows that are not in yet. After an error it can be called again.
func (f *File) Import(ctx context.Context, config Config) (summary Summary, err error) {
	if config.DryRun {
		return f.importRows(ctx, config)
	}
	err = config.Store.InImportTurn(ctx, func(ctx context.Context) (err error) {
		summary, err = f.importRows(ctx, config)
		return err
	})
	return summary, err
}

func (f *File) importRows(ctx context.Context, config Config) (Summary, error) {
	earlier, err := f.readEarlier(ctx, config.Store)
	if err != nil {
		return Summary{}, err
	}
	m := &importer{Config: config, catalog: f.catalog, earlier: earlier}
	byPlayer, rows, bytes := map[string][]*Row{}, 0, 0
	err = f.eachRow(ctx, func(cells table.Row) error {
		row, refusal := f.parse(cells)
		if refusal == nil {
			refusal = m.admit(row)
		}
		if refusal == nil || errors.Is(refusal, inventory.ErrImported) {
			m.Read(row)
		}
		if refusal != nil || m.Store == nil {
			m.settle(refusal, row)
			return nil
		}
		byPlayer[row.Ref.Player] = append(byPlayer[row.Ref.Player], row)
		if rows, bytes = rows+1, bytes+attr.Size(row.Attributes); rows < gatheredRows && bytes < gatheredBytes {
			return nil
		}
		defer clear(byPlayer)
		rows, bytes = 0, 0
		return m.importPlayers(ctx, byPlayer)
	})
	if err == nil {
		err = m.importPlayers(ctx, byPlayer)
	}
	return m.summary, err
}

// admit readies a row to be sent, or returns the reason why it will not be.
func (m *importer) admit(row *Row) error {
	stated := contentOf(&row.ImportRow, m.catalog)
	row.Note = stated.note()
	switch err := m.earlier.judge(row, stated); {
	case errors.Is(err, errImportedUnnamed):
		// Without a mark under the table's name, a later edit of the row would pass for a new one.
		row.MarkOnly = true
	case err != nil:
		return err
	case !row.ExpiresAt.IsZero() && !row.ExpiresAt.After(time.Now()):
		return fmt.Errorf("%w, at %s, and is left out", errExpired, row.ExpiresAt.Format(time.RFC3339))
	}
	return tryAlone(row, m.catalog)
}

// settle records the outcome of some rows.
func (m *importer) settle(refusal error, rows ...*Row) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, row := range rows {
		switch {
		case refusal == nil && !row.MarkOnly:
			m.summary.Imported++
		case refusal == nil || errors.Is(refusal, inventory.ErrImported):
			m.summary.AlreadyThere++
		case errors.Is(refusal, errExpired):
			m.summary.Expired++
			m.LeftOut(row.Number, refusal)
		default:
			m.summary.Bad++
			m.LeftOut(row.Number, refusal)
		}
	}
	m.Progress(len(rows))
}

func (m *importer) importPlayers(ctx context.Context, byPlayer map[string][]*Row) error {
	players, ctx := errgroup.WithContext(ctx)
	players.SetLimit(playersInFlight)
	for id, rows := range byPlayer {
		players.Go(func() error { return m.importPlayer(ctx, id, rows) })
	}
	return players.Wait()
}

func (m *importer) importPlayer(ctx context.Context, id string, rows []*Row) error {
	// The player is read first, or an erasure between the two reads would be missed.
	player, err := m.Store.Player(ctx, id, store.PlayerFields{})
	if err != nil {
		return err
	}
	if !m.IncludeErased {
		// Every erasure leaves its version in the mailbox.
		mailbox, err := m.Store.History(ctx, inventory.Ref{Player: id}.Mailbox(), store.HistoryQuery{})
		if err != nil {
			return err
		}
		if mailbox.ErasedAt > 0 {
			m.settle(errErased(id), rows...)
			return nil
		}
	}
	if m.DryRun {
		m.settle(nil, rows...)
		return nil
	}
	if player == nil {
		err = m.Store.CreatePlayer(ctx, id, nil)
	}
	slices.SortStableFunc(rows, func(a, b *Row) int { return cmp.Compare(a.Ref.Container, b.Ref.Container) })
	for err == nil && len(rows) > 0 {
		count := 1
		for count < min(len(rows), rowsPerRequest) && rows[count].Ref == rows[0].Ref {
			count++
		}
		err, rows = m.send(ctx, rows[:count]), rows[count:]
	}
	return err
}

// errErased keeps a second run from undoing an erasure, and from making again what the player gave away.
func errErased(id string) error {
	return fmt.Errorf("the player %q was erased, and with that the record of which rows are in; "+
		"remove the row, or give --include-erased", id)
}

// send applies rows of one inventory together, and narrows a refusal down to the rows that cause it.
func (m *importer) send(ctx context.Context, rows []*Row) (err error) {
	if len(rows) == 0 {
		return nil
	}
	for range attempts {
		_, err = m.Store.Apply(ctx, requestFor(m.catalog, m.Actor, rows...))
		if fault.CodeOf(err) != fault.Unavailable || ctx.Err() != nil {
			break
		}
	}
	switch code := fault.CodeOf(err); {
	case code == fault.Unavailable || code == fault.Internal:
		return err
	case err == nil || len(rows) == 1:
		m.settle(err, rows...)
		return nil
	}
	if rows, err = m.withoutRefused(ctx, rows); err != nil {
		return err
	}
	// What is left may be too much for one change.
	if err := m.send(ctx, rows[:len(rows)/2]); err != nil {
		return err
	}
	return m.send(ctx, rows[len(rows)/2:])
}

// withoutRefused settles, with one reading, the rows that would be refused even alone.
func (m *importer) withoutRefused(ctx context.Context, rows []*Row) (rest []*Row, err error) {
	requests := make([]*inventory.Request, len(rows))
	for i, row := range rows {
		requests[i] = requestFor(m.catalog, m.Actor, row)
	}
	refusals, err := m.Store.Preview(ctx, requests)
	for i, refusal := range refusals {
		if refusal == nil {
			rest = append(rest, rows[i])
		} else {
			m.settle(refusal, rows[i])
		}
	}
	return rest, err
}
