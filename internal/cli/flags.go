package cli

import (
	"fmt"
	"path/filepath"

	"satchel/internal/auth"
)

// folderFlags say where Satchel keeps its own files.
type folderFlags struct {
	DataDir   string `name:"data-dir" env:"SATCHEL_DATA_DIR" default:"satchel-data" placeholder:"DIR" help:"Folder for the generated secret and the managed database (default: ${default})."`
	JWTSecret string `name:"jwt-secret" env:"SATCHEL_JWT_SECRET" placeholder:"SECRET" help:"Signs tokens: 32 bytes or more. Generated into the data folder unless given. Prefer the variable, since other users can see a flag."`
}

func (f *folderFlags) authority() (*auth.Authority, error) {
	secret := f.JWTSecret
	if secret == "" {
		var err error
		if secret, err = auth.StoredSecret(f.DataDir); err != nil {
			return nil, err
		}
	}
	return auth.New(secret)
}

// databaseFlags say which players and which catalog a command works on.
type databaseFlags struct {
	Folder              folderFlags `embed:""`
	MongoURI            string      `name:"mongo-uri" env:"SATCHEL_MONGO_URI" placeholder:"URI" help:"MongoDB 7 or later. Without it, Satchel runs a mongod of its own."`
	PlayersMongoURI     string      `name:"players-mongo-uri" env:"SATCHEL_PLAYERS_MONGO_URI" placeholder:"URI" help:"Another MongoDB for the players, apart from their items."`
	ReadFromSecondaries bool        `env:"SATCHEL_READ_FROM_SECONDARIES" help:"Let queries read inventories from secondaries, which may be behind. Changes never do."`
	Database            string      `env:"SATCHEL_DATABASE" placeholder:"NAME" help:"The database's name (default: the one in the URI, or else satchel)."`
	Catalog             string      `env:"SATCHEL_CATALOG" placeholder:"PATH" help:"A catalog file, or a folder of them. Without it, a server follows what is published, and a command uses the server's catalog."`
	Demo                bool        `env:"SATCHEL_DEMO" help:"Use the sample catalog and a separate database, with _demo after its name."`

	mustExist, needsCatalog bool
	// serving is set by the server, which alone puts its files in force for everyone.
	serving bool
}

// existing is for a command that makes no sense on a new database, where it would report that all is well.
func (f databaseFlags) existing() *databaseFlags {
	f.mustExist = true
	return &f
}

// ruled is for a command that must follow the game's catalog, and not the default settings.
func (f databaseFlags) ruled() *databaseFlags {
	f.needsCatalog = true
	return &f
}

// location says where the data is, without any password.
func (f *databaseFlags) location() string {
	if f.MongoURI != "" {
		return fmt.Sprintf("the database %s at --mongo-uri", f.databaseName())
	}
	folder, _ := filepath.Abs(f.Folder.DataDir)
	return fmt.Sprintf("%s (database %s)", folder, f.databaseName())
}
