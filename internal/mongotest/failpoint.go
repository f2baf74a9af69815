package mongotest

import (
	"maps"
	"sync"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"
)

// failpointInUse is held while the failpoint is on: a server has only one.
var failpointInUse sync.Mutex

// FailCommand turns on the shared server's failCommand failpoint for clients
// whose appName matches. Mode is "alwaysOn" or a document such as
// bson.M{"times": 1}; data holds failCommands, errorCode, closeConnection and so on.
//
// The failpoint stays on until off is called or the test ends. Other calls wait
// until then, so a test must call off before it calls FailCommand again.
func FailCommand(t testing.TB, appName string, mode any, data bson.M) (off func()) {
	t.Helper()
	s := sharedServer(t)
	limited := bson.M{}
	maps.Copy(limited, data)
	limited["appName"] = appName

	failpointInUse.Lock()
	off = sync.OnceFunc(func() {
		defer failpointInUse.Unlock()
		if err := s.configureFailCommand("off", bson.M{}); err != nil {
			t.Errorf("turn failCommand off: %v", err)
		}
	})
	t.Cleanup(off)
	if err := s.configureFailCommand(mode, limited); err != nil {
		t.Fatalf("turn failCommand on: %v", err)
	}
	return off
}

func (s *server) configureFailCommand(mode any, data bson.M) error {
	return s.command("configureFailPoint", "failCommand", "mode", mode, "data", data)
}
