import { excerpt, fairLength, type Json } from '#lib/json';
import { findMessages, readLastRead, readMissed, type TeamHost } from '#lib/projections';
import type { ChatReadArguments, TeamEvent, Turn } from '#lib/team';

const MOST_CHARACTERS = 60_000;

/** `team_chat_read`. A message is unread if it named the agent without waking it, since the agent last read the chat. */
export async function readChat(
  host: TeamHost,
  { member, chain }: Turn,
  { before, limit = 20 }: ChatReadArguments,
): Promise<Json> {
  // Models that fill in every argument write 0 for "from the end".
  const found = await findMessages(host, chain.thread, {
    before: before === 0 ? undefined : before,
    limit,
    latest: true,
  });
  const messages = (await host.journal.at(found)) as TeamEvent<'message.posted'>[];
  const after = Math.max(await readLastRead(host, member, chain.thread), (messages[0]?.seq ?? 1) - 1);
  const unread = new Set(await readMissed(host, member, chain.thread, { after }));
  const length = fairLength(
    messages.map(({ data }) => data.text),
    MOST_CHARACTERS,
  );
  return messages.map(({ seq, data }) => ({
    id: seq,
    ...(data.notice ? { notice: true } : { from: data.author }),
    text: excerpt(data.text, length),
    ...(unread.has(seq) && { unread: true }),
  }));
}
