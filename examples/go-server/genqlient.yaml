schema: ../../schema.graphqls
operations: [operations.graphql]
generated: generated.go
package: main
bindings:
  SafeInt: {type: int64}
