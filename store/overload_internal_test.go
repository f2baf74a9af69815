package store

import (
	"testing"

	"go.mongodb.org/mongo-driver/v2/mongo"
)

// No fail point makes MongoDB shed one statement of a bulk, so this test builds the driver's error.
func TestOneShedStatementLeavesItsBulkOpen(t *testing.T) {
	for _, code := range []int{365, 433, 462, 473} {
		err := mongo.BulkWriteException{WriteErrors: []mongo.BulkWriteError{
			{WriteError: mongo.WriteError{Index: 0, Code: codeDuplicateKey}},
			{WriteError: mongo.WriteError{Index: 1, Code: code}},
		}}
		if onlyStatementsFailed(err) || !passing(err.WriteErrors[1]) || !passing(ignoreDuplicates(err)) {
			t.Errorf("the code %d is taken for a failure that will last", code)
		}
	}
}

func TestPausesBetweenRepeatsGrowToALimit(t *testing.T) {
	var retries backoff
	for limit := firstRetryPause; limit < 8*longestRetryPause; limit *= 2 {
		longest := min(limit, longestRetryPause)
		if pause := retries.next(); pause < longest/2 || pause > longest {
			t.Errorf("a pause of %s, want from %s to %s", pause, longest/2, longest)
		}
	}
}
