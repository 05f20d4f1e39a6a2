import type { Seq } from '#lib/rules';

const quote = JSON.stringify;

export const ARRIVED =
  'Another bot has sent you this. Your closing text is your reply, and reaches it by itself. If it needs none, close with [SILENT].';

export function replied(delivery: Seq, to: string): string {
  return `${quote(to)} has replied to your delivery ${delivery}. Your closing text does not go back to it.`;
}

export function failed(delivery: Seq, to: string, reason: string): string {
  return `Your delivery ${delivery} to ${quote(to)} failed: ${quote(reason)}`;
}
