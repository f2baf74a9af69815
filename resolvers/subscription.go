package resolvers

import (
	"cmp"
	"context"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"satchel/internal/auth"
	"satchel/internal/fault"
	"satchel/inventory"
	"satchel/resolvers/model"
	"satchel/store"
)

const (
	changesPerRead = 100
	rereadPause    = time.Second
)

var (
	errTokenExpired = fault.New(fault.Unauthenticated, "the token has expired; subscribe again with a new one, and afterVersion")
	versionPlan     = store.Compile(store.Selection{Version: true})
)

func (r subscriptionResolver) InventoryChanged(ctx context.Context, playerID, container string, afterVersion *int64) (<-chan *model.Change, error) {
	ref := inventory.Ref{Player: playerID, Container: container}
	if err := checkVersion(afterVersion); err != nil {
		return nil, err
	}
	now, err := r.loadPlanned(ctx, ref, &inventoryPlan{Plan: versionPlan}, 0)
	if err != nil {
		return nil, err
	}
	if exists, err := r.playerExists(ctx, now); !exists {
		return nil, cmp.Or(err, inventory.ErrNoPlayer(playerID))
	}
	signals, err := r.store.Watch(ctx, ref)
	if err != nil {
		return nil, err
	}
	f := feedOf(ctx)
	*f = feed{store: r.store, ref: ref, version: *cmp.Or(afterVersion, new(now.Version())), behind: true,
		signals: signals, changes: make(chan *model.Change, 1)}
	return f.changes, nil
}

// feed is a subscription's place in an inventory's history. It has no goroutine: the transport's
// own reads the next changes once it has sent the last, so nothing piles up for a slow client.
type feed struct {
	store   *store.Store
	ref     inventory.Ref
	version int64
	// behind means that the history may have more than unsent does.
	behind  bool
	unsent  []model.Change
	signals <-chan struct{}
	changes chan *model.Change
}

// advance waits for the next change and hands it to gqlgen, or returns why there will be none.
func (f *feed) advance(ctx context.Context) error {
	for len(f.unsent) == 0 && ctx.Err() == nil {
		if err := f.read(ctx); err != nil && ctx.Err() == nil {
			return err
		}
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	change := f.unsent[0]
	f.unsent[0], f.unsent, f.version = model.Change{}, f.unsent[1:], change.Version()
	f.changes <- &change
	return nil
}

func (f *feed) read(ctx context.Context) error {
	if !f.behind {
		select {
		case <-f.signals:
		case <-ctx.Done():
			return nil
		}
	}
	changes, newest, err := f.store.ChangesAfter(ctx, f.ref, f.version, store.Newest, changesPerRead)
	if fault.CodeOf(err) == fault.Unavailable {
		f.behind = true
		select {
		case <-time.After(rereadPause):
		case <-ctx.Done():
		}
		return nil
	}
	f.unsent, f.behind = showChanges(ctx, changes), f.version+int64(len(changes)) < newest
	return err
}

type feedKey struct{}

func feedOf(ctx context.Context) *feed {
	return ctx.Value(feedKey{}).(*feed) //nolint:forcetypeassert // every subscription is given one
}

// feeding drives a subscription's feed until its token expires, and sends why it ended as a last
// response. gqlgen's resolvers can only close their channel.
func (r *resolver) feeding(next graphql.OperationHandler) graphql.OperationHandler {
	return func(ctx context.Context) graphql.ResponseHandler {
		if graphql.GetOperationContext(ctx).Operation.Operation != ast.Subscription {
			return next(ctx)
		}
		f := new(feed)
		respond := next(context.WithValue(ctx, feedKey{}, f))
		if f.changes == nil {
			return respond // It was refused.
		}
		lasting, end := context.WithDeadlineCause(ctx, auth.CallerOf(ctx).Expires, errTokenExpired)
		ended := false
		return func(ctx context.Context) *graphql.Response {
			if ended {
				return nil
			}
			err := f.advance(lasting)
			if err == nil {
				return respond(ctx)
			}
			ended = true
			if end(); ctx.Err() != nil {
				return nil
			}
			return &graphql.Response{Errors: gqlerror.List{r.present(ctx, fromResolver(err))}}
		}
	}
}
