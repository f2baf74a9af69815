//go:build unix

package cli_test

import (
	"bytes"
	"compress/gzip"
	"syscall"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"
)

// publishAsReleased adds a revision as format 1 stored it.
func (s *site) publishAsReleased(number int, prototypes string) {
	s.t.Helper()
	var content bytes.Buffer
	writer := gzip.NewWriter(&content)
	_, err := writer.Write([]byte(`{"satchelCatalog": 1, "settings": {}, "prototypes": [` + prototypes + `]}`))
	succeed(s.t, err)
	succeed(s.t, writer.Close())
	_, err = s.raw.Collection("catalogs").InsertOne(s.t.Context(), bson.M{"_id": number, "content": content.Bytes()})
	succeed(s.t, err)
}

func TestRevisionsOfFormat1AreRemembered(t *testing.T) {
	t.Parallel()
	s := releasedSite(t, storedDump(t))
	s.publishAsReleased(2, `{"id": "blade", "formerIds": ["sword"]}, {"id": "cap", "formerIds": ["hat"]}`)
	s.publishAsReleased(3, `{"id": "sword"}, {"id": "cap"}, {"id": "hat"}`)
	admin := s.start().api.Admin()
	admin.Do(`{ blade: prototype(id: "blade") { id } hat: prototype(id: "hat") { id } player(id: "player0") { formerContainers }
		catalogRevisions { number } }`, nil).
		Is(`{"blade": {"id": "sword"}, "hat": {"id": "hat"}, "player": {"formerContainers": ["bank"]},
			"catalogRevisions": [{"number": 3}, {"number": 2}, {"number": 1}]}`)
	admin.Do(`mutation { updatePrototype(id: "hat", input: {price: 1}) { id } }`, nil).OK()
}

func TestFilesOfFormat1StartWhateverWasOncePublished(t *testing.T) {
	t.Parallel()
	s := releasedSite(t, storedDump(t))
	s.publishAsReleased(2, `{"id": "blade", "formerIds": ["sword"], "attributes": {"grade": 1}}`)
	_, err := s.raw.Collection("meta").InsertOne(t.Context(), bson.M{"_id": "catalogFiles"})
	succeed(t, err)
	s.refuses("has not recorded them yet", "job", "census")
	running := s.serve("--catalog", s.write("items.csv", "id,grade\nblade,good\nsword,poor\n"))
	equal(t, running.ask(s.token("--role", "admin"), `{ player(id: "player0") { formerContainers } }`), `{"player":{"formerContainers":["bank"]}}`)
	running.Stop(syscall.SIGTERM)
	s.run("job", "census")
}
