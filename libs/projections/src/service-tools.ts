import { qualified, type AccountEvent, type ServiceTool, type ToolOffer } from '#lib/account';
import type { ReadTable, Store } from '#lib/log';
import type { Seq } from '#lib/rules';
import type { Projection } from '#lib/runtime';

export const SERVICE_TOOLS: ReadTable = { name: 'service_tools', key: ['name'], set: ['offer', 'version', 'status'] };

export const serviceTools: Projection<AccountEvent> = ({ type, data, seq }, rows) => {
  if (type === 'tool.offered')
    rows.put(SERVICE_TOOLS, { name: data.name, offer: JSON.stringify(data), version: seq, status: 'gated' });
  if (type === 'tool.trusted') rows.put(SERVICE_TOOLS, { name: data.name, status: data.trusted ? 'trusted' : 'gated' });
  if (type === 'tool.withdrawn') rows.put(SERVICE_TOOLS, { name: data.name, status: 'withdrawn' });
};

/** The tools on offer in an account's stream, by name: the services', those of one team's MCP servers, or all. */
export async function readServiceTools(
  store: Store,
  stream: string,
  of: 'services' | { team: string } | 'all',
): Promise<ServiceTool[]> {
  const prefix = typeof of === 'string' ? '' : qualified(of.team, '');
  const rows = await store.sql<{ offer: string; version: Seq; status: string }>`
    SELECT offer, version, status FROM service_tools WHERE stream = ${stream} AND status <> 'withdrawn'
      AND substr(name, 1, ${[...prefix].length}) = ${prefix} AND name NOT LIKE ${of === 'services' ? '%/%' : ''}
    ORDER BY name`;
  return rows.map(({ offer, version, status }) => ({
    ...(JSON.parse(offer) as ToolOffer),
    version,
    trusted: status === 'trusted',
  }));
}
