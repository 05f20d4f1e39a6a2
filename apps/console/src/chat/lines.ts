import type { ApprovalView, MessageView, WireEvent } from '#lib/client';

export type EventOf<Type extends WireEvent['type']> = Extract<WireEvent, { type: Type }>;

export type Mention = EventOf<'mention.recorded'>['data'] & {
  seq: number;
  /** What became of a deferred wake. */
  then?: 'woken' | 'cancelled';
};

export interface ToolUse {
  agent: string;
  name: string;
  arguments: object;
  status: EventOf<'tool.finished'>['data']['status'] | 'open' | 'gated';
  result?: string;
}

const NOTED = [
  'ack.sent',
  'ack.verified',
  'ack.missed',
  'call.failed',
  'fallback.chosen',
  'transcript.compacted',
] as const;
export type Noted = EventOf<(typeof NOTED)[number] | 'turn.held' | 'turn.ended'>;

export type Line = { key: string; seq: number; time: string } & (
  | { kind: 'message'; message: MessageView; mentions: Mention[] }
  | { kind: 'tool'; tool: ToolUse }
  | { kind: 'approval'; approval: ApprovalView }
  | { kind: 'note'; event: Noted; agent: string }
);

/** What these tools did is a line of its own. */
const SPEAKING = ['team_chat_send', 'ack_send', 'ack_verify'];

export interface Known {
  team: string;
  messages: MessageView[];
  /** The events of the thread's chains, in any order and with repeats. */
  events: WireEvent[];
  /** The thread's open gates, however long ago they were opened. */
  gates: ApprovalView[];
}

export interface Told {
  lines: Line[];
  /** Who has a turn open. */
  busy: string[];
}

/** Tells a conversation. History and the live feed overlap, so everything is keyed by its place in the log. */
export function tell({ team, messages, events, gates }: Known): Told {
  const lines = new Map<string, Line>();
  const agents = new Map<number, string>();
  const openTurns = new Set<number>();
  const openTools = new Map<number, ToolUse[]>();
  const gated = new Map<number, ToolUse>();
  const mentions = new Map<number, Mention>();
  const addMessage = (message: MessageView): unknown => {
    const { id: seq, time } = message;
    return (
      lines.has(`${seq}`) || lines.set(`${seq}`, { key: `${seq}`, seq, time, kind: 'message', message, mentions: [] })
    );
  };
  const addGate = (approval: ApprovalView): unknown => {
    const { id: seq, requested_at: time } = approval;
    return lines.set(`${seq}`, { key: `${seq}`, seq, time, kind: 'approval', approval: { ...approval } });
  };
  const note = (event: Noted): unknown => {
    const { seq, time, data } = event;
    const agent = ('turn' in data && agents.get(data.turn)) || ('agent' in data ? data.agent : '');
    return lines.set(`${seq}`, { key: `${seq}`, seq, time, kind: 'note', event, agent });
  };
  const settle = (wakes: number[], then: Mention['then']): void => {
    for (const mention of wakes.flatMap((wake) => mentions.get(wake) ?? [])) mention.then ??= then;
  };
  messages.forEach(addMessage);
  gates.forEach(addGate);

  const ordered = [...new Map(events.map((event) => [event.seq, event])).values()].sort((a, b) => a.seq - b.seq);
  for (const event of ordered) {
    const { seq, time } = event;
    const chain = event.chain ?? 0;
    switch (event.type) {
      case 'message.posted':
        addMessage({ ...event.data, id: seq, chain, time });
        break;
      case 'mention.recorded': {
        const [line, mention] = [lines.get(`${event.data.message}`), { ...event.data, seq }];
        mentions.set(seq, mention);
        if (line?.kind === 'message') line.mentions.push(mention);
        break;
      }
      case 'cooldown.ended':
        settle(event.data.wakes, 'woken');
        break;
      case 'wakes.cancelled':
        settle(event.data.wakes, 'cancelled');
        break;
      case 'turn.started':
        agents.set(seq, event.data.agent);
        openTurns.add(seq);
        break;
      case 'model.answered': {
        const { agent, parts, turn } = event.data;
        const tools = parts.flatMap((part): ToolUse[] =>
          part.type === 'tool' ? [{ agent, name: part.name, arguments: part.arguments, status: 'open' }] : [],
        );
        agents.set(turn, agent);
        openTools.set(turn, [...tools]);
        tools.forEach((tool, at) => lines.set(`${seq}.${at}`, { key: `${seq}.${at}`, seq, time, kind: 'tool', tool }));
        break;
      }
      case 'tool.returned': {
        const tool = openTools.get(event.data.turn)?.[0];
        if (tool) tool.result = event.data.result;
        break;
      }
      case 'tool.finished': {
        const tool = openTools.get(event.data.turn)?.shift();
        if (tool) Object.assign(tool, { status: event.data.status, result: event.data.result ?? tool.result });
        break;
      }
      case 'approval.requested': {
        const tool = openTools.get(event.data.turn)?.[0];
        if (tool) gated.set(seq, Object.assign(tool, { status: 'gated' }));
        addGate({
          ...event.data,
          id: seq,
          team,
          chain,
          requested_at: time,
          expires_at: new Date(event.data.until).toISOString(),
        });
        break;
      }
      case 'approval.decided': {
        const tool = gated.get(event.data.approval);
        if (tool?.status === 'gated') tool.status = 'open';
        const line = lines.get(`${event.data.approval}`);
        if (line?.kind === 'approval') line.approval.decided = { ...event.data, id: event.data.approval };
        break;
      }
      case 'turn.held':
        if (event.data.reason === 'budget') note(event);
        break;
      case 'turn.ended':
        openTurns.delete(event.data.turn);
        for (const tool of openTools.get(event.data.turn) ?? []) tool.status = 'skipped';
        if (event.data.outcome === 'stopped') note(event);
        break;
      case 'call.failed':
        if (event.data.kind === 'retryable') note(event);
        break;
      default:
        if (NOTED.some((type) => type === event.type)) note(event as Noted);
    }
  }
  const isTwice = (line: Line): boolean =>
    line.kind === 'tool' && line.tool.status === 'ok' && SPEAKING.includes(line.tool.name);
  return {
    lines: [...lines.values()].filter((line) => !isTwice(line)).sort((a, b) => a.seq - b.seq),
    busy: [...new Set([...openTurns].flatMap((turn) => agents.get(turn) ?? []))],
  };
}
