package main

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"

	"github.com/Khan/genqlient/graphql"
)

type reward struct {
	item           string
	quantity, gold int64
}

var rewards = map[string]reward{
	"rats":   {item: "potion", quantity: 3, gold: 50},
	"dragon": {item: "dragon-slayer", quantity: 1, gold: 1000},
}

// payout is what the game tells a player who has finished a quest.
type payout struct {
	Item  string `json:"item"`
	Owned int64  `json:"owned"`
	Gold  int64  `json:"gold"`
	// Replayed is true when an earlier attempt had already paid.
	Replayed bool `json:"replayed"`
}

func newGame(satchel graphql.Client) http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("POST /players/{player}/quests/{quest}", func(w http.ResponseWriter, r *http.Request) {
		quest := r.PathValue("quest")
		if _, exists := rewards[quest]; !exists {
			http.Error(w, "no such quest", http.StatusNotFound)
			return
		}
		paid, err := pay(r.Context(), satchel, r.PathValue("player"), quest)
		switch {
		case err == nil:
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(paid)
		case codeOf(err) == "INVENTORY_FULL":
			http.Error(w, "make room in your bag first", http.StatusConflict)
		default:
			slog.Error("pay a reward", "error", err)
			http.Error(w, "the reward is not confirmed; claiming it again is safe", http.StatusBadGateway)
		}
	})
	return routes
}

func pay(ctx context.Context, satchel graphql.Client, player, quest string) (payout, error) {
	if _, err := createPlayer(ctx, satchel, player); err != nil {
		return payout{}, err
	}
	// The key names the event and not the attempt, so it also holds after a restart of this server.
	// Keys belong to one inventory, so it need not name the player.
	key, due := "quest:"+quest, rewards[quest]
	granted, err := grantReward(ctx, satchel, player, due.item, due.quantity, due.gold, key)
	if err != nil {
		return payout{}, err
	}
	bag := granted.Apply.Inventory
	return payout{Item: due.item, Owned: bag.Owned, Gold: bag.Gold, Replayed: granted.Apply.Replayed}, nil
}
