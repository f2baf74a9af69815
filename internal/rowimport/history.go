package rowimport

import (
	"context"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"satchel/internal/fault"
	"satchel/internal/table"
	"satchel/inventory"
	"satchel/prototypes"
	"satchel/store"
)

// pastChange is a change that imported rows in format 1, whose marks have no notes. Its history entry lists
// the rows' ids and the stacks that they made, both in order, and one sum for each currency.
type pastChange struct {
	rowIDs []string
	lots   []lot
	// imported has the total of each of the goods in the change, and stated what the file's rows with those ids come to.
	imported, stated map[goods]int64
}

// lot is a sum of currency, or neighbouring stacks that are alike. It came from one row or more.
type lot struct {
	content
	// first and last bound the places, in rowIDs, of the rows that it can have come from.
	first, last int
}

// readHistory fetches some changes, and adds up what the file says about their rows.
func (e *earlierRows) readHistory(ctx context.Context, db *store.Store, links map[inventory.Link]bool) error {
	var mu sync.Mutex
	reads, readsCtx := errgroup.WithContext(ctx)
	reads.SetLimit(playersInFlight)
	for link := range links {
		reads.Go(func() error {
			change, err := db.Change(readsCtx, link)
			if fault.CodeOf(err) == fault.ResyncRequired {
				return nil
			} else if err != nil {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			e.changes[link] = newPastChange(change, e.file.catalog)
			return nil
		})
	}
	if err := reads.Wait(); err != nil {
		return err
	}
	return e.file.eachRow(ctx, func(cells table.Row) error {
		if row, bad := e.file.parse(cells); bad == nil {
			e.addStated(row)
		}
		return nil
	})
}

func (e *earlierRows) addStated(row *Row) {
	for _, earlier := range e.byID[hashID(row.RowID)] {
		if change := e.changes[earlier.Link]; change != nil && earlier.Ref == row.Ref {
			stated := contentOf(&row.ImportRow, e.file.catalog)
			change.stated[stated.goods] += stated.quantity
		}
	}
}

func newPastChange(change *inventory.Change, catalog *prototypes.Catalog) *pastChange {
	p := &pastChange{imported: map[goods]int64{}, stated: map[goods]int64{}}
	for _, mark := range change.Marks {
		rowID, _, _ := inventory.ParseImportMark(mark)
		p.rowIDs = append(p.rowIDs, rowID)
	}
	stackToARow := len(change.Balances) == 0 && len(change.Items) == len(p.rowIDs)
	for _, made := range change.Items {
		item := made.Item()
		row := inventory.ImportRow{PrototypeID: item.PrototypeID, Quantity: item.Quantity, Attributes: item.Attributes}
		stack := contentOf(&row, catalog)
		if last := len(p.lots) - 1; last >= 0 && p.lots[last].goods == stack.goods && !stackToARow {
			p.lots[last].quantity += stack.quantity
		} else {
			p.lots = append(p.lots, lot{content: stack, first: len(p.lots)})
		}
	}
	// Each lot of items before or after another took a row at least.
	for i := range p.lots {
		p.lots[i].last = len(p.rowIDs) - len(p.lots) + i
	}
	for i, balance := range change.Balances {
		credit := content{goods{isCurrency: true, id: balance.Currency}, balance.After - balance.Before}
		sum := lot{content: credit, first: i, last: len(p.rowIDs) - 1}
		if len(change.Balances) == len(p.rowIDs) {
			sum.last = i
		}
		p.lots = append(p.lots, sum)
	}
	for _, lot := range p.lots {
		p.imported[lot.goods] += lot.quantity
	}
	return p
}

// compare is [earlierRows.compare] for one of the change's rows. The change is nil if it is no longer kept.
func (p *pastChange) compare(row *Row, stated content, earlier store.ImportedRow) (_ likeness, held string) {
	if p == nil {
		held = "something that history no longer shows"
		if earlier.Ref != row.Ref {
			return different, held
		}
		return unknown, held
	}
	place := slices.Index(p.rowIDs, earlier.RowID)
	possible := slices.DeleteFunc(slices.Clone(p.lots), func(l lot) bool { return place < l.first || place > l.last })
	lotToARow := len(p.lots) == len(p.rowIDs)
	fits := earlier.Ref == row.Ref && slices.ContainsFunc(possible, func(l lot) bool {
		return l.content == stated || l.goods == stated.goods && l.quantity > stated.quantity && !lotToARow
	})
	switch {
	case fits && (lotToARow && len(possible) == 1 || p.stated[stated.goods] == p.imported[stated.goods]):
		return same, ""
	case fits:
		return unknown, "part of " + content{stated.goods, p.imported[stated.goods]}.String()
	case !slices.ContainsFunc(possible, func(l lot) bool { return l.isCurrency == stated.isCurrency }):
		return otherKind, describeLots(possible, stated, lotToARow)
	}
	return different, describeLots(possible, stated, lotToARow)
}

// describeLots names the lots that a row may have gone into, those that are most like it first.
func describeLots(possible []lot, stated content, lotToARow bool) string {
	const shown = 3
	var alike, others []string
	for _, lot := range possible {
		if lot.id == stated.id {
			alike = append(alike, lot.String())
		} else {
			others = append(others, lot.String())
		}
	}
	names := slices.Concat(alike, others)
	if len(names) > shown {
		names = append(names[:shown], "something else")
	}
	if lotToARow {
		return strings.Join(names, " or ")
	}
	return "all or part of " + strings.Join(names, " or ")
}
