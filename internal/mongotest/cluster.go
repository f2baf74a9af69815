package mongotest

import (
	"cmp"
	"strconv"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"
	"golang.org/x/sync/errgroup"
)

// ShardedVariable is one that, set to anything, makes the shared server a mongos with two shards. In every
// [Database], players whose ids sort before [SplitAt] are then on one shard, and the rest on the other.
const ShardedVariable = "SATCHEL_TEST_SHARDED"

// SplitAt parts ann and alice from bob and player0.
const SplitAt = "b"

// ShardedCollections are those that "satchel shard" shards.
var ShardedCollections = []string{"players", "inventories", "history", "idempotency"}

// Cluster is a mongos, a configuration server and two shards of one member each.
type Cluster struct {
	router, config *server
	shards         [2]*server
}

// StartCluster starts a cluster for this test alone. Nothing in it is sharded.
func StartCluster(t testing.TB) *Cluster {
	t.Helper()
	c, err := startCluster()
	if err != nil {
		t.Fatalf("start a sharded cluster: %v", err)
	}
	t.Cleanup(c.stop)
	return c
}

// URI returns the address of the mongos.
func (c *Cluster) URI() string { return c.router.uri }

// ShardURI returns the direct address of shard 0 or 1.
func (c *Cluster) ShardURI(index int) string { return c.shards[index].uri }

// ShardName returns the name of shard 0 or 1, which is also that of its replica set and its zone.
func ShardName(index int) string { return "shard" + strconv.Itoa(index) }

func startCluster() (*Cluster, error) {
	c := &Cluster{}
	if err := c.start(); err != nil {
		c.stop()
		return nil, err
	}
	return c, nil
}

func (c *Cluster) start() error {
	var starting errgroup.Group
	starting.Go(func() (err error) {
		if c.config, err = startSingleMember("config", "--configsvr"); err == nil {
			c.router, err = startServer("mongos", "--configdb", "config/"+c.config.address())
		}
		return err
	})
	for i := range c.shards {
		starting.Go(func() (err error) {
			c.shards[i], err = startSingleMember(ShardName(i), "--shardsvr")
			return err
		})
	}
	err := starting.Wait()
	for i := 0; i < len(c.shards) && err == nil; i++ {
		name := ShardName(i)
		err = cmp.Or(c.router.command("addShard", name+"/"+c.shards[i].address(), "name", name),
			c.router.command("addShardToZone", name, "zone", name))
	}
	return err
}

// spread shards a new database across both shards. Zones place the ranges with no migration to wait for.
func (c *Cluster) spread(database string) error {
	bounds := []bson.M{{"_id": bson.MinKey{}}, {"_id": SplitAt}, {"_id": bson.MaxKey{}}}
	for _, collection := range ShardedCollections {
		namespace := database + "." + collection
		for i := range c.shards {
			if err := c.router.command("updateZoneKeyRange", namespace, "min", bounds[i], "max", bounds[i+1], "zone", ShardName(i)); err != nil {
				return err
			}
		}
		if err := c.router.command("shardCollection", namespace, "key", bson.M{"_id": 1}); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) stop() {
	for _, s := range []*server{c.router, c.config, c.shards[0], c.shards[1]} {
		s.stop()
	}
}
