package resolvers

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"io/fs"
	"testing/fstest"

	"satchel/graph"
	"satchel/internal/auth"
	"satchel/internal/fault"
	"satchel/internal/livecatalog"
	"satchel/prototypes"
)

func (r *resolver) publish(ctx context.Context, note *string, ifRevision *int, dryRun *bool, edit livecatalog.Edit) (livecatalog.Published, error) {
	revisions, err := r.revisions()
	if err != nil {
		return livecatalog.Published{}, err
	}
	return revisions.Publish(ctx, livecatalog.Publication{
		Actor: auth.CallerOf(ctx).ID, Note: orZero(note), IfRevision: ifRevision, DryRun: orZero(dryRun), Edit: edit,
	})
}

func publicationOf(published livecatalog.Published, err error) (*graph.Publication, error) {
	if err != nil {
		return nil, err
	}
	return &graph.Publication{
		Revision: published.Revision, Version: published.After.Version(), Difference: differenceOf(published.Before, published.After),
		Files: convert(published.Draft.Readings, readingOf), Notes: published.Draft.Notes, Warnings: published.After.Warnings(),
	}, nil
}

func readingOf(reading prototypes.Reading) graph.FileReading {
	columns := convert(reading.Columns, func(column prototypes.ColumnReading) string { return column.Heading + " -> " + column.Became })
	return graph.FileReading{File: reading.File, PrototypeCount: reading.Prototypes, Notes: reading.Notes, Columns: columns}
}

func (r mutationResolver) PublishCatalog(ctx context.Context, files []graph.CatalogFileInput, note *string, ifRevision *int, dryRun *bool) (*graph.Publication, error) {
	folder := fstest.MapFS{}
	for _, file := range files {
		data, err := base64.StdEncoding.DecodeString(file.Base64)
		if err != nil || !fs.ValidPath(file.Name) || file.Name == "." || folder[file.Name] != nil {
			return nil, fault.Invalid("the file %.140q needs a plain name of its own, and its bytes in base64", file.Name)
		}
		folder[file.Name] = &fstest.MapFile{Data: data}
	}
	revisions, err := r.revisions()
	if err != nil {
		return nil, err
	}
	uploaded, err := prototypes.ReadFS(folder)
	if err != nil {
		return nil, err
	}
	if uploaded, err = revisions.Reread(ctx, uploaded); err != nil {
		return nil, err
	}
	return publicationOf(r.publish(ctx, note, ifRevision, dryRun, livecatalog.Uploading(uploaded)))
}

func (r mutationResolver) RollbackCatalog(ctx context.Context, revision int, note *string, ifRevision *int, dryRun *bool) (*graph.Publication, error) {
	if revision < 1 {
		return nil, fault.Invalid("the catalog has no revision %d", revision)
	}
	earlier, err := r.catalogAt(ctx, revision)
	if err != nil {
		return nil, err
	}
	note = cmp.Or(note, new(fmt.Sprintf("Back to revision %d", revision)))
	return publicationOf(r.publish(ctx, note, ifRevision, dryRun, livecatalog.Replacing(earlier)))
}
