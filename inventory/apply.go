package inventory

import (
	"slices"
	"time"

	"satchel/internal/fault"
)

// Outcome is the answer to an accepted request.
type Outcome struct {
	// Changes has one change for each part, in order, then one for any other inventory touched.
	Changes  []*Change
	Replayed bool
	// Trades are those offered or closed, as they now stand.
	Trades []*Trade
}

// Apply decides a prepared request. Unless it is refused, replayed or a dry run, the states of the
// inventories that it changed are replaced by their successors.
func (s States) Apply(request *Request, now time.Time) (Outcome, error) {
	if earlier, err := s.replay(request); earlier != nil || err != nil {
		return Outcome{Changes: earlier, Replayed: err == nil}, err
	}
	work := &work{request: request, states: s, now: now, meter: meter{cost: request.BaseCost(), limit: request.maxCost()}}
	changes, err := work.decide()
	if err != nil {
		_ = work.pay(0) // The work counts, and the request is refused already.
		return Outcome{}, err
	}
	if !request.Options.DryRun {
		for _, draft := range work.drafts {
			s[draft.change.Ref] = draft.commit()
		}
	}
	return Outcome{Changes: changes, Trades: work.trades}, nil
}

func (s States) replay(request *Request) ([]*Change, error) {
	var earlier []*Change
	mismatch := false
	for _, part := range request.Parts {
		if change := s[part.Ref].Receipts[request.key.Name]; change != nil {
			earlier = append(earlier, change)
			mismatch = mismatch || change.Key.Fingerprint != request.key.Fingerprint
		}
	}
	if mismatch || earlier != nil && len(earlier) < len(request.Parts) {
		return nil, fault.New(fault.IdempotencyMismatch,
			"the idempotencyKey %q was used for other operations", *request.Options.IdempotencyKey)
	}
	return earlier, nil
}

// work is one request being decided.
type work struct {
	meter
	request *Request
	states  States
	now     time.Time
	drafts  []*draft
	trades  []*Trade
	// rolls wait until nothing can fail; see open.go.
	rolls []roll
	// applying is the operation that is under way.
	applying position
}

// position says which of a request's operations is meant.
type position struct{ part, operation int }

func (w *work) decide() ([]*Change, error) {
	if err := w.run(); err != nil {
		return nil, err
	}
	if err := w.rollLoot(); err != nil {
		return nil, err
	}
	return w.finish()
}

func (w *work) run() error {
	for _, part := range w.request.Parts {
		draft, err := w.open(part.Ref)
		if err != nil {
			return err
		}
		if part.IfVersion != nil && *part.IfVersion != draft.Version {
			return fault.New(fault.VersionConflict, "the inventory is at version %d, not %d", draft.Version, *part.IfVersion)
		}
		draft.change.Key = w.request.key
	}
	if w.request.Refusal != nil {
		return w.request.Refusal
	}
	for p, part := range w.request.Parts {
		draft := w.drafts[p]
		for i, operation := range part.Operations {
			draft.change.Operations = append(draft.change.Operations, operation.Name())
			w.applying = position{p, i}
			if err := operation.apply(draft); err != nil {
				return w.request.blame(err, p, i)
			}
			if err := w.checkCost(); err != nil {
				return w.request.blame(err, p, i)
			}
		}
	}
	return nil
}

func (w *work) finish() ([]*Change, error) {
	if w.request.Apart != nil && (len(w.drafts) > 1 || w.trades != nil) {
		return nil, w.request.Apart
	}
	changes := make([]*Change, len(w.drafts))
	for i, draft := range w.drafts {
		changes[i] = draft.finish()
		if err := w.checkArrivals(changes[i]); err != nil {
			return nil, err
		}
		if limit := draft.changeLimit(); changes[i].Bytes() > limit {
			return nil, errChangeTooLarge(limit)
		}
	}
	for _, change := range changes {
		for _, other := range changes {
			if other != change {
				change.Links = append(change.Links, Link{other.Ref, other.Version})
			}
		}
	}
	if w.settled {
		return changes, nil
	}
	return changes, w.settleCost()
}

// open returns the draft of an inventory, starting one if the request has not touched it yet.
func (w *work) open(ref Ref) (*draft, error) {
	draft, err := w.peek(ref)
	if err == nil && !slices.Contains(w.drafts, draft) {
		w.drafts = append(w.drafts, draft)
	}
	return draft, err
}

// peek returns an inventory as the request has left it so far, without making it part of the change.
func (w *work) peek(ref Ref) (*draft, error) {
	for _, draft := range w.drafts {
		if draft.change.Ref == ref {
			return draft, nil
		}
	}
	switch err := CheckContainer(w.request.Catalog, ref.Container); {
	case err != nil:
		return nil, err
	case w.request.Actor.Confined && ref.Player != w.request.Parts[0].Ref.Player:
		return nil, fault.New(fault.Forbidden, "the role %s may not change two players at once", w.request.Actor.Role)
	case w.states[ref].Unknown:
		return nil, ErrNoPlayer(ref.Player)
	}
	return newDraft(w, ref), nil
}

// ErrNoPlayer is the refusal for a player who has not been created.
func ErrNoPlayer(id string) error {
	return fault.New(fault.PlayerNotFound, "there is no player %q; createPlayer makes one", id)
}
