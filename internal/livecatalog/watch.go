package livecatalog

import (
	"context"
	"time"
)

// Files are polled: notifications miss saves on network and container mounts.
const (
	watchInterval = 150 * time.Millisecond
	// stillLooks is for how many more looks files must stand still before they count as saved.
	stillLooks = 3
)

// Watch reloads the files after each save, until ctx ends. No one can tell a save that has paused
// from one that is done, so this suits a designer's own machine and not a live game.
func (f *Files) Watch(ctx context.Context) {
	w := watcher{files: f}
	every(ctx, watchInterval, func() { w.look(ctx) })
}

type watcher struct {
	files *Files
	// seen is the fingerprint at the last look, and still counts the looks for which it has stayed the same.
	seen  string
	still int
}

func (w *watcher) look(ctx context.Context) {
	if now := fingerprint(w.files.path); now != w.seen {
		w.seen, w.still = now, 0
		return
	}
	w.still++
	w.files.mu.Lock()
	unread := w.seen != w.files.tried
	w.files.mu.Unlock()
	if unread && w.still >= stillLooks {
		_ = w.files.Reload(ctx) // It logs its problem and keeps it for Status.
	}
}
