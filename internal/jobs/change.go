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

// changer is the task of an apply job, and most of that of a replace job.
type changer struct {
	claimed
	operations []inventory.Operation
}

func (changer) pageSize() int { return 200 }

func (changer) finish(context.Context) (bool, error) { return false, nil }

func (c changer) page(ctx context.Context, players []string) error {
	catalog := c.Catalogs.Current()
	known, err := c.begin(ctx, players, catalog)
	if err != nil {
		return err
	}
	var refs []inventory.Ref
	for _, player := range players {
		if !slices.Contains(known.Changed, player) {
			refs = append(refs, inventory.Ref{Player: player, Container: c.job.Container})
		}
	}
	answers, err := c.send(ctx, known, refs, catalog, c.applyOnce)
	if err != nil {
		return err
	}
	return c.end(ctx, players, known, answers)
}

// begin returns what the job knows of a page already, from an attempt that was cut short or an earlier round.
func (c changer) begin(ctx context.Context, players []string, catalog *prototypes.Catalog) (store.JobReport, error) {
	if err := rehearse(c.job, c.operations, catalog); err != nil {
		return store.JobReport{}, err
	}
	return c.Store.JobReport(ctx, c.job.ID, players[0], players[len(players)-1])
}

// answer is what became of one inventory. A replacement can change some of its items and then be refused.
type answer struct {
	ref     inventory.Ref
	changed bool
	refusal error
}

// send notes the inventories as in hand, and then changes them. It passes over those that have been refused before:
// they were reported, and someone may have made it up to them since.
func (c changer) send(ctx context.Context, known store.JobReport, refs []inventory.Ref, catalog *prototypes.Catalog,
	change func(context.Context, *inventory.Request) (changed bool, err error),
) ([]answer, error) {
	refs = slices.DeleteFunc(refs, func(ref inventory.Ref) bool {
		return slices.ContainsFunc(known.Results, func(result store.JobResult) bool { return result.Key() == ref.Key() })
	})
	if len(refs) == 0 {
		return nil, nil
	}
	// If the claim still holds after this moment, what a successor is refused stops these requests.
	arrived := time.Now()
	c.job.InHand = refs
	if err := c.Store.CheckpointJob(ctx, c.job); err != nil {
		return nil, err
	}
	return askAll(refs, func(ref inventory.Ref) (bool, error) {
		request := requestFor(c.job, ref, c.operations, catalog)
		request.Arrived = arrived
		changed, err := change(ctx, request)
		if fault.CodeOf(err) == fault.PlayerNotFound && !c.job.Listed && c.erased(ctx, ref) {
			return false, nil
		}
		return changed, err
	})
}

// askAll deals with inventories all at once, so that the store batches them. It fails if any outcome is open.
func askAll(refs []inventory.Ref, ask func(inventory.Ref) (changed bool, err error)) ([]answer, error) {
	answers := make([]answer, len(refs))
	var asking sync.WaitGroup
	for i, ref := range refs {
		asking.Go(func() {
			own := &answers[i]
			defer fault.Catch(&own.refusal)
			own.ref = ref
			own.changed, own.refusal = ask(ref)
		})
	}
	asking.Wait()
	for _, a := range answers {
		if fault.CodeOf(a.refusal) == fault.Unavailable {
			return nil, a.refusal
		}
	}
	return answers, nil
}

// applyOnce reports whether the request's key has changed the inventory, now or before.
func (c claimed) applyOnce(ctx context.Context, request *inventory.Request) (changed bool, err error) {
	_, err = c.Store.Apply(ctx, request)
	// No one else can use a job's key, so other operations under it were this job's too.
	if fault.CodeOf(err) == fault.IdempotencyMismatch {
		return true, nil
	}
	return err == nil, err
}

// erased tells an inventory's own missing player from another that the operations name.
func (c changer) erased(ctx context.Context, ref inventory.Ref) bool {
	player, err := c.Store.Player(ctx, ref.Player, store.PlayerFields{})
	return player == nil && err == nil
}

// end records a page's answers, and moves the checkpoint beyond it.
func (c changer) end(ctx context.Context, players []string, known store.JobReport, answers []answer) error {
	c.job.After = players[len(players)-1]
	return c.record(ctx, players, known, answers)
}

// record counts the players who were reached, and the answers. It counts no one again who is known.
func (c claimed) record(ctx context.Context, reached []string, known store.JobReport, answers []answer) error {
	counted := known.Players()
	for _, player := range reached {
		if c.job.Round == 0 && !slices.Contains(counted, player) {
			c.job.Processed++
		}
	}
	failedBefore := store.JobReport{Results: known.Results}.Players()
	var fresh store.JobReport
	failed := map[string]bool{}
	for _, a := range answers {
		player := a.ref.Player
		if a.changed && !slices.Contains(known.Changed, player) && !slices.Contains(fresh.Changed, player) {
			fresh.Changed = append(fresh.Changed, player)
		}
		if a.refusal == nil {
			continue
		}
		code := fault.CodeOf(a.refusal)
		if code == fault.Internal {
			c.Log.Error("a job could not serve a player", "job", c.job.ID, "error", a.refusal)
		}
		fresh.Results = append(fresh.Results, store.JobFailure(a.ref, code, shown(a.refusal)))
		if !slices.Contains(failedBefore, player) {
			failed[player] = true
		}
	}
	return c.report(ctx, fresh, len(fresh.Changed), len(failed))
}

// declaring returns a catalog that lets the rules reach inventories whose containers it does not know.
// It is for operations that take no room.
func declaring(catalog *prototypes.Catalog, refs []inventory.Ref) (*prototypes.Catalog, error) {
	settings := catalog.Settings()
	settings.Containers = slices.Clone(settings.Containers)
	added := map[string]bool{}
	for _, ref := range refs {
		if inventory.CheckContainer(catalog, ref.Container) != nil && !added[ref.Container] {
			added[ref.Container] = true
			settings.Containers = append(settings.Containers, prototypes.Container{ID: ref.Container, Capacity: 1})
		}
	}
	if len(added) == 0 {
		return catalog, nil
	}
	var all []prototypes.Prototype
	for _, prototype := range catalog.All() {
		all = append(all, *prototype)
	}
	return prototypes.New(settings, all)
}
