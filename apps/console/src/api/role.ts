import { useRead } from './queries.js';

const RANKS = ['viewer', 'service', 'member', 'owner'] as const;

/** Whether to offer what needs this role. The server decides, so this only spares people a refusal. */
export function useMay(role: (typeof RANKS)[number]): boolean {
  const own = useRead('token.self', {}, { fixed: true }).data?.role;
  return RANKS.findIndex((rank) => rank === own) >= RANKS.indexOf(role);
}
