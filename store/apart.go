package store

import (
	"context"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

// playersApart is the id, in meta, of the record that the players are on another deployment.
const playersApart = "playersApart"

// checkPlayersHome refuses to look for players where they are not, which would show every one as missing.
func (s *Store) checkPlayersHome(ctx context.Context) error {
	recorded, err := s.marked(ctx, playersApart)
	apart := s.playersHome != s.deployment
	if err != nil || !apart && !recorded {
		return err
	}
	withItems, err := s.holdsAny(ctx, s.db.Collection(s.players.Name()))
	switch {
	case err != nil:
		return err
	case apart && withItems:
		return fmt.Errorf("the database %q has players beside its items: copy the collection players to --players-mongo-uri, "+
			"and drop the original", s.db.Name())
	case !apart && !withItems:
		return fmt.Errorf("the database %q keeps its players on another MongoDB: give --players-mongo-uri", s.db.Name())
	}
	return s.setMark(ctx, playersApart, apart) // If not apart, they have been copied back.
}

func (s *Store) holdsAny(ctx context.Context, collection *mongo.Collection) (bool, error) {
	found, err := s.findAll(ctx, collection, doc(), options.Find().SetProjection(existence.projection).SetLimit(1))
	return len(found) > 0, err
}
