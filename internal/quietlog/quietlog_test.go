package quietlog_test

import (
	"log/slog"
	"strings"
	"testing"
	"time"

	"satchel/internal/quietlog"
)

func TestRepeatsAreCountedAndOtherLinesKept(t *testing.T) {
	t.Parallel()
	var written strings.Builder
	handler := quietlog.New(slog.NewTextHandler(&written, nil))
	log := func(times, second int, level slog.Level, message string) {
		for range times {
			if err := handler.Handle(t.Context(), slog.NewRecord(time.Date(2030, 1, 1, 0, 0, second, 0, time.UTC), level, message, 0)); err != nil {
				t.Fatal(err)
			}
		}
	}
	log(1000, 0, slog.LevelError, "away")
	log(1, 0, slog.LevelError, "other")
	log(6, 0, slog.LevelInfo, "news")
	log(1, 10, slog.LevelError, "away")
	const start = "time=2030-01-01T00:00:00.000Z level="
	want := strings.Repeat(start+"ERROR msg=away\n", 5) + start + "ERROR msg=other\n" + strings.Repeat(start+"INFO msg=news\n", 6) +
		"time=2030-01-01T00:00:10.000Z level=ERROR msg=away skipped=995\n"
	if written.String() != want {
		t.Errorf("got\n%swant\n%s", &written, want)
	}
}
