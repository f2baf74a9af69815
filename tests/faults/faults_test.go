//go:build unix

// Package faults_test breaks things under running servers, and checks that nothing is lost or doubled.
package faults_test

import (
	"context"
	"encoding/json"
	"flag"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"satchel/internal/dbproxy"
	"satchel/internal/mongotest"
	"satchel/tests/internal/rig"
)

var (
	faultCount     = flag.Int("faults", len(faults), "how many faults to cause")
	operationCount = flag.Int("operations", 1500, "how many operations to complete, at least")
	seed           = flag.Uint64("seed", 1, "seeds the operations and the order of faults")
	planted        = flag.Bool("planted", false, "also build a satchel with a bug, and check that the suite catches it")
)

func TestMain(m *testing.M) { rig.Main(m) }

// trial is two servers, each with its own proxy, before one replica set, and the clients that use them.
type trial struct {
	t       *testing.T
	set     *mongotest.ReplicaSet
	proxies [2]*dbproxy.Proxy
	servers [2]*rig.Server
	record  record
}

// runTrial returns what the clients saw, and what the database holds in the end.
func runTrial(t *testing.T, site *rig.Site) (*record, map[string]*holdings) {
	tr := &trial{t: t, set: mongotest.StartReplicaSet(t, 3, 0), record: record{began: time.Now()}}
	for i := range tr.servers {
		tr.proxies[i] = dbproxy.New(t, tr.set.URI())
		tr.servers[i] = site.Serve("--mongo-uri", tr.proxies[i].URI())
	}
	tr.servers[0].CreatePlayers(players...)

	var clients, witnesses sync.WaitGroup
	defer witnesses.Wait()
	defer clients.Wait()
	abandon, cancel := context.WithCancel(t.Context())
	defer cancel()
	more, enough := context.WithCancel(abandon)
	defer enough()
	for id := range clientCount {
		c := &client{id: id, servers: tr.servers, record: &tr.record, random: rand.New(rand.NewPCG(*seed, uint64(id)))}
		clients.Go(func() {
			for more.Err() == nil {
				c.perform(abandon, c.choose())
			}
		})
	}
	for _, player := range players[:witnessCount] {
		w := &witness{player: player, servers: tr.servers}
		tr.record.witnesses = append(tr.record.witnesses, w)
		witnesses.Go(func() { w.keepReading(more) })
		witnesses.Go(func() { w.keepFollowing(abandon) })
	}
	tr.causeFaults()
	enough()
	defer time.AfterFunc(rig.Patience, cancel).Stop()
	clients.Wait()
	t.Logf("%d faults; %s", *faultCount, tr.record.summary())
	tr.set.Settle()
	held := readHoldings(tr.servers[0])
	for _, w := range tr.record.witnesses {
		for w.version() < held[w.player].version && abandon.Err() == nil {
			time.Sleep(retryPause)
		}
	}
	return &tr.record, held
}

// causeFaults goes through every kind in turn, in a new order each round, with operations spread between.
func (tr *trial) causeFaults() {
	random := rand.New(rand.NewPCG(*seed, clientCount))
	var order []int
	for n := 0; ; n++ {
		tr.awaitService(0)
		tr.awaitService(1)
		rig.Until(tr.t, "operations complete", func() bool { return tr.record.length() >= *operationCount*(n+1)/(*faultCount+1) })
		if n == *faultCount {
			return
		}
		if n%len(faults) == 0 {
			order = random.Perm(len(faults))
		}
		next, server := faults[order[n%len(faults)]], random.IntN(len(tr.servers))
		tr.t.Logf("%v, %d operations: fault %d, server %d: %s",
			time.Since(tr.record.began).Round(time.Millisecond), tr.record.length(), n+1, server, next.name)
		next.cause(tr, server)
	}
}

// awaitService waits until a server has answered more requests than can have been on their way.
func (tr *trial) awaitService(server int) {
	enough := tr.record.answered[server].Load() + clientCount + 1
	rig.Until(tr.t, "a server answers again", func() bool { return tr.record.answered[server].Load() >= enough })
}

func TestNothingIsLostOrDoubled(t *testing.T) {
	seen, held := runTrial(t, rig.NewSite(t))
	verdicts := [][]string{seen.surprises(), checkLinearizable(seen), audit(seen, held)}
	for _, w := range seen.witnesses {
		verdicts = append(verdicts, w.objections(held[w.player].history))
	}
	for _, problems := range verdicts {
		for _, problem := range problems[:min(len(problems), 20)] {
			t.Error(problem)
		}
	}
	if seen.retries.Load() == 0 && *faultCount >= len(faults) {
		t.Error("no request had to be retried, so the faults did nothing")
	}
	if *planted {
		t.Run("but a dropped version guard is caught", catchPlantedBug)
	}
}

func catchPlantedBug(t *testing.T) {
	site := rig.NewSite(t)
	site.Binary = buildWith(t, "store/update.go", `doc("_id", r.ref.Key(), fieldVersion, r.before.Version)`, `doc("_id", r.ref.Key())`)
	seen, held := runTrial(t, site)
	for name, problems := range map[string][]string{"Porcupine": checkLinearizable(seen), "the audit": audit(seen, held)} {
		if len(problems) == 0 {
			t.Errorf("%s missed the bug", name)
		} else {
			t.Logf("%s found %d problems, such as: %s", name, len(problems), problems[0])
		}
	}
}

// buildWith builds satchel with one change, which an overlay keeps out of the source tree.
func buildWith(t *testing.T, file, old, replacement string) (binary string) {
	root, err := filepath.Abs("../..")
	rig.Check(t, err)
	source, err := os.ReadFile(filepath.Join(root, file))
	rig.Check(t, err)
	if strings.Count(string(source), old) != 1 {
		t.Fatalf("%s must hold %s once", file, old)
	}
	dir := t.TempDir()
	changed, overlay, binary := filepath.Join(dir, "changed.go"), filepath.Join(dir, "overlay.json"), filepath.Join(dir, "satchel")
	rig.Check(t, os.WriteFile(changed, []byte(strings.Replace(string(source), old, replacement, 1)), 0o600))
	description, err := json.Marshal(rig.Vars{"Replace": rig.Vars{filepath.Join(root, file): changed}})
	rig.Check(t, err)
	rig.Check(t, os.WriteFile(overlay, description, 0o600))
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-C", root, "-overlay", overlay, "-o", binary, ".").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return binary
}
