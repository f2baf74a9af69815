package main

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// invocation is a command that runs once. Its arguments have no spaces in them.
type invocation struct {
	command, arguments string
	// about tells it from others of the same command. One that is about setUp has no row.
	about string
	// keep is the <name> for what it prints.
	keep string
}

const setUp = "setting up"

// commandsBefore make the data set, and the jobs that calls read.
var commandsBefore = []invocation{
	{command: "version"},
	{command: "schema"},
	{command: "token", arguments: "--role admin", keep: "<token>"},
	{command: "check", arguments: "full"},
	{command: "catalog publish", arguments: "plain", about: "the first"},
	{command: "seed", arguments: "--players 1 --items <items>", about: setUp},
	{command: "seed", arguments: "--players <players> --items 20"},
	{command: "catalog diff", arguments: "full"},
	{command: "catalog publish", arguments: "full", about: "an edit"},
	{command: "catalog export"},
	{command: "catalog revisions"},
	{command: "job apply", arguments: `[{"adjustBalance":{"currency":"gold","amount":1000}}] --reason Benchmark`},
	{command: "job replace", arguments: "item998 item999"},
	{command: "job holders", arguments: "item999"},
	{command: "job census"},
	{command: "job census", arguments: "--detach", about: setUp, keep: "<job>"},
	{command: "job show", arguments: "<job>"},
	{command: "job cancel", arguments: "<job>"},
	{command: "job resume", arguments: "<job>"},
	{command: "job list"},
}

// commandsAfter run once player0 has a history.
var commandsAfter = []invocation{
	{command: "player export", arguments: "player0"},
	{command: "verify"},
	{command: "verify", arguments: "--player player0", about: "one player"},
	{command: "export", arguments: "backup.jsonl"},
	{command: "import", arguments: "backup.jsonl --database <database>_copy", about: "JSON Lines"},
	{command: "import", arguments: "rows.csv --dry-run", about: "CSV, a dry run"},
	{command: "import", arguments: "rows.csv", about: "CSV"},
	{command: "bench", arguments: "last --seeded --players 10 --rounds 1000", about: "1,000 reads"},
	{command: "revoke", arguments: "player0"},
	{command: "player erase", arguments: "player0"},
	{command: "catalog rollback"},
}

var commandInHelp = regexp.MustCompile(`(?m)^  ([a-z]+(?: [a-z]+)*)`)

// untimedCommands returns those in the output of satchel --help that have no row.
func untimedCommands(help string) (missing []string) {
	// The survey starts servers itself, and it has no cluster to shard.
	timed := slices.Concat(commandsBefore, commandsAfter, []invocation{{command: "serve"}, {command: "shard"}})
	for _, listed := range commandInHelp.FindAllStringSubmatch(help, -1) {
		if !slices.ContainsFunc(timed, func(i invocation) bool { return i.command == listed[1] && i.about != setUp }) {
			missing = append(missing, "satchel "+listed[1])
		}
	}
	return missing
}

func (s *survey) timeCommands(ctx context.Context, invocations []invocation) error {
	for _, i := range invocations {
		cmd := command(ctx, s.path("satchel"), strings.Fields(i.command+" "+s.fill(i.arguments))...)
		cmd.Dir, cmd.Env = s.file(""), append(cmd.Env, "SATCHEL_DATA_DIR="+s.Dir, "SATCHEL_DATABASE="+s.name)
		var output, complaint strings.Builder
		cmd.Stdout, cmd.Stderr = &output, &complaint
		if err := s.time(rowName("satchel "+i.command, i.about), cmd.Run); err != nil {
			return fmt.Errorf("%w\n%.1000s%s", err, &output, &complaint)
		}
		s.values[i.keep] = strings.TrimSpace(output.String())
	}
	return nil
}

func rowName(subject, about string) string {
	switch about {
	case setUp:
		return ""
	case "":
		return "`" + subject + "`"
	}
	return "`" + subject + "`: " + about
}
