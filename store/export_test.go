package store

import "satchel/inventory"

// DecodeEntry reads a stored history entry.
func DecodeEntry(entry []byte, ref inventory.Ref) (*inventory.Change, error) {
	origin := ref.Origin()
	return decodeEntry(entry, ref, &origin)
}

// Waiting counts the requests that no committer has taken.
func (s *Store) Waiting() int {
	s.queue.mu.Lock()
	defer s.queue.mu.Unlock()
	return len(s.queue.waiting)
}

// Gathered counts the loads that wait for a command in flight.
func (s *Store) Gathered() (loads int) {
	s.gates.Lock()
	defer s.gates.Unlock()
	for _, waiting := range s.gates.closed {
		loads += waiting.gathered
	}
	return loads
}
