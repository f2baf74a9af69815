# What a player's own token may do besides read. A real game lists only what it needs.
playerMay: [arrange, buy, claim, craft, equip, open, remove, sell, trade, transfer]

containers:
  - {id: bag, capacity: 200}
  - {id: bank, capacity: 2000}

# Other players' transfers may take 50 of its slots.
mailbox: {capacity: 1000, gifts: 50}

currencies:
  - {id: gold, name: Gold, tradable: true}
  - {id: gems, name: Gems}

shops:
  - id: general
    name: General Store
    currency: gold
    stock: {categories: [weapon, armor, consumable, material], items: [treasure-chest, brass-key]}
    buyBackPercent: 50
    prices: {elixir: 80}
    limits:
      dragon-slayer: 1
      elixir: {count: 3, per: day}
  - id: premium
    name: Gem Emporium
    currency: gems
    prices: {starter-pack: 20, treasure-chest: 40, locked-coffer: 60, ember-ring: 65, lucky-charm: 25}
    limits:
      starter-pack: 1
      treasure-chest: {count: 10, per: week}
      locked-coffer: {count: 5, per: month}

recipes:
  - id: forge-iron-sword
    name: Forge an Iron Sword
    consumes: {items: {iron: 10}, currencies: {gold: 20}}
    produces: {items: {iron-sword: 1}}
  - id: brew-potion
    name: Brew a Healing Potion
    consumes: {tags: {herb: 2}}
    produces: {items: {potion: 1}}
  - id: fletch-arrows
    name: Fletch Arrows
    consumes: {items: {oak-plank: 1}, tags: {metal: 1}}
    produces: {items: {arrow: 20}}

bundles:
  - item: starter-pack
    contents: {items: {iron-sword: 1, oak-shield: 1, potion: 5}, currencies: {gold: 100}}
  - {item: treasure-chest, table: treasure}
  - {item: locked-coffer, key: brass-key, contents: {currencies: {gems: 5}}, table: gear}

lootTables:
  - id: treasure
    name: Treasure
    contents: {currencies: {gold: 25}}
    # A relic at least once in any ten chests.
    pity: 10
    entries:
      - {table: supplies, weight: 60, quantity: [1, 2]}
      - {table: gear, weight: 27}
      - {currency: gems, weight: 8, quantity: [1, 5]}
      - {table: relics, weight: 5, rare: true}
  - id: supplies
    name: Supplies
    rolls: 2
    entries:
      - {item: potion, weight: 4, quantity: [1, 3]}
      - {item: iron, weight: 3, quantity: [2, 6]}
      - {item: festival-cake, weight: 1}
      - {nothing: true, weight: 2}
  - id: gear
    name: Gear
    entries:
      - {item: iron-sword, weight: 5, attributes: {attack: [18, 26], origin: chest}}
      - {item: iron-helm, weight: 4, attributes: {defense: [12, 18], origin: chest}}
      - {item: steel-sabre, weight: 1, attributes: {attack: [40, 55], origin: chest}}
      # Retired, so it no longer drops.
      - {item: wooden-sword, weight: 5}
  - id: relics
    name: Relics
    entries:
      - {item: frost-blade, weight: 4, attributes: {attack: [100, 120], origin: chest}}
      - {item: dragon-slayer, weight: 1, attributes: {attack: [140, 170], origin: chest}}

slots:
  - {id: main-hand, name: Main hand, accepts: {categories: [weapon]}}
  - {id: off-hand, name: Off hand, accepts: {tags: [shield], items: [bronze-dagger]}}
  - {id: head, name: Head, accepts: {tags: [helmet]}}
  - {id: body, name: Body, accepts: {tags: [body]}}
  - {id: trinket, name: Trinket, accepts: {categories: [trinket]}}
