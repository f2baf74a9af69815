package resolvers

import (
	"cmp"
	"context"
	"sync/atomic"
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
	now, err := r.loadPlanned(ctx, ref, &inventoryPlan{Plan: versionPlan})
	if err != nil {
		return nil, err
	}
	if exists, err := r.playerExists(ctx, now); !exists {
		return nil, cmp.Or(err, inventory.ErrNoPlayer(playerID))
	}
	lasting, stop := context.WithDeadlineCause(ctx, auth.CallerOf(ctx).Expires, errTokenExpired)
	signals, err := r.store.Watch(lasting, ref)
	if err != nil {
		stop()
		return nil, err
	}
	// Unbuffered: changes are read from the history only as fast as the client takes them.
	changes := make(chan *model.Change)
	go func() {
		defer close(changes)
		defer stop()
		if err := r.follow(lasting, ref, *cmp.Or(afterVersion, new(now.Version())), signals, changes); ctx.Err() == nil {
			endOf(ctx).Store(&err)
		}
	}()
	return changes, nil
}

// follow sends each change after a version, and returns why it stopped.
func (r *resolver) follow(ctx context.Context, ref inventory.Ref, version int64, signals <-chan struct{}, to chan<- *model.Change) error {
	for {
		changes, newest, err := r.store.ChangesAfter(ctx, ref, version, store.Newest, changesPerRead)
		var again <-chan time.Time
		switch {
		case fault.CodeOf(err) == fault.Unavailable:
			again = time.After(rereadPause)
		case err != nil:
			return err
		}
		for _, change := range showChanges(ctx, changes) {
			select {
			case to <- &change:
				version = change.Version()
			case <-ctx.Done():
				return context.Cause(ctx)
			}
		}
		if err == nil && version < newest {
			continue
		}
		select {
		case <-signals:
		case <-again:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

type endKey struct{}

// endOf holds why a subscription ended, until that has been sent.
func endOf(ctx context.Context) *atomic.Pointer[error] {
	return ctx.Value(endKey{}).(*atomic.Pointer[error]) //nolint:forcetypeassert // every subscription is given one
}

// reportingEnd sends a subscription's last error as a response, over any transport.
// gqlgen's resolvers can only close their channel.
func (r *resolver) reportingEnd(next graphql.OperationHandler) graphql.OperationHandler {
	return func(ctx context.Context) graphql.ResponseHandler {
		if graphql.GetOperationContext(ctx).Operation.Operation != ast.Subscription {
			return next(ctx)
		}
		end := new(atomic.Pointer[error])
		respond := next(context.WithValue(ctx, endKey{}, end))
		return func(ctx context.Context) *graphql.Response {
			if response := respond(ctx); response != nil {
				return response
			}
			if err := end.Swap(nil); err != nil {
				return &graphql.Response{Errors: gqlerror.List{r.present(ctx, fromResolver(*err))}}
			}
			return nil
		}
	}
}
