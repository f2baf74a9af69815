package cli

import "satchel/internal/catalogcheck"

type checkCommand struct {
	Path string `arg:"" help:"A catalog file, or a folder of them."`
	JSON bool   `name:"json" help:"Print the prototypes as a JSON array."`
}

func (k *checkCommand) Help() string {
	return `Shows how each file was read and reports every problem. It fails if there is any.

Examples:

    satchel check ./catalog
    satchel check items.xlsx --json`
}

func (k *checkCommand) Run(c console) error { return catalogcheck.Run(k.Path, k.JSON, c.out, c.err) }
