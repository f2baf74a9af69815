// Satchel is a GraphQL API for game inventories and item prototypes.
package main

import (
	"os"

	"satchel/internal/cli"
)

//go:generate go tool gqlgen generate

func main() { os.Exit(cli.Main(os.Args[1:])) }
