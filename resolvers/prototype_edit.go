package resolvers

import (
	"cmp"
	"context"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"satchel/graph"
	"satchel/internal/fault"
	"satchel/inventory"
	"satchel/prototypes"
	"satchel/resolvers/model"
)

// putPrototype publishes the prototype that change makes of the one with an id, which is nil if there is none.
func (r *resolver) putPrototype(ctx context.Context, id string, note *string, change func(*prototype) (prototype, error)) (*model.Written, error) {
	var changed prototype
	published, err := r.publish(ctx, note, nil, nil, func(current *prototypes.Catalog) (_ *prototypes.Draft, err error) {
		if changed, err = change(current.Find(id)); err != nil {
			return nil, err
		}
		if taken := current.Find(changed.ID); taken != current.Find(id) && taken != nil {
			return nil, errIDTaken(changed.ID, taken)
		}
		return current.With(changed), nil
	})
	if err != nil {
		return nil, err
	}
	return writePrototype(ctx, published.After.Find(changed.ID))
}

func errIDTaken(id string, owner *prototype) error {
	return fault.Invalid("the prototype %q has, or once had, the id %q", owner.ID, id)
}

func (r mutationResolver) CreatePrototype(ctx context.Context, id string, input graph.PrototypeInput, note *string) (*model.Written, error) {
	return r.putPrototype(ctx, id, cmp.Or(note, new("Create "+id)), func(existing *prototype) (prototype, error) {
		if existing != nil {
			return prototype{}, errIDTaken(id, existing)
		}
		return patched(prototype{ID: id, MaxStack: 1, Tradable: true}, input)
	})
}

func (r mutationResolver) UpdatePrototype(
	ctx context.Context, id string, newID *string, input graph.PrototypeInput, baseRevision *int, note *string,
) (*model.Written, error) {
	var seen *prototype
	if baseRevision != nil {
		base, err := r.catalogAt(ctx, *baseRevision)
		if err != nil {
			return nil, err
		}
		if seen = base.Find(id); seen == nil {
			return nil, fault.New(fault.PrototypeNotFound, "revision %d has no prototype %.140q", *baseRevision, id)
		}
	}
	return r.putPrototype(ctx, id, cmp.Or(note, new("Edit "+id)), func(existing *prototype) (prototype, error) {
		if existing == nil {
			return prototype{}, inventory.ErrNoPrototype(id)
		}
		base := *cmp.Or(seen, existing)
		mine, err := patched(base, input)
		if err != nil {
			return prototype{}, err
		}
		mine.ID = *cmp.Or(newID, &base.ID)
		return prototypes.Merge(base, mine, *existing)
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
