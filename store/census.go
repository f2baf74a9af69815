package store

import (
	"context"
	"fmt"
	"slices"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"satchel/inventory"
)

// totalsPerSheet keeps a document of prototypes' totals below about 1 MB, however many there are.
const totalsPerSheet = 4000

// Census is what is in circulation. Sums that can pass 64 bits are in decimal.
type Census struct {
	Players     int64           `bson:"players"`
	Inventories int64           `bson:"inventories"`
	ItemCount   int64           `bson:"items"`
	Quantity    string          `bson:"quantity"`
	Currencies  []CurrencyTotal `bson:"currencies"`
	// PrototypeCount totals are on the sheets whose ids start with Sheets.
	PrototypeCount int    `bson:"prototypes"`
	Sheets         string `bson:"sheets"`
}

// CurrencyTotal is all of one currency.
type CurrencyTotal struct {
	Currency string `bson:"currency"`
	Amount   string `bson:"amount"`
}

// PrototypeTotal is all the items of one prototype.
type PrototypeTotal struct {
	PrototypeID string `bson:"p"`
	Quantity    string `bson:"q"`
	Stacks      int64  `bson:"s"`
	Holders     int64  `bson:"h"`
}

type censusSheet struct {
	ID     string           `bson:"_id"`
	Totals []PrototypeTotal `bson:"totals"`
}

func (s *Store) censusSheets() *mongo.Collection { return s.db.Collection("censusSheets") }

func (c *Census) sheetID(total int) string {
	return fmt.Sprintf("%s%08x", c.Sheets, total/totalsPerSheet)
}

// CheckpointCensus is [Store.CheckpointJob] for a census. Each checkpoint writes sheets of its own
// before the job points to them, so that the sums and the place in the players always agree.
func (s *Store) CheckpointCensus(ctx context.Context, job *Job, census Census, totals []PrototypeTotal) error {
	census.PrototypeCount = len(totals)
	census.Sheets = fmt.Sprintf("%s%s%016x%016x", job.ID, inventory.Separator, job.Claim, job.Processed)
	var sheets []any
	for some := range slices.Chunk(totals, totalsPerSheet) {
		sheets = append(sheets, censusSheet{census.sheetID(len(sheets) * totalsPerSheet), some})
	}
	if err := s.insertMissing(ctx, s.censusSheets(), sheets); err != nil {
		return unavailableIfPassing(err)
	}
	job.Census = &census
	if err := s.CheckpointJob(ctx, job); err != nil {
		return err
	}
	return s.run(ctx, func(ctx context.Context) error {
		_, err := s.censusSheets().DeleteMany(ctx, doc("_id", doc("$gt", job.ID+inventory.Separator, "$lt", census.Sheets)))
		return err
	})
}

// CensusTotals returns up to limit of a census's totals, in the order in which they were saved.
func (s *Store) CensusTotals(ctx context.Context, census *Census, offset, limit int) ([]PrototypeTotal, error) {
	if limit = min(limit, census.PrototypeCount-offset); limit <= 0 {
		return nil, nil
	}
	first := census.sheetID(offset)
	start := op("$cond", op("$eq", "$_id", literal(first)), offset%totalsPerSheet, 0)
	sheets, err := findDecoded[censusSheet](ctx, s, s.censusSheets(),
		doc("_id", doc("$gte", first, "$lte", census.sheetID(offset+limit-1))),
		options.Find().SetSort(doc("_id", 1)).SetProjection(doc("totals", op("$slice", "$totals", start, limit))))
	if err != nil {
		return nil, err
	}
	var totals []PrototypeTotal
	for _, sheet := range sheets {
		totals = append(totals, sheet.Totals...)
	}
	if len(totals) < limit || sheets[0].ID != first {
		return nil, fmt.Errorf("the census %q lacks some of its sheets", census.Sheets)
	}
	return totals[:limit], nil
}
