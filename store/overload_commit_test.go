package store_test

import (
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"
)

// A transaction that was given up at its commit would hold its inventories until MongoDB ended it.
func TestAShedCommitIsSentAgain(t *testing.T) {
	for name, how := range sheddings {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			s := w.server()
			off := w.shed(how, bson.M{"times": 4}, "commitTransaction")
			w.apply(s, swordsForBoth())
			off()
			w.holds(s, ann, 1, 1)
			w.holds(s, bob, 1, 1)
		})
	}
}
