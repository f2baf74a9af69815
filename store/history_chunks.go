package store

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"satchel/internal/budget"
	"satchel/internal/fault"
)

const (
	// chunksPerRead is how many documents of history one command fetches. One that is larger than largeChunkBytes is
	// fetched alone when its turn comes, so a scan holds little however large the changes are.
	chunksPerRead   = 16
	largeChunkBytes = 128 << 10
	// maxChunksPerSearch bounds what one command passes over for a player.
	maxChunksPerSearch = 1024

	// What it costs MongoDB to search or trim a document of history: some for each, and more by its size.
	chunkCost         = 40
	chunkBytesPerCost = 16

	// outSize is the computed size of a whole document.
	outSize = "size"
)

var (
	wholeSize = doc("$bsonSize", "$$ROOT")

	chunkProjections = perParts(func(without Parts) bson.Raw {
		entries := entriesWithout(without, "$"+chunkEntries, "$$after", "$$through")
		fits := op("$or", "$$alone", op("$lte", wholeSize, largeChunkBytes))
		return mustMarshal(doc(outSize, wholeSize, chunkEntries, op("$cond", fits, entries, "$$REMOVE")))
	})
)

func costOfChunk(chunk bson.Raw) int {
	return chunkCost + int(integer(field(chunk, outSize)))/chunkBytesPerCost
}

// chunkRange is the documents of history whose ids are from one on, and before another.
type chunkRange struct{ from, before string }

func (r chunkRange) match() bson.D { return doc("_id", doc("$gte", r.from, "$lt", r.before)) }

// split returns the part of the range up to and including a document, in the order of reading, and the rest.
func (r chunkRange) split(chunk bson.Raw, oldestFirst bool) (passed, rest chunkRange) {
	id := keyIn(chunk)
	if !oldestFirst {
		return chunkRange{id, r.before}, chunkRange{r.from, id}
	}
	next := id + "0" // All ids are of one length, so this precedes any later one.
	return chunkRange{r.from, next}, chunkRange{next, r.before}
}

// archivedRuns yields the wanted entries of each document of history, and gives their memory back afterwards.
func (h *History) archivedRuns(ctx context.Context) iter.Seq2[[][]byte, error] {
	return func(yield func([][]byte, error) bool) {
		if min(h.query.Through, h.archived) <= h.query.After {
			return
		}
		rest, err := h.wantedRange(ctx)
		for count, more := chunksPerRead, true; more && err == nil; count = min(4*count, maxChunksPerSearch) {
			var searched chunkRange
			if searched, rest, err = h.payForSearch(ctx, rest, count); err == nil {
				more, err = h.readRange(ctx, searched, yield)
			}
			more = more && rest != chunkRange{}
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

func (h *History) wantedRange(ctx context.Context) (chunkRange, error) {
	wanted := chunkRange{chunkID(h.ref, 0), chunkID(h.ref, min(h.query.Through, h.archived)+1)}
	if h.query.After == 0 {
		return wanted, nil
	}
	// The oldest version wanted is in the last chunk that starts at or before it.
	first, err := h.store.findAll(ctx, h.store.history, chunkRange{wanted.from, chunkID(h.ref, h.query.After+2)}.match(),
		options.Find().SetSort(doc("_id", -1)).SetLimit(1).SetProjection(including("_id")))
	if len(first) > 0 {
		wanted.from = keyIn(first[0])
	}
	return wanted, err
}

// searchIsPaid reports whether MongoDB is to pass over documents for someone whose work is counted.
func (h *History) searchIsPaid(ctx context.Context) bool {
	return h.conditions != nil && budget.Of(ctx).IsPlayers()
}

// payForSearch charges in advance for searching the next count documents of a range, which it returns with the rest.
// A filter would otherwise have MongoDB pass over any amount of history in one command that returns nothing.
func (h *History) payForSearch(ctx context.Context, all chunkRange, count int) (paid, rest chunkRange, err error) {
	if !h.searchIsPaid(ctx) {
		return all, rest, nil
	}
	sizes, err := h.store.findAll(ctx, h.store.history, all.match(), h.inOrder(count).SetProjection(doc(outSize, wholeSize)))
	if err != nil {
		return paid, rest, err
	}
	defer giveBack(ctx, sizes...)
	paid = all
	if len(sizes) == count {
		paid, rest = all.split(sizes[count-1], h.query.OldestFirst)
	}
	cost := 0
	for _, size := range sizes {
		cost += costOfChunk(size)
	}
	return paid, rest, budget.Of(ctx).Spend(cost)
}

func (h *History) inOrder(limit int) *options.FindOptionsBuilder {
	direction := -1
	if h.query.OldestFirst {
		direction = 1
	}
	return options.Find().SetSort(doc("_id", direction)).SetLimit(int64(limit)).SetBatchSize(int32(limit + 1))
}

// readRange yields the runs in a range. It reports whether more are wanted.
func (h *History) readRange(ctx context.Context, rest chunkRange, yield func([][]byte, error) bool) (bool, error) {
	for {
		chunks, err := h.findChunks(ctx, doc("$and", append(slices.Clip(h.conditions), rest.match())), false)
		if err != nil {
			return false, err
		}
		more := true
		for i := 0; i < len(chunks) && more && err == nil; i++ {
			more, err = h.readChunk(ctx, chunks[i], yield)
		}
		giveBack(ctx, chunks...)
		if !more || err != nil || len(chunks) < chunksPerRead {
			return more, err
		}
		_, rest = rest.split(chunks[len(chunks)-1], h.query.OldestFirst)
	}
}

func (h *History) findChunks(ctx context.Context, match bson.D, alone bool) ([]bson.Raw, error) {
	chunks, err := h.store.findAll(ctx, h.store.history, match, h.inOrder(chunksPerRead).
		SetProjection(chunkProjections(h.unfetched)).
		SetLet(doc("after", h.query.After, "through", h.query.Through, "alone", alone)))
	if fault.CodeOf(err) == fault.Internal {
		// MongoDB's own complaint about a wrong type names no document.
		return nil, fmt.Errorf("read the history of %q: %w", h.ref.Key(), err)
	}
	return chunks, err
}

func (h *History) readChunk(ctx context.Context, chunk bson.Raw, yield func([][]byte, error) bool) (bool, error) {
	if err := budget.Of(ctx).Spend(costOfChunk(chunk)); err != nil {
		return false, err
	}
	if integer(field(chunk, outSize)) > largeChunkBytes {
		found, err := h.findChunks(ctx, doc("_id", keyIn(chunk)), true)
		if len(found) == 0 {
			return err == nil, err // It has just been deleted, and the reader finds a gap.
		}
		chunk = found[0]
		defer giveBack(ctx, chunk)
	}
	if err := checkDocument(h.store.history, nil, chunk); err != nil {
		return false, err
	}
	return yield(entriesIn(chunk, chunkEntries), nil), nil
}

// giveBack returns what a request was charged for documents that it has finished with.
func giveBack(ctx context.Context, docs ...bson.Raw) {
	bytes := 0
	for _, stored := range docs {
		bytes += len(stored)
	}
	budget.Of(ctx).Give(bytes)
}
