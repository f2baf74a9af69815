package store

import (
	"cmp"
	"context"
	"strings"
	"time"
	"unicode/utf8"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"satchel/internal/attr"
	"satchel/internal/budget"
	"satchel/inventory"
)

// The fields of a player document.
const (
	playerCreated    = "t"
	playerAttributes = "a"
	playerRevision   = "v"
	// playerErasing makes the document a tombstone, and lists the containers to empty. See [Store.ErasePlayer].
	playerErasing = "x"
)

// Player has the fields that were asked for.
type Player struct {
	ID         string
	CreatedAt  time.Time
	Attributes attr.Map
}

// PlayerFields are the parts of a player to fetch.
type PlayerFields struct {
	CreatedAt, AllAttributes bool
	// Paths are single attributes.
	Paths []string
}

var existence = newShape(doc("_id", 1))

// playerExistence is for [isPlayer], and notErasing is the same test as a filter.
var (
	playerExistence = newShape(including(playerErasing)).atMost(headBytes)
	notErasing      = doc(playerErasing, doc("$exists", false))
)

func isTombstone(stored bson.Raw) bool { return field(stored, playerErasing).Type != 0 }

func isPlayer(stored bson.Raw) bool { return stored != nil && !isTombstone(stored) }

func (f PlayerFields) shape() *shape {
	paths := storedPaths(playerAttributes, f.Paths)
	if f.AllAttributes {
		paths = []string{playerAttributes}
	}
	if f.CreatedAt {
		paths = append(paths, playerCreated)
	}
	if len(paths) == 0 {
		return playerExistence
	}
	return newShape(including(append(paths, playerErasing)...)).atMost(headBytes + attr.MaxBytes)
}

func decodePlayer(stored bson.Raw) *Player {
	if !isPlayer(stored) {
		return nil
	}
	return &Player{
		ID: string(text(field(stored, "_id"))), CreatedAt: moment(field(stored, playerCreated)),
		Attributes: decodeAttributes(field(stored, playerAttributes).Data),
	}
}

func encodePlayer(player *Player) bson.D {
	stored := doc("_id", player.ID, playerCreated, player.CreatedAt)
	if len(player.Attributes) > 0 {
		stored = append(stored, bson.E{Key: playerAttributes, Value: encodeAttribute(player.Attributes)})
	}
	return stored
}

// Player returns a player, or nil if there is none.
func (s *Store) Player(ctx context.Context, id string, fields PlayerFields) (*Player, error) {
	stored, err := s.load(ctx, s.players, fields.shape(), lookup{id: id})
	if err := cmp.Or(err, budget.Of(ctx).Take(memoryPerByte*len(stored))); err != nil {
		return nil, err
	}
	return decodePlayer(stored), nil
}

// Players returns, in order of id, up to limit players whose ids have the prefix and follow after.
func (s *Store) Players(ctx context.Context, prefix, after string, limit int, fields PlayerFields) ([]*Player, error) {
	beyondPrefix := prefix + strings.Repeat(string(utf8.MaxRune), inventory.MaxIDBytes/utf8.UTFMax+1)
	match := append(doc("_id", doc("$gte", prefix, "$gt", after, "$lt", beyondPrefix)), notErasing...)
	found, err := s.findAll(ctx, s.players, match,
		options.Find().SetProjection(fields.shape().projection).SetSort(doc("_id", 1)).
			SetLimit(int64(limit)).SetBatchSize(int32(limit)))
	players := make([]*Player, len(found))
	for i, stored := range found {
		if err := checkDocument(s.players, nil, stored); err != nil {
			return nil, err
		}
		players[i] = decodePlayer(stored)
	}
	return players, unavailableIfPassing(err)
}

// PlayerCount returns the number of players that MongoDB keeps with the collection, so that it reads none of them.
func (s *Store) PlayerCount(ctx context.Context) (int64, error) {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	count, err := s.players.EstimatedDocumentCount(ctx)
	return count, unavailableIfPassing(err)
}

// CreatePlayer adds a player, unless one with that id exists. It first finishes any erasure of that id.
func (s *Store) CreatePlayer(ctx context.Context, id string, attributes attr.Map) error {
	if err := inventory.CheckID("the player id", id); err != nil {
		return err
	}
	if err := attr.Check(attributes); err != nil {
		return err
	}
	for {
		erasing := false
		err := s.runOn(ctx, s.players, func(ctx context.Context) error {
			// This matches a player and changes nothing, or inserts one. A tombstone gives a duplicate key.
			_, err := s.players.UpdateOne(ctx, append(doc("_id", id), notErasing...),
				doc("$setOnInsert", encodePlayer(&Player{id, time.Now(), attributes})), options.UpdateOne().SetUpsert(true))
			erasing = err != nil
			return ignoreDuplicates(err)
		})
		if err != nil || !erasing {
			return err
		}
		if err := s.finishErasure(ctx, id); err != nil {
			return err
		}
	}
}

// UpdatePlayer edits a player's attributes. It returns PLAYER_NOT_FOUND if there is no such player.
func (s *Store) UpdatePlayer(ctx context.Context, id string, edits []attr.Edit) error {
	if err := attr.CheckEdits(edits); err != nil {
		return err
	}
	return s.runOn(ctx, s.players, func(ctx context.Context) error {
		for {
			if done, err := s.tryUpdatePlayer(ctx, id, edits); done || err != nil {
				return err
			}
		}
	})
}

var wholePlayer = newShape(including(playerAttributes, playerRevision, playerCreated, playerErasing))

// tryUpdatePlayer reads first because the size limit is on the result.
func (s *Store) tryUpdatePlayer(ctx context.Context, id string, edits []attr.Edit) (done bool, err error) {
	found, err := fetchInSession(ctx, s.players, wholePlayer, []lookup{{id: id}})
	if err != nil {
		return false, err
	}
	player := decodePlayer(found[0])
	if player == nil {
		return false, inventory.ErrNoPlayer(id)
	}
	edited, err := attr.Apply(player.Attributes, edits)
	if err != nil {
		return false, err
	}
	if err := attr.Check(edited); err != nil {
		return false, err
	}
	revision := integer(field(found[0], playerRevision))
	var m modifiers
	m.edit(playerAttributes, attr.Diff(player.Attributes, edited))
	m.set(playerRevision, revision+1)
	guard := doc("_id", id, playerCreated, player.CreatedAt, playerRevision, doc("$not", doc("$gt", revision)))
	result, err := s.players.UpdateOne(ctx, append(guard, notErasing...), m.document())
	return err == nil && result.MatchedCount == 1, err
}
