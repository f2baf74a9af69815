package resolvers

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"satchel/graph"
	"satchel/internal/fault"
	"satchel/internal/livecatalog"
	"satchel/prototypes"
	"satchel/resolvers/model"
	"satchel/store"
)

func (queryResolver) Catalog(ctx context.Context) (*prototypes.Catalog, error) {
	return catalogOf(ctx), nil
}

func (catalogResolver) PlayerMay(_ context.Context, catalog *prototypes.Catalog) ([]string, error) {
	return catalog.Settings().PlayerMay, nil
}

func (catalogResolver) Categories(ctx context.Context, catalog *prototypes.Catalog) ([]string, error) {
	categories := map[string]bool{}
	for _, p := range catalog.All() {
		if p.Category != "" && maySee(ctx, p) {
			categories[p.Category] = true
		}
	}
	return slices.Sorted(maps.Keys(categories)), nil
}

func (r queryResolver) CatalogStatus(context.Context) (*graph.CatalogStatus, error) {
	status := r.catalogs.Status()
	answer := &graph.CatalogStatus{Source: graph.CatalogSourceFiles, LoadedAt: status.LoadedAt, Warnings: status.Catalog.Warnings()}
	if _, err := r.revisions(); err == nil {
		answer.Source, answer.Revision = graph.CatalogSourceDatabase, &status.Revision
	}
	if status.Problem != nil {
		answer.Problem = new(status.Problem.Error())
	}
	return answer, nil
}

// revisions returns the catalog that the database owns, or a refusal if files own it.
func (r *resolver) revisions() (*livecatalog.Database, error) {
	if revisions, owns := r.catalogs.(*livecatalog.Database); owns {
		return revisions, nil
	}
	return nil, fault.Invalid("the files given with --catalog own this server's catalog; edit those")
}

func (r queryResolver) CatalogRevisions(ctx context.Context, first, before *int) ([]store.CatalogRevision, error) {
	size, err := pageSize("first", first)
	if size == 0 || before != nil && *before < 1 {
		return nil, err
	}
	return r.store.CatalogRevisions(ctx, orZero(before), size)
}

func (r queryResolver) CatalogDifference(ctx context.Context, from int, to *int) (*graph.CatalogDifference, error) {
	revisions, err := r.revisions()
	if err != nil {
		return nil, err
	}
	at := func(number int) (*prototypes.Catalog, error) {
		if number == 0 {
			return prototypes.New(prototypes.Settings{}, nil)
		}
		return revisions.Revision(ctx, number)
	}
	before, err := at(from)
	after, afterErr := at(*cmp.Or(to, new(revisions.Status().Revision)))
	if err := cmp.Or(err, afterErr); err != nil {
		return nil, err
	}
	return differenceOf(before, after), nil
}

func differenceOf(before, after *prototypes.Catalog) *graph.CatalogDifference {
	difference := prototypes.Diff(before, after)
	var changed []model.CatalogValueChange
	add := func(prototypeID *string, fields ...prototypes.FieldChange) {
		for _, field := range fields {
			changed = append(changed, model.CatalogValueChange{PrototypeID: prototypeID, Field: field.Field, Before: field.Before, After: field.After})
		}
	}
	add(nil, difference.Settings...)
	for _, rename := range difference.Renamed {
		add(&rename.To, prototypes.FieldChange{Field: "id", Before: rename.From, After: rename.To})
	}
	for _, change := range difference.Changed {
		add(&change.ID, change.Fields...)
	}
	return &graph.CatalogDifference{
		Summary: difference.Summary(), Added: firstPage(difference.Added), Removed: firstPage(difference.Removed), Changed: firstPage(changed),
	}
}

func firstPage[T any](all []T) []T { return all[:min(len(all), MaxPageSize)] }
