//go:build unix

package faults_test

import (
	"net/http"
	"time"

	"satchel/internal/dbproxy"
	"satchel/tests/internal/rig"
)

var (
	updates = dbproxy.Command("update", "inventories")
	commits = dbproxy.Command("commitTransaction", "")
)

// faults each undo what they do before they return. Those that need a server or its connection are told which.
var faults = []struct {
	name  string
	cause func(tr *trial, server int)
}{
	{"kill -9 the server between a write and its answer", func(tr *trial, server int) {
		hold := tr.proxies[server].HoldAnswer(updates)
		hold.Wait()
		tr.servers[server].Kill()
		hold.Release()
		tr.servers[server].Start()
	}},
	{"kill -9 the primary", func(tr *trial, server int) {
		restart := tr.set.KillPrimary()
		tr.awaitService(server)
		restart()
	}},
	{"step the primary down", func(tr *trial, _ int) { tr.set.StepDown() }},
	{"cut the server off from the database", func(tr *trial, server int) {
		tr.proxies[server].Down()
		rig.Until(tr.t, "the server is unready", func() bool { return tr.servers[server].Status("/readyz") != http.StatusOK })
		tr.proxies[server].Up()
	}},
	{"delay every command", func(tr *trial, server int) {
		tr.proxies[server].Delay(20 * time.Millisecond)
		tr.awaitService(server)
		tr.proxies[server].Delay(0)
	}},
	{"stall every command until clients have tried the other server", func(tr *trial, server int) {
		tr.proxies[server].Delay(attemptLimit + 500*time.Millisecond)
		enough := tr.record.retries.Load() + clientCount
		rig.Until(tr.t, "clients give up", func() bool { return tr.record.retries.Load() >= enough })
		tr.proxies[server].Delay(0)
	}},
	{"lose the answer to a write", loseAnswer(updates)},
	{"lose the answer to a commit", loseAnswer(commits)},
	{"deliver a write long after its connection broke", deliverLate(updates)},
	{"deliver a commit long after its connection broke", deliverLate(commits)},
}

func loseAnswer(to dbproxy.Match) func(*trial, int) {
	return func(tr *trial, server int) {
		hold := tr.proxies[server].HoldAnswer(to)
		hold.Cut()
		hold.Release()
	}
}

func deliverLate(command dbproxy.Match) func(*trial, int) {
	return func(tr *trial, server int) {
		hold := tr.proxies[server].HoldCommand(command)
		hold.Cut()
		tr.awaitService(server)
		hold.Release()
		hold.WaitAnswered()
	}
}
