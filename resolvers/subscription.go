package resolvers

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"satchel/internal/auth"
	"satchel/internal/budget"
	"satchel/internal/fault"
	"satchel/inventory"
	"satchel/resolvers/model"
	"satchel/store"
)

const (
	changesPerRead = 100
	rereadPause    = time.Second
	// longestYield is how long a feed leaves a player's rate to their requests, so that those cannot starve it.
	longestYield = 2 * time.Second
)

var versionPlan = store.Compile(store.Selection{Version: true, Sized: true})

// Delivery hands an operation's responses to send, one at a time, and then calls done.
// A subscription's returns once it has caught up, and goes on from other goroutines.
type Delivery func(send func(*graphql.Response), done func())

// Only is the delivery of one response.
func Only(response *graphql.Response) Delivery {
	return func(send func(*graphql.Response), done func()) {
		defer done()
		send(response)
	}
}

// Subscribe sets up a subscription, which lasts until ctx ends or a response says why it cannot go on.
// The caller must end ctx once the delivery is done.
func (e *Executor) Subscribe(ctx context.Context, operation *graphql.OperationContext) Delivery {
	f := &feed{resolver: e.resolver, limit: changesPerRead}
	f.wakes.Store(1) // Nothing runs before the delivery does.
	respond, ctx := e.DispatchOperation(context.WithValue(ctx, feedKey{}, f), operation)
	if f.changes == nil {
		return Only(respond(ctx))
	}
	return func(send func(*graphql.Response), done func()) {
		lasting, end := auth.CallerOf(ctx).WhileValid(ctx)
		sendChange := func(account *budget.Account, change *model.Change) (more bool) {
			held := account.Held()
			defer account.Keep(held)
			f.changes <- change
			response := respond(budget.With(ctx, account))
			// Without a response, ctx has ended, and gqlgen may have left the change in the channel.
			if response == nil || account.Refusal() != nil {
				return false
			}
			// A WebSocket copies the event once more.
			account.Keep(held + cap(response.Data) + len(response.Data))
			send(response)
			return len(response.Errors) == 0
		}
		f.work = func() bool {
			more, err := f.catchUp(lasting, sendChange)
			if more {
				return true
			}
			end()
			defer done()
			if err != nil && ctx.Err() == nil {
				f.sayWhy(ctx, err, send)
			}
			return false
		}
		context.AfterFunc(lasting, f.wake)
		f.run()
	}
}

type feedKey struct{}

func (r subscriptionResolver) InventoryChanged(ctx context.Context, playerID, container string, afterVersion *int64) (<-chan *model.Change, error) {
	ref := inventory.Ref{Player: playerID, Container: container}
	if err := checkVersion(afterVersion); err != nil {
		return nil, err
	}
	without, err := unselectedParts(ctx)
	if err != nil {
		return nil, err
	}
	now, err := r.loadPlanned(ctx, ref, &inventoryPlan{Plan: versionPlan}, 0)
	if err != nil {
		return nil, err
	}
	if exists, err := r.playerExists(ctx, now); !exists {
		return nil, cmp.Or(err, inventory.ErrNoPlayer(playerID))
	}
	f := ctx.Value(feedKey{}).(*feed) //nolint:forcetypeassert // Subscribe gives each one
	if err := r.store.Watch(ctx, ref, f.wake); err != nil {
		return nil, err
	}
	f.ref, f.version, f.changes = ref, *cmp.Or(afterVersion, new(now.Version())), make(chan *model.Change, 1)
	f.without = without
	return f.changes, nil
}

// feed is a subscription's place in an inventory's history. It has a goroutine only while it has
// something to do, and reads more only once it has sent the last, so nothing piles up for a slow client.
type feed struct {
	*resolver
	ref     inventory.Ref
	version int64
	without store.Parts
	// limit is the most changes that the next read asks for. It outlasts a wait, since a refused read can cause one.
	limit    int
	lastRead time.Time
	// changes carries one change at a time to gqlgen.
	changes chan *model.Change

	work func() (more bool)
	// wakes counts the reasons to work that have not been served. Whoever raises it from 0 runs the feed.
	wakes atomic.Int64
	timer *time.Timer
}

func (f *feed) wake() {
	if f.wakes.Add(1) == 1 {
		go f.run()
	}
}

// run leaves wakes above 0 once the feed has ended, so that it never runs again.
func (f *feed) run() {
	for served := f.wakes.Load(); served > 0 && f.work(); {
		served = f.wakes.Add(-served)
	}
}

// sayWhy sends the error that ends a subscription. That may be a panic in send, which would then panic again.
func (f *feed) sayWhy(ctx context.Context, cause error, send func(*graphql.Response)) {
	err := fault.Safely(func() error {
		send(&graphql.Response{Errors: gqlerror.List{f.present(ctx, fromResolver(cause))}})
		return nil
	})
	if err != nil {
		f.log.ErrorContext(ctx, "a subscription could not say why it ended", "error", err)
	}
}

// sender makes and sends one event, unless the account refuses it. It reports whether the next may follow.
type sender func(*budget.Account, *model.Change) (more bool)

// catchUp sends each new change. It reports whether the subscription goes on, and if not, any cause that is yet to be sent.
func (f *feed) catchUp(ctx context.Context, send sender) (more bool, err error) {
	defer fault.Catch(&err)
	for ctx.Err() == nil {
		if pause := f.pauseFor(budget.Of(ctx)); pause > 0 {
			f.wakeAfter(pause)
			return true, nil
		}
		more, behind, err := f.sendNext(ctx, send)
		switch code := fault.CodeOf(err); {
		case !more && err == nil:
			return false, nil
		case ctx.Err() != nil:
		case f.limit > 1 && (code == fault.LimitExceeded || code == fault.RateLimited):
			f.limit = 1 // What is too much together may fit one at a time.
		case code == fault.Unavailable || code == fault.RateLimited:
			f.wakeAfter(rereadPause)
			return true, nil
		case !behind:
			return more, err
		}
	}
	return false, context.Cause(ctx)
}

// pauseFor returns how long the feed must wait for its player's rate. Their events then come late, and none is lost.
func (f *feed) pauseFor(account *budget.Account) time.Duration {
	return max(account.Debt(), min(account.UntilSpare(), longestYield-time.Since(f.lastRead)))
}

// sendNext sends the changes that one read finds, and reports whether there are others behind them.
func (f *feed) sendNext(ctx context.Context, send sender) (more, behind bool, err error) {
	account := budget.Of(ctx).Another()
	defer account.Close()
	f.lastRead = time.Now()
	query := store.HistoryQuery{After: f.version, Through: store.Newest, Without: f.without}
	changes, newest, err := f.store.CatchUp(budget.With(ctx, account), f.ref, query, f.limit)
	if err != nil {
		return false, false, err
	}
	// Events may add as much debt as their read has left. Stopping sooner would pay for a whole read for each event.
	mostDebt := 2 * account.Debt()
	for _, change := range showChanges(ctx, changes) {
		if ctx.Err() != nil {
			break
		}
		if !send(account, &change) {
			return false, false, account.Refusal()
		}
		f.version = change.Version()
		if account.Debt() > mostDebt {
			break
		}
	}
	f.limit = min(2*f.limit, changesPerRead)
	return true, f.version < newest, nil
}

// wakeAfter keeps one timer, however many changes wake the feed meanwhile.
func (f *feed) wakeAfter(pause time.Duration) {
	if f.timer == nil {
		f.timer = time.AfterFunc(pause, f.wake)
	} else {
		f.timer.Reset(pause)
	}
}
