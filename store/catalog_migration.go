package store

import (
	"context"
	"errors"
	"maps"
	"slices"

	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"satchel/internal/fault"
	"satchel/prototypes"
)

// rememberEarlierCatalogs works out the memory that format 1 did not keep. It stores it as revision 0,
// which has no content, so that the revisions themselves stay as they are.
func (s *Store) rememberEarlierCatalogs(ctx context.Context) error {
	memory, err := s.memoryOfPublished(ctx)
	if err != nil {
		return err
	}
	// Format 1 recorded no catalog from files, so only the inventories can tell which containers there have been.
	containers, err := s.usedContainers(ctx)
	if err != nil {
		return err
	}
	memory.Containers = slices.Compact(slices.Sorted(slices.Values(append(containers, memory.Containers...))))
	if len(memory.Containers) == 0 {
		return nil
	}
	if err := s.insertRevision(ctx, storedRevision{}, memory); !errors.Is(err, ErrRevisionTaken) {
		return err
	}
	return nil
}

// memoryOfPublished goes through the published revisions, oldest first. It leaves them out if the server
// ignored them for its files, since they might then contradict the files that are in force.
func (s *Store) memoryOfPublished(ctx context.Context) (memory prototypes.Memory, err error) {
	if kind, err := s.RevisionsInUse(ctx); err != nil || kind == FilesRevision {
		return memory, err
	}
	newest, err := s.NewestRevision(ctx, AnyRevision, 0)
	if err != nil {
		return memory, err
	}
	for number := 1; number <= newest.Number; number++ {
		catalog, err := s.CatalogAt(ctx, number)
		if err == nil {
			// In format 1 a shop counted wherever the revision in force said, so only the ids carry over.
			catalog, err = catalog.Remembering(prototypes.Memory{IDs: memory.IDs, EarlierIDs: memory.EarlierIDs})
		}
		switch {
		case err == nil:
			memory = memory.After(catalog)
		case fault.CodeOf(err) == fault.Unavailable || ctx.Err() != nil:
			return memory, err
		default:
			s.log.Warn("a damaged revision is left out of the catalog's memory", "revision", number, "error", err)
		}
	}
	return memory, nil
}

// usedContainers lists the container of every inventory. It reads only the index.
func (s *Store) usedContainers(ctx context.Context) ([]string, error) {
	cursor, err := s.inventories.Find(ctx, doc(), options.Find().SetProjection(including("_id")).SetHint("_id_"))
	if err != nil {
		return nil, err
	}
	defer cursor.Close(ctx) //nolint:errcheck // the server times out a cursor that is left open
	used := map[string]bool{}
	for cursor.Next(ctx) {
		used[refOf(text(field(cursor.Current, "_id"))).Container] = true
	}
	return slices.Collect(maps.Keys(used)), cursor.Err()
}
