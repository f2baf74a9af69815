package store

import (
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"

	"satchel/inventory"
)

// refOf reads an inventory's _id.
func refOf(key []byte) inventory.Ref {
	player, container, _ := strings.Cut(string(key), inventory.Separator)
	return inventory.Ref{Player: player, Container: container}
}

// startingWith matches the ids that begin with a player's id, or an inventory's key, and the separator.
func startingWith(id string) bson.D { return doc("$gt", id+inventory.Separator, "$lt", beyond(id)) }

// beyond follows every key that starts with an id and the separator, and precedes those of any later id.
func beyond(id string) string { return id + string(rune(inventory.Separator[0]+1)) }
