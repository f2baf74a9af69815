package main

import (
	"slices"
	"strings"
	"testing"

	"satchel/internal/cli"
)

func TestEverythingKeepsUpWithTheSchemaAndTheCommands(t *testing.T) {
	var help strings.Builder
	if err := cli.Run(t.Context(), []string{"--help"}, &help, t.Output()); err != nil {
		t.Fatal(err)
	}
	if missing := append(untimedFields(), untimedCommands(help.String())...); len(missing) > 0 {
		t.Errorf("nothing times %v", missing)
	}

	allReads, allCommands := reads, commandsBefore
	defer func() { reads, commandsBefore = allReads, allCommands }()
	reads, commandsBefore = reads[1:], commandsBefore[1:]
	if missing := append(untimedFields(), untimedCommands(help.String())...); !slices.Equal(missing, []string{"viewer", "satchel version"}) {
		t.Errorf("without the first row of each table, %v are missing", missing)
	}
}

func TestCommandsIgnoreTheDevelopersDatabase(t *testing.T) {
	t.Setenv("SATCHEL_DATABASE", "production")
	if slices.Contains(command(t.Context(), "satchel").Environ(), "SATCHEL_DATABASE=production") {
		t.Error("the variable was passed on")
	}
}
