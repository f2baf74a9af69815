package localdb

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"

	"github.com/natefinch/atomic"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"satchel/internal/localdb/mongod"
)

const userName = "satchel"

// state is what is remembered between starts. The control lock guards its file.
type state struct {
	Port     int    `json:"port"`
	Password string `json:"password"`
	// Key is the replica set's shared secret.
	Key string `json:"key"`
	// Series is the MongoDB release series that wrote the data, such as "8.0".
	Series string `json:"series,omitempty"`
	// Creating is set from the start on an empty folder until the database is
	// first handed out. Until then, the data holds nothing of the user's.
	Creating bool `json:"creating,omitempty"`
}

// loadState makes new secrets if there is no file, so losing it loses no data.
func loadState(dir folder) (state, error) {
	s := state{Password: rand.Text(), Key: rand.Text()}
	content, err := os.ReadFile(dir.state())
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	} else if err != nil {
		return state{}, err
	}
	if err := json.Unmarshal(content, &s); err != nil {
		return state{}, fmt.Errorf("%s is damaged; delete it, and Satchel writes a new one: %w", dir.state(), err)
	}
	return s, nil
}

func (s state) save(dir folder) error {
	content, err := json.Marshal(s) //nolint:gosec // this file, which only its owner can read, is where the secrets are kept
	if err != nil {
		return err
	}
	if err := atomic.WriteFile(dir.state(), bytes.NewReader(content)); err != nil {
		return err
	}
	return syncFolder(dir.control())
}

func (s state) uri() string {
	uri := url.URL{
		Scheme: "mongodb", User: url.UserPassword(userName, s.Password), Host: mongod.Address(s.Port),
		Path: "/", RawQuery: "replicaSet=" + mongod.ReplicaSet + "&authSource=admin",
	}
	return uri.String()
}

// asMember logs in with the replica set's key. That works before any user exists,
// so mongod never has to accept a connection without a password.
func (s state) asMember(running func() bool) mongod.Server {
	login := &options.Credential{AuthMechanism: "SCRAM-SHA-256", AuthSource: "local", Username: "__system", Password: s.Key}
	return mongod.Server{Port: s.Port, Login: login, Running: running}
}
