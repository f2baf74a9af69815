package localdb

import (
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/natefinch/atomic"
)

const maxLogBytes = 8 << 20

// trimLog moves the end of a log that has outgrown maxLogBytes to path.1. It copies and
// truncates, because mongod keeps the file open.
func trimLog(path string) error {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil || info.Size() <= maxLogBytes {
		return err
	}
	log, err := os.Open(path)
	if err != nil {
		return err
	}
	copyErr := atomic.WriteFile(path+".1", io.NewSectionReader(log, info.Size()-maxLogBytes, maxLogBytes))
	// On a full disk the copy fails, and truncating matters most.
	return errors.Join(copyErr, log.Close(), os.Truncate(path, 0))
}
