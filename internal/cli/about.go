package cli

import (
	"cmp"
	"runtime"
	"runtime/debug"

	"satchel/resolvers"
	"satchel/store"
)

// version is set by the release script.
var version string

// release names this build.
func release() string {
	build, _ := debug.ReadBuildInfo()
	return cmp.Or(version, cmp.Or(build, &debug.BuildInfo{}).Main.Version, "(devel)")
}

type versionCommand struct{}

func (versionCommand) Help() string { return example("version") }

func (versionCommand) Run(c console) error {
	c.printf("satchel %s, stored format %d, %s %s/%s\n", release(), store.FormatVersion, runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return nil
}

type schemaCommand struct{}

func (schemaCommand) Help() string { return example("schema > satchel.graphqls") }

func (schemaCommand) Run(c console) error {
	c.printf("%s", resolvers.Schema().Query.Position.Src.Input)
	return nil
}
