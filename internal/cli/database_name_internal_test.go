package cli

import "testing"

func TestDatabaseNames(t *testing.T) {
	for _, test := range []struct {
		flags databaseFlags
		want  string
	}{
		{databaseFlags{}, "satchel satchel"},
		{databaseFlags{MongoURI: "mongodb://db"}, "satchel satchel"},
		{databaseFlags{MongoURI: "mongodb://db/?tlsCAFile=/etc/ca.pem"}, "satchel satchel"},
		{databaseFlags{MongoURI: "mongodb://ann:pass@db/admin?replicaSet=rs0"}, "satchel satchel"},
		{databaseFlags{MongoURI: "mongodb://db/%24external"}, "satchel satchel"},
		{databaseFlags{MongoURI: "mongodb://ann:a%2Fb?c@db1:1,[::1]:2/staging?authSource=admin"}, "staging staging"},
		{databaseFlags{MongoURI: "mongodb+srv://cluster.invalid/staging?srvMaxHosts=1"}, "staging staging"},
		{databaseFlags{MongoURI: "mongodb://%2Ftmp%2Fmongo.sock/my%2Dgame"}, "my-game my-game"},
		{databaseFlags{MongoURI: "mongodb://db/staging", Demo: true}, "staging_demo staging_demo"},
		{databaseFlags{MongoURI: "mongodb://db/staging", PlayersMongoURI: "mongodb://other/admin"}, "staging staging"},
		{databaseFlags{MongoURI: "mongodb://db/staging", PlayersMongoURI: "mongodb://other/people"}, "staging people"},
		{databaseFlags{MongoURI: "mongodb://db/a", PlayersMongoURI: "mongodb://other/b", Database: "live"}, "live live"},
	} {
		if got := test.flags.databaseName() + " " + test.flags.playersDatabaseName(); got != test.want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}
