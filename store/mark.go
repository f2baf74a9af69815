package store

import "context"

// marked reports whether meta has a document whose presence is all that it says.
func (s *Store) marked(ctx context.Context, id string) (bool, error) {
	found, err := s.fetch(ctx, s.meta(), existence, []lookup{{id: id}})
	if err != nil {
		return false, unavailableIfPassing(err)
	}
	return found[0] != nil, nil
}

func (s *Store) setMark(ctx context.Context, id string, present bool) error {
	return s.run(ctx, func(ctx context.Context) (err error) {
		if present {
			_, err = s.meta().InsertOne(ctx, doc("_id", id))
		} else {
			_, err = s.meta().DeleteOne(ctx, doc("_id", id))
		}
		return ignoreDuplicates(err)
	})
}
