import { ApolloClient, ApolloLink, HttpLink, InMemoryCache } from "@apollo/client";
import { GraphQLWsLink } from "@apollo/client/link/subscriptions";
import { OperationTypeNode } from "graphql";
import { createClient } from "graphql-ws";

/** Returns a client that subscribes over a WebSocket, and sends everything else over HTTP. */
export function connect(url: string, token: string): ApolloClient {
  const endpoint = `${url}/graphql`;
  const headers = { Authorization: `Bearer ${token}` };
  const socket = createClient({
    url: endpoint.replace(/^http/, "ws"),
    // A browser cannot set a WebSocket's headers, so the token goes in the first message.
    connectionParams: headers,
  });
  return new ApolloClient({
    cache: new InMemoryCache(),
    link: ApolloLink.split(
      ({ operationType }) => operationType === OperationTypeNode.SUBSCRIPTION,
      new GraphQLWsLink(socket),
      new HttpLink({ uri: endpoint, headers }),
    ),
  });
}
