package prototypes

import (
	"slices"
	"strings"
)

// MaxCapacity is the most slots that a container may have.
const MaxCapacity = 100_000

// DefaultContainer is the container meant where none is named.
const DefaultContainer = "bag"

// playerActions are the words that playerMay accepts.
var playerActions = []string{"arrange", "buy", "claim", "craft", "equip", "open", "remove", "sell", "trade", "transfer"}

// Settings is what catalog.yaml says about the game.
type Settings struct {
	// PlayerMay lists what a player's own token may do besides read.
	PlayerMay []string `json:"playerMay,omitempty"`
	// Containers defaults to one: bag, with 1,000 slots.
	Containers []Container `json:"containers"`
	// Currencies defaults to one: gold.
	Currencies []Currency `json:"currencies"`
	Shops      []Shop     `json:"shops,omitempty"`
	Recipes    []Recipe   `json:"recipes,omitempty"`
	// Mailbox is nil for the defaults.
	Mailbox    *MailboxSettings `json:"mailbox,omitempty"`
	LootTables []LootTable      `json:"lootTables,omitempty"`
	Bundles    []Bundle         `json:"bundles,omitempty"`
	Slots      []Slot           `json:"slots,omitempty"`
}

// Container is a kind of inventory that every player has.
type Container struct {
	ID       string `json:"id"`
	Capacity int    `json:"capacity"`
}

// Currency is a kind of balance. Its Name defaults to its ID. It is bound to its owner unless Tradable.
type Currency struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Tradable bool   `json:"tradable,omitempty"`
}

// withDefaults returns a complete copy that shares no memory with s.
func (s Settings) withDefaults() Settings {
	s.PlayerMay = slices.Compact(slices.Sorted(slices.Values(s.PlayerMay)))
	s.Containers, s.Currencies = slices.Clone(s.Containers), slices.Clone(s.Currencies)
	if len(s.Containers) == 0 {
		s.Containers = []Container{{ID: DefaultContainer, Capacity: 1000}}
	}
	if len(s.Currencies) == 0 {
		s.Currencies = []Currency{{ID: "gold", Name: "Gold", Tradable: true}}
	}
	for i, currency := range s.Currencies {
		if currency.Name == "" {
			s.Currencies[i].Name = currency.ID
		}
	}
	s.Mailbox = s.Mailbox.canonical()
	s.Shops = mapped(s.Shops, func(shop Shop) Shop { return shop.withDefaults(s.Containers) })
	s.Recipes, s.Slots = mapped(s.Recipes, Recipe.withDefaults), mapped(s.Slots, Slot.withDefaults)
	s.LootTables, s.Bundles = mapped(s.LootTables, LootTable.withDefaults), mapped(s.Bundles, Bundle.clone)
	return s
}

// checkSettings checks the settings, and their references into the catalog.
func (v *validator) checkSettings() {
	settings := v.catalog.settings
	for _, action := range settings.PlayerMay {
		if !slices.Contains(playerActions, action) {
			v.inSettings("playerMay", -1)("playerMay: %q is not one of %s", action, strings.Join(playerActions, ", "))
		}
	}
	containers, currencies, shops, recipes := idSet{}, idSet{}, idSet{}, idSet{}
	for i, container := range settings.Containers {
		report := containers.declare("container", container.ID, v.inSettings("containers", i))
		checkBetween("capacity", container.Capacity, 1, MaxCapacity, report)
		if container.ID == Mailbox {
			report("every player has a mailbox already; size it with the setting `mailbox: {capacity: %d, gifts: %d}`",
				defaultMailboxCapacity, defaultGiftSlots)
		}
	}
	for i, currency := range settings.Currencies {
		checkText(currency.Name, currencies.declare("currency", currency.ID, v.inSettings("currencies", i)))
	}
	v.checkMailbox()
	for i, shop := range settings.Shops {
		v.checkShop(i, shop, containers, shops.declare("shop", shop.ID, v.inSettings("shops", i)))
	}
	for i, recipe := range settings.Recipes {
		v.checkRecipe(recipe, recipes.declare("recipe", recipe.ID, v.inSettings("recipes", i)))
	}
	v.checkLootTables()
	v.checkBundles()
	v.checkSlots()
}

// resolveSettings turns checked settings into the catalog's lookups, and refuses what only shows then.
func (v *validator) resolveSettings() {
	v.resolveShops()
	v.refuseArbitrage()
	v.resolveRecipes()
	v.resolveLoot()
	v.resolveBundles()
}
