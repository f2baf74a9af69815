package store

import (
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

// Place is the last entry of a page of jobs or trades, which are listed newest first. The zero Place is the start.
type Place struct {
	ID        string    `json:"i"`
	CreatedAt time.Time `json:"t"`
}

// following matches the entries that come after the place.
func (p Place) following() bson.D {
	if p.ID == "" {
		return doc()
	}
	return doc("created", doc("$lte", p.CreatedAt), "$nor", bson.A{doc("created", p.CreatedAt, "_id", doc("$gte", p.ID))})
}

var newestOrder = doc("created", -1, "_id", -1)

func newestFirst(limit int) *options.FindOptionsBuilder {
	return options.Find().SetSort(newestOrder).SetLimit(int64(limit))
}
