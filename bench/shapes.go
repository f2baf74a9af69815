package main

import (
	"context"
	"fmt"

	"satchel/internal/bench"
)

// shapes ask for about the same page of 20 items. The first is the standard workload's.
var shapes = []struct{ name, query string }{
	{"nodes", bench.PageQuery(20)},
	{"edges", `query($p: ID!) { inventory(playerId: $p) { items(first: 20) { edges { cursor node { ` + bench.ItemFields + ` } } } } }`},
	{"fragments", `query($p: ID!) { inventory(playerId: $p) { ...page } }
		fragment page on Inventory { items(first: 20) { nodes { id ...power ... on Item { prototype { name } prototype { price } } } } }
		fragment power on Item { power: int(key: "power") }`},
	{"__typename", `query($p: ID!) { inventory(playerId: $p) { __typename items(first: 20) { __typename nodes {
		__typename id power: int(key: "power") prototype { __typename name price } } } } }`},
	{"player { inventory }", `query($p: ID!) { player(id: $p) { id inventory { items(first: 20) { nodes { ` + bench.ItemFields + ` } } } } }`},
	{"pageInfo and totalCount", `query($p: ID!) { inventory(playerId: $p) { items(first: 20) {
		totalCount pageInfo { hasNextPage endCursor } nodes { ` + bench.ItemFields + ` } } } }`},
	{"after a cursor", `query($p: ID!) { inventory(playerId: $p) { items(first: 20, after: "i_14") { nodes { ` + bench.ItemFields + ` } } } }`},
	{"where: category", pageWith(`where: {prototype: {category: "weapon"}}`, "")},
	{"where: category and attribute", pageWith(`where: {prototype: {category: "weapon"}, attributes: [{key: "power", gte: 100}]}`, "totalCount")},
	{"where: inherited attribute", pageWith(`where: {attributes: [{key: "attack", gte: 100}]}`, "")},
	{"orderBy: price", pageWith(`orderBy: {field: PRICE, direction: DESC}`, "")},
	{"where and orderBy", pageWith(`where: {prototype: {category: "weapon"}, attributes: [{key: "attack", gte: 100}]}, orderBy: {field: PRICE, direction: DESC}`, "totalCount")},
}

func pageWith(arguments, fields string) string {
	return fmt.Sprintf(`query($p: ID!) { inventory(playerId: $p) { items(first: 20, %s) { %s nodes { %s } } } }`, arguments, fields, bench.ItemFields)
}

type shapesCommand struct{}

func (shapesCommand) Run(ctx context.Context, l *lab) error {
	d, err := l.satchel(ctx, l.standardWorld())
	if err != nil {
		return err
	}
	client := d.Server.Connect()
	defer client.Close()
	trials, sizes := make([]*trial, len(shapes)), make([]float64, len(shapes))
	for i, shape := range shapes {
		trials[i] = &trial{row: "shapes", column: shape.name, clients: 64, run: over(d.Population, bench.Reading(shape.query))}
		const samples = 100
		for player := range samples {
			body, err := client.Send(shape.query, `"p":%q`, playerID(player))
			if err != nil {
				return err
			}
			sizes[i] += float64(len(body)) / samples
		}
	}
	if err := l.measure(ctx, trials); err != nil {
		return err
	}
	var rows [][]string
	for i, t := range trials {
		relative := t.perSecond() / trials[0].perSecond()
		rows = append(rows, []string{t.column, t.rate(), fmt.Sprintf("%.0f", sizes[i]),
			fmt.Sprintf("%.0f%%", 100*relative), fmt.Sprintf("%.0f%%", 100*relative*sizes[i]/sizes[0])})
	}
	printTable([]string{"Query", "A second", "Bytes", "Against the first", "Per byte"}, rows)
	return nil
}
