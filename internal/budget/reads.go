package budget

import "context"

const (
	// readsPerPlayer keeps one player from taking all of MongoDB's processors, or all the room for replies.
	readsPerPlayer = 2
	// readCost is what sending a read and taking its reply costs, whatever it fetches.
	readCost = 1000
	// smallReplyBytes needs no room: the driver's pool of connections bounds how many such replies arrive at once.
	smallReplyBytes = 256 << 10
)

// BeginRead charges for a read of the database, once the player's earlier ones leave it a place.
// It returns a refusal or the context's error, or else EndRead must follow.
func (a *Account) BeginRead(ctx context.Context) error {
	if !a.IsPlayers() {
		return nil
	}
	select {
	case a.holder.reads <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	// The request may have been refused while this read waited.
	err := a.Refusal()
	if err == nil {
		err = a.Spend(readCost)
	}
	if err != nil {
		a.EndRead()
	}
	return err
}

// EndRead gives the read's place to the player's next.
func (a *Account) EndRead() {
	if a.IsPlayers() {
		<-a.holder.reads
	}
}

// WithRoomForReply runs a player's command once the largest reply that it could get would fit.
// The driver takes a whole reply into memory before any of it can be charged for.
func (a *Account) WithRoomForReply(ctx context.Context, mostBytes int, command func() error) error {
	if !a.IsPlayers() || mostBytes <= smallReplyBytes {
		return command()
	}
	if err := a.budget.replies.Acquire(ctx, int64(mostBytes)); err != nil {
		return err
	}
	defer a.budget.replies.Release(int64(mostBytes))
	return command()
}
