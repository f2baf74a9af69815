package resolvers

import (
	"cmp"
	"context"
	"slices"

	"github.com/99designs/gqlgen/graphql"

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

func (catalogResolver) Categories(ctx context.Context, _ *prototypes.Catalog) ([]string, error) {
	return listingOf(ctx).categories, nil
}

func (r queryResolver) CatalogStatus(ctx context.Context) (*graph.CatalogStatus, error) {
	// The revision is that of the catalog which the rest of the query sees, so that it can be an edit's baseRevision.
	status := r.catalogs.Status()
	status.Catalog, status.Revision = catalogOf(ctx), editionOf(ctx).revision
	return r.statusOf(status), nil
}

func (r *resolver) statusOf(status livecatalog.Status) *graph.CatalogStatus {
	answer := &graph.CatalogStatus{
		Source: graph.CatalogSourceFiles, Revision: &status.Revision, LoadedAt: status.LoadedAt, Warnings: status.Catalog.Warnings(),
	}
	if _, err := r.revisions(); err == nil {
		answer.Source = graph.CatalogSourceDatabase
	}
	if status.Problem != nil {
		answer.Problem = new(status.Problem.Error())
	}
	return answer
}

func (r mutationResolver) ReloadCatalog(ctx context.Context) (*graph.CatalogStatus, error) {
	files, ownsCatalog := r.catalogs.(*livecatalog.Files)
	if !ownsCatalog {
		return nil, fault.Invalid("this server has no --catalog files to reload; it follows what is published")
	}
	err := files.Reload(ctx)
	// A deployment's script that does not ask for the problem must not take a refused catalog for a loaded one.
	if err != nil && (fault.CodeOf(err) == fault.Unavailable || !slices.Contains(graphql.CollectAllFields(ctx), "problem")) {
		return nil, err
	}
	return r.statusOf(files.Status()), nil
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
	return r.store.CatalogRevisions(ctx, store.AnyRevision, orZero(before), size)
}

func (r queryResolver) CatalogDifference(ctx context.Context, from int, to *int) (*graph.CatalogDifference, error) {
	before, err := r.catalogAt(ctx, from)
	if err != nil {
		return nil, err
	}
	after, err := r.catalogAt(ctx, *cmp.Or(to, &editionOf(ctx).revision))
	if err != nil {
		return nil, err
	}
	// Going back past a rename, the older catalog would be given the newer id, and so removes nothing.
	after, err = after.Remembering(prototypes.Memory{IDs: prototypes.Memory{}.After(before).IDs})
	if err != nil {
		return nil, err
	}
	return differenceOf(before, after), nil
}

// catalogAt returns the catalog of a revision, which needs no read if it is the one in force.
func (r *resolver) catalogAt(ctx context.Context, revision int) (*prototypes.Catalog, error) {
	if edition := editionOf(ctx); revision == edition.revision && revision > 0 {
		return edition.catalog, nil
	}
	return r.store.CatalogAt(ctx, revision)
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
		Removals: firstPage(difference.Removals),
	}
}

func firstPage[T any](all []T) []T { return all[:min(len(all), MaxPageSize)] }
