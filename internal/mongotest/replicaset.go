package mongotest

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"golang.org/x/sync/errgroup"

	"satchel/internal/localdb/mongod"
)

// quickRecovery ends a dead client's transaction sooner than a real deployment would.
var quickRecovery = []string{"--setParameter", "transactionLifetimeLimitSeconds=2"}

// ReplicaSet is a replica set of one test's own, with quick elections. Its methods belong on the test's goroutine.
type ReplicaSet struct {
	t       testing.TB
	members []*server
	voters  int
}

// StartReplicaSet returns once there is a primary and all other members are secondaries.
// Followers have no vote, so writes do not wait for them.
func StartReplicaSet(t testing.TB, voters, followers int) *ReplicaSet {
	t.Helper()
	r := &ReplicaSet{t, make([]*server, voters+followers), voters}
	var starting errgroup.Group
	for i := range r.members {
		t.Cleanup(func() { r.members[i].stop() })
		starting.Go(func() (err error) {
			r.members[i], err = startMember(mongod.ReplicaSet, slices.Concat(shortSnapshots, quickRecovery)...)
			return err
		})
	}
	r.check(starting.Wait())
	var members bson.A
	for i, s := range r.members {
		member := bson.M{"_id": i, "host": s.address()}
		if i >= voters {
			member["votes"], member["priority"] = 0, 0
		}
		members = append(members, member)
	}
	r.check(r.members[0].initiate(bson.M{
		"_id": mongod.ReplicaSet, "members": members,
		"settings": bson.M{"electionTimeoutMillis": 1500, "heartbeatIntervalMillis": 250},
	}))
	r.Settle()
	return r
}

func (r *ReplicaSet) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatalf("replica set: %v", err)
	}
}

// URI names every member.
func (r *ReplicaSet) URI() string {
	var hosts []string
	for _, s := range r.members {
		hosts = append(hosts, s.address())
	}
	return "mongodb://" + strings.Join(hosts, ",") + "/?replicaSet=" + mongod.ReplicaSet
}

// Settle waits until every member is the primary or follows one.
func (r *ReplicaSet) Settle() { r.t.Helper(); r.primary() }

func (r *ReplicaSet) primary() (primary *server) {
	r.t.Helper()
	r.check(r.members[0].await(func(ctx context.Context, _ *mongo.Database) error {
		primary = nil
		for _, s := range r.members {
			switch state, err := hello(ctx, s.client.Database("admin")); {
			case state.IsWritablePrimary:
				primary = s
			case !state.Secondary:
				return cmp.Or(err, errors.New(s.address()+" is not a secondary yet"))
			}
		}
		if primary == nil {
			return errNoPrimary
		}
		return nil
	}))
	return primary
}

// KillPrimary ends the primary as kill -9 does. Restart must be called before any other method.
func (r *ReplicaSet) KillPrimary() (restart func()) {
	r.t.Helper()
	primary := r.primary()
	primary.kill()
	return func() { r.check(primary.launch()) }
}

// KillSecondary ends one member that votes and is not the primary, for good. No other method but URI may follow.
func (r *ReplicaSet) KillSecondary() {
	r.t.Helper()
	primary := r.primary()
	r.members[slices.IndexFunc(r.members, func(s *server) bool { return s != primary })].kill()
}

// StepDown makes the primary resign at once, so that writes which it has not replicated may be rolled back.
func (r *ReplicaSet) StepDown() {
	r.t.Helper()
	r.check(r.members[0].await(func(context.Context, *mongo.Database) error {
		// An election can come between finding the primary and telling it.
		return r.primary().command("replSetStepDown", 2, "secondaryCatchUpPeriodSecs", 0, "force", true)
	}))
}

// FreezeFollowers stops replication to the members that have no vote. They still answer reads.
func (r *ReplicaSet) FreezeFollowers() {
	r.t.Helper()
	for _, s := range r.members[r.voters:] {
		r.check(s.command("configureFailPoint", "stopReplProducer", "mode", "alwaysOn"))
	}
}
