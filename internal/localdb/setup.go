package localdb

import (
	"context"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"satchel/internal/localdb/mongod"
)

const codeUserExists = 51003

// setUp brings a running mongod into service. Each step can be repeated, so it
// also finishes the work of a Satchel that was killed.
func (db *DB) setUp(ctx context.Context, s *state, running func() bool) error {
	server := s.asMember(running)
	var series string
	err := server.Await(ctx, func(ctx context.Context, admin *mongo.Database) (err error) {
		if err := server.BecomePrimary(ctx, admin); err != nil {
			return err
		}
		// The series is recorded last, so it also says that the user has this password.
		if s.Series != "" {
			return nil
		}
		if err := putUser(ctx, admin, s.Password); err != nil {
			return err
		}
		series, err = releaseSeries(ctx, admin)
		return err
	})
	if err != nil || s.Series != "" {
		return err
	}
	s.Series, s.Creating = series, false
	return s.save(db.dir)
}

func putUser(ctx context.Context, admin *mongo.Database, password string) error {
	run := func(command string) error {
		return admin.RunCommand(ctx, bson.D{
			{Key: command, Value: userName},
			{Key: "pwd", Value: password},
			{Key: "roles", Value: bson.A{"root"}},
			{Key: "writeConcern", Value: bson.M{"w": "majority"}},
		}).Err()
	}
	if err := run("createUser"); !mongod.HasCode(err, codeUserExists) {
		return err
	}
	return run("updateUser")
}

func releaseSeries(ctx context.Context, admin *mongo.Database) (string, error) {
	var build struct {
		Version [4]int `bson:"versionArray"`
	}
	err := admin.RunCommand(ctx, bson.M{"buildInfo": 1}).Decode(&build)
	return fmt.Sprintf("%d.%d", build.Version[0], build.Version[1]), err
}
