schema: [schema.graphqls]
# Without a limit, each element of a list gets a goroutine at once. resolvers/charge.go has the same number.
exec: {filename: graph/executor.go, package: graph, worker_limit: 16}
model: {filename: graph/models.go, package: graph}

skip_mod_tidy: true
skip_validation: true
omit_complexity: true
omit_root_models: true
omit_slice_element_pointers: true
omit_gqlgen_version_in_file_notice: true

autobind: [satchel/resolvers/model]

models:
  ID: {model: github.com/99designs/gqlgen/graphql.ID}
  Int: {model: github.com/99designs/gqlgen/graphql.Int}
  Float: {model: satchel/resolvers/model.Float}
  SafeInt: {model: satchel/resolvers/model.SafeInt}
  BigInt: {model: github.com/99designs/gqlgen/graphql.String}
  JSON: {model: [satchel/resolvers/model.Object, satchel/resolvers/model.Value]}

  # Package resolvers writes these straight to JSON; see resolvers/writer.go.
  Item: {model: satchel/resolvers/model.Written}
  ItemEdge: {model: satchel/resolvers/model.Written}
  ItemConnection: {model: satchel/resolvers/model.Written}
  Prototype: {model: satchel/resolvers/model.Written}
  PrototypeConnection: {model: satchel/resolvers/model.Written}

  ChangeLink:
    model: satchel/inventory.Link
    fields: {playerId: {fieldName: Player}}
  ItemChange: {model: satchel/inventory.ItemChange}
  ItemState:
    model: satchel/inventory.Item
    fields: &itemFields {itemId: {fieldName: ID}, slot: {fieldName: EquippedIn}}
  ItemSnapshot:
    model: satchel/inventory.Item
    fields: *itemFields
  BalanceChange: {model: satchel/inventory.BalanceChange}
  Amount: {model: satchel/inventory.Amount}
  TradeStatus: {model: satchel/inventory.TradeStatus}
  PrototypeQuantity: {model: satchel/inventory.Kind}

  Job:
    model: satchel/store.Job
    fields: {census: {resolver: true}}
  JobKind: {model: satchel/store.JobKind}
  JobStatus: {model: satchel/store.JobStatus}
  JobResult: {model: satchel/store.JobResult}
  Census: {model: satchel/store.Census}
  CurrencyTotal: {model: satchel/store.CurrencyTotal}
  PrototypeTotal: {model: satchel/store.PrototypeTotal}

  Catalog:
    model: satchel/prototypes.Catalog
    fields: {playerMay: {resolver: true}, categories: {resolver: true}}
  CatalogRevision: {model: satchel/store.CatalogRevision}
  Container: {model: satchel/prototypes.Container}
  Currency: {model: satchel/prototypes.Currency}
  EquipmentSlot: {model: satchel/prototypes.Slot}
  Shop:
    model: satchel/prototypes.OpenShop
    fields: {offers: {resolver: true}}
  Offer:
    model: satchel/prototypes.Offer
    fields: {prototype: {resolver: true}, limit: {resolver: true}}
  Recipe: {model: satchel/prototypes.Recipe}
  Goods:
    model: satchel/prototypes.Goods
    fields: {items: {resolver: true}, tags: {resolver: true}, currencies: {resolver: true}}
  Bundle:
    model: satchel/prototypes.OpenBundle
    fields: {prototype: {resolver: true}, key: {resolver: true}, contents: {resolver: true}}
  LootTable:
    model: satchel/prototypes.Loot
    fields: {pity: {resolver: true}}
  Odds:
    model: satchel/prototypes.Odds
    fields: {prototype: {resolver: true}, currency: {resolver: true}, attributes: {resolver: true}}

  PrototypeInput:
    fields:
      name: {omittable: true}
      names: {omittable: true}
      category: {omittable: true}
      tags: {omittable: true}
      price: {omittable: true}
      maxStack: {omittable: true}
      tradable: {omittable: true}
      hidden: {omittable: true}
      expiresIn: {omittable: true}
      attributes: {omittable: true}
  ItemFilter: {model: satchel/inventory.Filter}
  PrototypeFilter: {model: satchel/inventory.PrototypeFilter}
  ItemQuantityInput: {model: satchel/inventory.Portion}
  PrototypeQuantityInput: {model: satchel/inventory.Kind}
  CurrencyAmountInput: {model: satchel/inventory.Amount}
  TradeGoodsInput: {model: satchel/inventory.Goods}

  AttributeFilter: {model: satchel/internal/attr.Filter}
  RequireInput: {model: satchel/inventory.Require}
  GrantItemInput: {model: satchel/inventory.GrantItem}
  RemoveItemInput: {model: satchel/inventory.RemoveItem}
  UpdateItemInput: {model: satchel/inventory.UpdateItem}
  RemoveItemsInput: {model: satchel/inventory.RemoveItems}
  ReplacePrototypeInput: {model: satchel/inventory.ReplacePrototype}
  AdjustBalanceInput: {model: satchel/inventory.AdjustBalance}
  SetBalanceInput: {model: satchel/inventory.SetBalance}
  ReclaimBalanceInput: {model: satchel/inventory.ReclaimBalance}
  BuyItemInput: {model: satchel/inventory.BuyItem}
  SellItemInput: {model: satchel/inventory.SellItem}
  CraftInput: {model: satchel/inventory.Craft}
  OpenItemInput: {model: satchel/inventory.OpenItem}
  SplitStackInput: {model: satchel/inventory.SplitStack}
  MergeStacksInput: {model: satchel/inventory.MergeStacks}
  EquipInput: {model: satchel/inventory.Equip}
  UnequipInput: {model: satchel/inventory.Unequip}
  AdjustCapacityInput: {model: satchel/inventory.AdjustCapacity}
  MoveItemInput: {model: satchel/inventory.MoveItem}
  TransferInput: {model: satchel/inventory.Transfer}
  ClaimMailInput: {model: satchel/inventory.ClaimMail}
  OfferTradeInput: {model: satchel/inventory.OfferTrade}
  AcceptTradeInput: {model: satchel/inventory.AcceptTrade}
  DeclineTradeInput: {model: satchel/inventory.DeclineTrade}
  CancelTradeInput: {model: satchel/inventory.CancelTrade}
