package resolvers

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"io/fs"
	"slices"
	"testing/fstest"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"satchel/graph"
	"satchel/internal/auth"
	"satchel/internal/fault"
	"satchel/internal/livecatalog"
	"satchel/inventory"
	"satchel/prototypes"
	"satchel/resolvers/model"
)

type catalogEdit = func(*prototypes.Catalog) (*prototypes.Catalog, error)

func (r *resolver) publish(ctx context.Context, note *string, ifRevision *int, dryRun *bool, edit catalogEdit) (livecatalog.Published, error) {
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
	}, nil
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
	uploaded, err := prototypes.LoadFS(folder)
	if err != nil {
		return nil, err
	}
	return publicationOf(r.publish(ctx, note, ifRevision, dryRun, uploaded.Over))
}

func (r mutationResolver) RollbackCatalog(ctx context.Context, revision int, note *string, ifRevision *int, dryRun *bool) (*graph.Publication, error) {
	revisions, err := r.revisions()
	if err != nil {
		return nil, err
	}
	earlier, err := revisions.Revision(ctx, revision)
	if err != nil {
		return nil, err
	}
	note = cmp.Or(note, new(fmt.Sprintf("Back to revision %d", revision)))
	return publicationOf(r.publish(ctx, note, ifRevision, dryRun, livecatalog.Replacing(earlier)))
}

// putPrototype publishes the prototype that change makes of the one with an id, which is nil if there is none.
func (r *resolver) putPrototype(ctx context.Context, id string, note *string, change func(*prototype) (prototype, error)) (*model.Written, error) {
	var changed prototype
	published, err := r.publish(ctx, note, nil, nil, func(current *prototypes.Catalog) (_ *prototypes.Catalog, err error) {
		if changed, err = change(current.Find(id)); err != nil {
			return nil, err
		}
		if taken := current.Find(changed.ID); taken != current.Find(id) && taken != nil {
			return nil, errIDTaken(changed.ID)
		}
		return current.With(changed)
	})
	if err != nil {
		return nil, err
	}
	return writePrototype(ctx, published.After.Find(changed.ID))
}

func errIDTaken(id string) error {
	return fault.Invalid("a prototype has, or once had, the id %.140q", id)
}

func (r mutationResolver) CreatePrototype(ctx context.Context, id string, input graph.PrototypeInput, note *string) (*model.Written, error) {
	return r.putPrototype(ctx, id, cmp.Or(note, new("Create "+id)), func(existing *prototype) (prototype, error) {
		if existing != nil {
			return prototype{}, errIDTaken(id)
		}
		return patched(prototype{ID: id, MaxStack: 1, Tradable: true}, input)
	})
}

func (r mutationResolver) UpdatePrototype(ctx context.Context, id string, newID *string, input graph.PrototypeInput, note *string) (*model.Written, error) {
	return r.putPrototype(ctx, id, cmp.Or(note, new("Edit "+id)), func(existing *prototype) (prototype, error) {
		if existing == nil {
			return prototype{}, inventory.ErrNoPrototype(id)
		}
		p := *existing
		if newID != nil && *newID != p.ID {
			p.ID, p.FormerIDs = *newID, slices.DeleteFunc(existing.StoredIDs(), func(former string) bool { return former == *newID })
		}
		return patched(p, input)
	})
}

func (r mutationResolver) RetirePrototype(ctx context.Context, id string, retired bool, note *string) (*model.Written, error) {
	verb := map[bool]string{true: "Retire ", false: "Bring back "}[retired]
	return r.putPrototype(ctx, id, cmp.Or(note, new(verb+id)), func(existing *prototype) (prototype, error) {
		if existing == nil {
			return prototype{}, inventory.ErrNoPrototype(id)
		}
		p := *existing
		p.Retired = retired
		return p, nil
	})
}

func patched(p prototype, input graph.PrototypeInput) (prototype, error) {
	p.Name, p.Category = orZero(given(input.Name, &p.Name)), orZero(given(input.Category, &p.Category))
	p.Tags, p.Price, p.Attributes = given(input.Tags, p.Tags), given(input.Price, p.Price), given(input.Attributes, p.Attributes)
	p.Tradable, p.Hidden = *cmp.Or(given(input.Tradable, &p.Tradable), new(true)), orZero(given(input.Hidden, &p.Hidden))
	if p.MaxStack = *cmp.Or(given(input.MaxStack, &p.MaxStack), new(int64(1))); p.MaxStack < 1 {
		return p, fault.Invalid("maxStack must be at least 1")
	}
	seconds := orZero(given(input.ExpiresIn, new(int64(p.Lifetime/time.Second))))
	if longest := int64(prototypes.MaxLifetime / time.Second); seconds < 0 || seconds > longest {
		return p, fault.Invalid("expiresIn must be from 0 (for ever) to %d seconds", longest)
	}
	p.Lifetime = time.Duration(seconds) * time.Second
	if names, isSet := input.Names.ValueOK(); isSet {
		p.Names = map[string]string{}
		for locale, name := range names {
			var isText bool
			if p.Names[locale], isText = name.(string); !isText {
				return p, fault.Invalid("the name for %.40q must be text", locale)
			}
		}
	}
	return p, nil
}

func given[T any](field graphql.Omittable[T], otherwise T) T {
	if value, isSet := field.ValueOK(); isSet {
		return value
	}
	return otherwise
}
