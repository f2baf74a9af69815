package inventory

import (
	"time"

	"satchel/internal/fault"
)

// Outcome is the answer to an accepted request.
type Outcome struct {
	// Changes has one change for each part, in order, then one for any other inventory touched.
	Changes  []*Change
	Replayed bool
}

// Apply decides a prepared request. Unless it is refused, replayed or a dry run, the states of the
// inventories that it changed are replaced by their successors.
func (s States) Apply(request *Request, now time.Time) (Outcome, error) {
	if earlier, err := s.replay(request); earlier != nil || err != nil {
		return Outcome{Changes: earlier, Replayed: err == nil}, err
	}
	work := &work{request: request, states: s, now: now}
	if err := work.run(); err != nil {
		return Outcome{}, err
	}
	changes := make([]*Change, len(work.drafts))
	for i, draft := range work.drafts {
		var err error
		if changes[i], err = draft.finish(); err != nil {
			return Outcome{}, err
		}
	}
	if !request.Options.DryRun {
		for _, draft := range work.drafts {
			s[draft.change.Ref] = draft.commit()
		}
	}
	return Outcome{Changes: changes}, nil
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
	request *Request
	states  States
	now     time.Time
	drafts  []*draft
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
	for p, part := range w.request.Parts {
		draft := w.drafts[p]
		for i, operation := range part.Operations {
			draft.change.Operations = append(draft.change.Operations, operation.Name())
			if err := operation.apply(draft); err != nil {
				return fault.AtOperation(err, i)
			}
		}
	}
	return nil
}

// open returns the draft of an inventory, starting one if the request has not touched it yet.
func (w *work) open(ref Ref) (*draft, error) {
	for _, draft := range w.drafts {
		if draft.change.Ref == ref {
			return draft, nil
		}
	}
	if w.states[ref].Unknown {
		return nil, ErrNoPlayer(ref.Player)
	}
	draft := newDraft(w, ref)
	w.drafts = append(w.drafts, draft)
	return draft, nil
}

// ErrNoPlayer is the refusal for a player who has not been created.
func ErrNoPlayer(id string) error {
	return fault.New(fault.PlayerNotFound, "there is no player %q; createPlayer makes one", id)
}
