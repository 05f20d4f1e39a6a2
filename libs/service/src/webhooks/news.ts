import { WEBHOOK_TOPICS, type WebhookTopic } from '#lib/api';
import { excerpt } from '#lib/json';
import { readEventsAt, type Store } from '#lib/log';
import { iso, type LogEvent, type Seq } from '#lib/rules';
import { isTeamChat, type TeamEvent } from '#lib/team';

/** One thing to tell, in both formats. */
export interface News {
  type: WebhookTopic | 'webhook.test';
  timestamp: string;
  data: object;
  text: string;
}

const TOPICS = new Set<string>(WEBHOOK_TOPICS);

export function hasTopic(event: LogEvent): event is TeamEvent<WebhookTopic> & LogEvent {
  return TOPICS.has(event.type);
}

export async function eventAt(store: Store, stream: string, seq: Seq): Promise<LogEvent | undefined> {
  return (await readEventsAt(store, stream, [seq])).get(seq);
}

/** What a webhook is told of an event. Undefined if it is told nothing. */
export async function newsOf(
  store: Store,
  stream: string,
  team: string,
  event: TeamEvent<WebhookTopic>,
): Promise<News | undefined> {
  const { seq, chain } = event;
  const news = (data: object, text: string): News => ({
    type: event.type,
    timestamp: iso(event.time),
    data: { team, seq, chain: chain ?? undefined, ...data },
    text,
  });
  switch (event.type) {
    case 'chain.ended': {
      const started = (await eventAt(store, stream, chain ?? 0)) as TeamEvent<'chain.started'> | undefined;
      // Bots' chats, rooms, routines and deliveries run in chains too, and those are no results of the team's.
      if (!started || !isTeamChat(started.data.thread)) return undefined;
      const { thread, metadata } = started.data;
      const { status, result, reason, usage } = event.data;
      // A chain that failed has only its last message as a result, which may be the person's own.
      const said =
        result === null || status === 'failed' ? '' : typeof result === 'string' ? result : JSON.stringify(result);
      const how = status === 'settled' ? 'finished' : `ended as ${status}`;
      return news(
        { thread, metadata, status, result, reason, usage },
        lines(`${team} ${how} (chain ${chain}).`, reason, said),
      );
    }
    case 'routine.finished': {
      const { agent, name: routine, status, result, reason } = event.data;
      if (status === 'silent') return undefined;
      const how = status === 'answered' ? '' : ` ended as ${status}.`;
      return news({ agent, routine, status, result, reason }, lines(`[bot:${agent}] ${routine}${how}`, reason, result));
    }
    case 'approval.requested': {
      const { agent, thread, tool, arguments: args, warning, until } = event.data;
      return news(
        { approval: seq, agent, thread, tool, arguments: args, warning, until: iso(until) },
        lines(
          `${agent} in ${team} asks to use ${tool} (approval ${seq}).`,
          warning,
          excerpt(JSON.stringify(args), 1000),
        ),
      );
    }
    case 'attention.requested':
      return news(event.data, lines(`${team} needs you.`, event.data.text));
  }
}

function lines(...parts: (string | undefined)[]): string {
  return parts.filter(Boolean).join('\n');
}
