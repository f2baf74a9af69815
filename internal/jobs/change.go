package jobs

import (
	"context"
	"slices"
	"sync"
	"time"

	"satchel/internal/fault"
	"satchel/inventory"
	"satchel/prototypes"
	"satchel/store"
)

// maxStall is a day short of the life of the idempotency keys that make a page safe to do again.
const maxStall = 29 * 24 * time.Hour

var errStalled = fault.Invalid("the job stood still for over 29 days, so it can no longer tell whom it reached last; nobody was served twice")

// changer is the task of an apply or replace job.
type changer struct {
	claimed
	operations []inventory.Operation
	// resumed is set while an earlier runner may have done some of the page.
	resumed bool
	// widened is the catalog base with containers that it no longer declares.
	base, widened *prototypes.Catalog
}

func newChanger(c claimed) (task, error) {
	if c.job.Idle > maxStall {
		return nil, errStalled
	}
	operations, err := ParseOperations([]byte(c.job.Operations))
	return &changer{claimed: c, operations: operations, resumed: c.job.Claim > 1}, err
}

func (*changer) pageSize() int { return 200 }

func (*changer) finish(context.Context) error { return nil }

func (c *changer) page(ctx context.Context, players []string) error {
	if current := c.Catalogs.Current(); current != c.base {
		c.base, c.widened = current, current
	}
	if err := rehearse(c.job, c.operations, c.base); err != nil {
		return err
	}
	refs, err := c.targets(ctx, players)
	if err != nil {
		return err
	}
	// If the claim still holds after this moment, what a successor is refused stops these requests.
	arrived := time.Now()
	if err := c.Store.LeaseJob(ctx, c.job, c.Lease); err != nil {
		return err
	}
	// All at once, so that the store batches them.
	answers := make([]error, len(refs))
	var sent sync.WaitGroup
	for i, ref := range refs {
		request := requestFor(c.job, ref, c.operations, c.widened)
		request.Arrived = arrived
		sent.Go(func() { _, answers[i] = c.Store.Apply(ctx, request) })
	}
	sent.Wait()

	var results []store.JobResult
	changed, failed := map[string]bool{}, map[string]bool{}
	for i, ref := range refs {
		switch code := fault.CodeOf(answers[i]); {
		case code == "":
			changed[ref.Player] = true
		case code == fault.Unavailable:
			return answers[i]
		case code == fault.ItemNotFound && c.job.Kind == store.ReplaceJob, code == fault.PlayerNotFound && !c.job.Listed && c.erased(ctx, ref):
		default:
			if code == fault.Internal {
				c.Log.Error("a job could not serve a player", "job", c.job.ID, "error", answers[i])
			}
			failed[ref.Player] = true
			results = append(results, store.JobResult{
				PlayerID: ref.Player, Container: ref.Container, Code: new(string(code)), Message: new(shown(answers[i])),
			})
		}
	}
	c.resumed = false
	return c.report(ctx, players, results, len(changed), len(failed))
}

// erased tells an inventory's own missing player from another that the operations name.
func (c *changer) erased(ctx context.Context, ref inventory.Ref) bool {
	player, err := c.Store.Player(ctx, ref.Player, store.PlayerFields{})
	return player == nil && err == nil
}

// targets lists the inventories of a page that are to be changed.
func (c *changer) targets(ctx context.Context, players []string) (refs []inventory.Ref, err error) {
	if c.job.Kind == store.ApplyJob {
		for _, player := range players {
			refs = append(refs, inventory.Ref{Player: player, Container: c.job.Container})
		}
		return refs, nil
	}
	held := c.base.Resolve(c.job.PrototypeID).StoredIDs()
	if c.resumed {
		// Those already changed hold none, and only their replayed receipts can count them.
		held = nil
	}
	err = c.Store.ScanStock(ctx, c.job, players, held, func(stock store.Stock) { refs = append(refs, stock.Ref) })
	for i := 0; err == nil && i < len(refs); i++ {
		err = c.declare(refs[i].Container)
	}
	return refs, err
}

// declare lets the rules reach a container that has left the catalog. Replacing takes no room in it.
func (c *changer) declare(container string) error {
	if _, declared := c.widened.Container(container); declared {
		return nil
	}
	settings := c.widened.Settings()
	settings.Containers = append(slices.Clone(settings.Containers), prototypes.Container{ID: container, Capacity: 1})
	var all []prototypes.Prototype
	for _, prototype := range c.widened.All() {
		all = append(all, *prototype)
	}
	widened, err := prototypes.New(settings, all)
	if err == nil {
		c.widened = widened
	}
	return err
}
