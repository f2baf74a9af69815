package mongod

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
)

// causeInLog returns the first errors logged after offset. Later ones are
// consequences and backtraces.
func causeInLog(path string, offset int64) string {
	const maxCauses = 3
	log, err := os.ReadFile(path)
	if err != nil {
		return err.Error()
	}
	var causes []string
	for line := range strings.Lines(string(log[min(offset, int64(len(log))):])) {
		if cause := errorIn(line); cause != "" && len(causes) < maxCauses {
			causes = append(causes, fmt.Sprintf("%.500s", cause))
		}
	}
	if len(causes) == 0 {
		return "it logged no error"
	}
	return strings.Join(causes, "; ")
}

// errorIn returns the error that a log line reports, or nothing.
func errorIn(line string) string {
	var entry struct {
		Severity   string          `json:"s"`
		Component  string          `json:"c"`
		Message    string          `json:"msg"`
		Attributes json.RawMessage `json:"attr"`
	}
	if json.Unmarshal([]byte(line), &entry) != nil {
		return strings.TrimSpace(line) // from the loader or the flag parser
	}
	// An unusable key file is fatal, but is logged as information.
	badKeyFile := entry.Component == "ACCESS" && strings.Contains(entry.Message, "security file")
	if entry.Severity != "E" && entry.Severity != "F" && !badKeyFile {
		return ""
	}
	return strings.TrimSpace(entry.Message + " " + string(entry.Attributes))
}
