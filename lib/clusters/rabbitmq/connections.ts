import { z } from 'zod';
import type { ClientConnection, ConnectionsFacet } from '../queue-facets';
import { clientProperties, columnsOf, connection } from './answers';
import { at, type Management } from './management';

export async function listConnections(management: Management): Promise<ClientConnection[]> {
  const columns = columnsOf(connection, { client_properties: clientProperties });
  return (await management.get(`connections?columns=${columns}`, z.array(connection))).map((each) => ({
    name: each.name,
    vhost: each.vhost,
    label: each.client_properties?.connection_name ?? null,
    user: each.user,
    node: each.node,
    protocol: each.protocol ?? null,
    tls: each.ssl ?? null,
    state: each.state ?? null,
    channels: each.channels ?? null,
    connectedAtMs: each.connected_at ?? null,
  }));
}

export function connectionsFacet(management: Management): ConnectionsFacet {
  return {
    list: () => listConnections(management),
    // The client is told the reason, which travels in a header and then in a short string.
    close: (name, reason) =>
      management.change({
        method: 'DELETE',
        path: at`connections/${name}`,
        headers: { 'x-reason': reason.replace(/[^ -~]/g, '?').slice(0, 200) },
      }),
  };
}
