schema: [schema.graphqls]
exec: {filename: graph/executor.go, package: graph}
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
  JSON: {model: [satchel/resolvers/model.Object, satchel/resolvers/model.Value]}

  # Package resolvers writes these straight to JSON; see resolvers/writer.go.
  Item: {model: satchel/resolvers/model.Written}
  ItemEdge: {model: satchel/resolvers/model.Written}
  ItemConnection: {model: satchel/resolvers/model.Written}
  Prototype: {model: satchel/resolvers/model.Written}
  PrototypeConnection: {model: satchel/resolvers/model.Written}

  ItemChange: {model: satchel/inventory.ItemChange}
  ItemState: {model: satchel/inventory.Item}

  AttributeFilter: {model: satchel/internal/attr.Filter}
  RequireInput: {model: satchel/inventory.Require}
  GrantItemInput: {model: satchel/inventory.GrantItem}
  RemoveItemInput: {model: satchel/inventory.RemoveItem}
  UpdateItemInput: {model: satchel/inventory.UpdateItem}
