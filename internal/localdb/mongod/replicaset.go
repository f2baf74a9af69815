package mongod

import (
	"cmp"
	"context"
	"errors"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
)

// ReplicaSet is the name to give mongod's --replSet flag.
const ReplicaSet = "satchel"

const codeNotYetInitialized = 94

var errNotPrimary = errors.New("not primary yet")

// BecomePrimary is a step for Await. It makes the server the only member of its
// replica set, and succeeds once the server takes writes.
func (s Server) BecomePrimary(ctx context.Context, admin *mongo.Database) error {
	var hello struct {
		IsWritablePrimary bool `bson:"isWritablePrimary"`
	}
	if err := admin.RunCommand(ctx, bson.M{"hello": 1}).Decode(&hello); err != nil || hello.IsWritablePrimary {
		return err
	}

	var current struct {
		Config struct{ Members []struct{ Host string } }
	}
	wanted := bson.M{"_id": ReplicaSet, "version": 1, "members": bson.A{bson.M{"_id": 0, "host": Address(s.Port)}}}
	err := admin.RunCommand(ctx, bson.M{"replSetGetConfig": 1}).Decode(&current)
	switch {
	case HasCode(err, codeNotYetInitialized):
		err = admin.RunCommand(ctx, bson.M{"replSetInitiate": wanted}).Err()
	case err == nil && current.Config.Members[0].Host != Address(s.Port):
		// On a new port the member does not recognise itself in the stored configuration.
		err = admin.RunCommand(ctx, bson.D{{Key: "replSetReconfig", Value: wanted}, {Key: "force", Value: true}}).Err()
	}
	return cmp.Or(err, errNotPrimary)
}

// HasCode reports whether err is MongoDB's error of that code.
func HasCode(err error, code int) bool {
	serverError, ok := errors.AsType[mongo.ServerError](err)
	return ok && serverError.HasErrorCode(code)
}
