package httpapi_test

import (
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"

	"satchel/internal/apitest"
	"satchel/internal/mongotest"
)

func TestASubscriptionMissesAndRepeatsNothingWhileMongoDBShedsLoad(t *testing.T) {
	t.Parallel()
	writer := withAnn(t, apitest.Config{})
	config := writer.Config
	config.URI += "&appName=" + config.Database
	reader := apitest.Start(t, config)
	changes := overEvents(t, reader, reader.Admin().Token, versionsAfter(0))
	same(t, changes.data(t), atVersion(1))

	for i, command := range []string{"find", "getMore"} {
		off := mongotest.FailCommand(t, config.Database, bson.M{"times": 2},
			bson.M{"failCommands": bson.A{command}, "errorCode": 365, "errorLabels": bson.A{}})
		grant(writer, "")
		same(t, changes.data(t), atVersion(2+i))
		off()
	}
}
