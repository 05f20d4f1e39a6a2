import type { Part } from '@a2a-js/sdk';
import type { PeerRunStatus } from '#lib/api';

/** Where a message's metadata has its depth. */
export const DEPTH_FIELD = 'muster.depth';

export function hasEnded({ status }: { status: PeerRunStatus }): boolean {
  return status !== 'running' && status !== 'waiting';
}

/** Data is given as JSON. A file is only named, since fetching it would be a request that the peer chose. */
export function textOfParts(parts: Part[]): string {
  const textOf = ({ content, filename }: Part): string => {
    if (content?.$case === 'text') return content.value;
    if (content?.$case === 'data') return JSON.stringify(content.value);
    return content?.$case === 'url' ? `[a file at ${content.value}]` : `[a file that was left out: ${filename}]`;
  };
  return parts.map(textOf).join('\n');
}
