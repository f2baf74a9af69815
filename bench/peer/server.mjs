// What a studio might write instead of Satchel, tuned for speed: Fastify, Mercurius with compiled
// queries, $slice reads and modifier writes. It checks no tokens, stacks nothing and keeps no history.
// Usage: MONGO_URI=... node server.mjs PORT PROTOTYPES
import Fastify from 'fastify'
import { getArgumentValues } from 'graphql'
import mercurius from 'mercurius'
import { MongoClient, ObjectId } from 'mongodb'

/** @typedef {{ i: ObjectId, t: string, q: number, a: Record<string, number> }} Item */
/** @typedef {{ _id: string, n: number, v: number, items: Item[] }} Inventory */
/** @typedef {import('graphql').GraphQLResolveInfo} Info */
/** @typedef {{ itemId: string, prototypeId: string, attributes: Item['a'], increment: Item['a'] }} Input */
/** @typedef {{ playerId: string, input: Input }} Arguments */

const CAPACITY = 1000
const [port, prototypeCount] = process.argv.slice(2).map(Number)

const catalog = new Map()
for (let n = 0; n < prototypeCount; n++) catalog.set(`item${n}`, { id: `item${n}`, name: `Item number ${n}`, price: n })

const client = new MongoClient(process.env.MONGO_URI ?? '')
await client.connect()
/** @type {import('mongodb').Collection<Inventory>} */
const inventories = client.db('peer').collection('inventories')

/**
 * The $slice for the one items field that the query selects.
 * @param {Info} info
 */
function windowOf(info) {
  const definition = /** @type {import('graphql').GraphQLObjectType} */ (info.returnType).getFields().items
  const node = info.fieldNodes[0].selectionSet?.selections.find((field) => 'name' in field && field.name.value === 'items')
  if (!node) return 0
  // A compiled query passes the variables as a plain map, but graphql 17 expects them under `coerced`.
  const variables = info.variableValues.coerced ? info.variableValues : { sources: {}, coerced: { ...info.variableValues } }
  const { first, last } = getArgumentValues(definition, /** @type {import('graphql').FieldNode} */ (node), variables)
  return last ? -Number(last) : Number(first)
}

/**
 * @param {import('mongodb').Filter<Inventory>} filter
 * @param {import('mongodb').Document} modifiers
 */
async function change(filter, modifiers) {
  const after = await inventories.findOneAndUpdate(filter, modifiers, { returnDocument: 'after', projection: { _id: 0, n: 1, v: 1 } })
  if (!after) throw new Error('refused')
  return { itemCount: after.n, version: after.v }
}

const app = Fastify()
await app.register(mercurius, {
  jit: 1,
  schema: `
    scalar JSON
    type Query { inventory(playerId: ID!): Inventory }
    type Mutation {
      grantItem(playerId: ID!, input: GrantItemInput!): Receipt
      removeItem(playerId: ID!, input: RemoveItemInput!): Receipt
      updateItem(playerId: ID!, input: UpdateItemInput!): Receipt
    }
    type Inventory { itemCount: Int! items(first: Int, last: Int): Page! }
    type Page { nodes: [Item!]! }
    type Item { id: ID! int(key: String!): Int prototype: Prototype! }
    type Prototype { name: String! price: Int }
    type Receipt { version: Int! itemCount: Int! }
    input GrantItemInput { prototypeId: ID! attributes: JSON }
    input RemoveItemInput { itemId: ID! }
    input UpdateItemInput { itemId: ID! increment: JSON }`,
  resolvers: {
    Query: {
      /** @type {(root: unknown, args: Arguments, context: unknown, info: Info) => Promise<unknown>} */
      async inventory(_root, { playerId }, _context, info) {
        const found = await inventories.findOne({ _id: playerId }, { projection: { _id: 0, n: 1, items: { $slice: windowOf(info) } } })
        return found && { itemCount: found.n, items: { nodes: found.items } }
      },
    },
    Item: {
      id: (/** @type {Item} */ item) => item.i.toHexString(),
      int: (/** @type {Item} */ item, /** @type {{ key: string }} */ { key }) => item.a[key],
      prototype: (/** @type {Item} */ item) => catalog.get(item.t),
    },
    /** @type {Record<string, (root: unknown, args: Arguments) => Promise<unknown>>} */
    Mutation: {
      grantItem(_root, { playerId, input }) {
        const item = { i: new ObjectId(), t: input.prototypeId, q: 1, a: input.attributes }
        return change({ _id: playerId, n: { $lt: CAPACITY } }, { $inc: { v: 1, n: 1 }, $push: { items: item } })
      },
      removeItem(_root, { playerId, input }) {
        const id = new ObjectId(input.itemId)
        return change({ _id: playerId, 'items.i': id }, { $inc: { v: 1, n: -1 }, $pull: { items: { i: id } } })
      },
      updateItem(_root, { playerId, input }) {
        const amounts = Object.entries(input.increment).map(([key, amount]) => [`items.$.a.${key}`, amount])
        return change({ _id: playerId, 'items.i': new ObjectId(input.itemId) }, { $inc: { v: 1, ...Object.fromEntries(amounts) } })
      },
    },
  },
})
await app.listen({ host: '127.0.0.1', port })
