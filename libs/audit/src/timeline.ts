import { DEFAULT_PAGE, type Timeline, type TimelineEntry, type TimelineRequest } from '#lib/api';
import { listed, nearest } from '#lib/json';
import { iso, Refusal, type LogEvent, type Seq } from '#lib/rules';
import { EVENT_TYPES, fold } from '#lib/team';
import { eventsBetween, lastBy, parsePoint, type Log } from './log.js';
import { nameOf, sentenceFor } from './sentences.js';

/** A page ends after this many events even if none passed the filter, so that no request takes long. */
const MOST_SCANNED = 5000;
const PAGE_CHARACTERS = 2_000_000;

/** What events of many types say about whom they concern. */
type Parties = Partial<Record<'agent' | 'author' | 'from' | 'to' | 'owner' | 'name', unknown>>;

export function turnOf(event: LogEvent): Seq | undefined {
  const { turn } = event.data as { turn?: unknown };
  return typeof turn === 'number' ? turn : undefined;
}

/** The member whose turn each of these events belongs to, by turn. */
async function turnOwners(log: Log, events: LogEvent[]): Promise<Map<Seq | undefined, string>> {
  const here = new Map(events.map((event) => [event.seq, event]));
  const elsewhere = new Set(events.flatMap((event) => turnOf(event) ?? []).filter((turn) => !here.has(turn)));
  const starts = [...events, ...(await log.at([...elsewhere]))].filter(({ type }) => type === 'turn.started');
  return new Map(starts.map(({ seq, data }) => [seq, String((data as Parties).agent)]));
}

export async function narrate(log: Log, events: LogEvent[]): Promise<TimelineEntry[]> {
  const owners = await turnOwners(log, events);
  return events.map((event) => {
    const { seq, type, time, cause, actor, chain, data } = event;
    const { who = owners.get(turnOf(event)) ?? nameOf(actor), what, tone } = sentenceFor(event);
    return { seq, type, time: iso(time), cause, actor, chain, who, what, tone, data: data as object };
  });
}

function concerns({ type, who, data }: TimelineEntry, agent: string): boolean {
  const { agent: named, author, from, to, owner, name } = data as Parties;
  const parties = [who, named, author, from, to, owner, type.startsWith('member.') && name];
  return parties.some((party) => typeof party === 'string' && fold(party) === agent);
}

/** A misspelt type would give an empty timeline, which reads as "it never happened". */
function typesNamed(written: string): Set<string> {
  return new Set(
    written.split(',').flatMap((part) => {
      const wanted = part.trim().replace(/\.\*$/, '');
      const types = EVENT_TYPES.filter((type) => type === wanted || type.startsWith(`${wanted}.`));
      if (types.length > 0) return types;
      const nouns = new Set(EVENT_TYPES.map((type) => type.split('.')[0] ?? type));
      const guess = nearest(wanted, [...nouns, ...EVENT_TYPES]);
      const message = `No event has the type ${JSON.stringify(wanted)}. Did you mean "${guess}"? Nouns: ${listed(nouns)}.`;
      throw new Refusal('invalid', message);
    }),
  );
}

async function rangeOf(log: Log, { after = 0, since = 0, until }: Omit<TimelineRequest, 'team'>): Promise<[Seq, Seq]> {
  const last = await log.last();
  const [from, to] = [parsePoint(since), parsePoint(until ?? last)];
  return [
    Math.max(after, 'seq' in from ? from.seq - 1 : await lastBy(log, from.time - 1)),
    Math.min(last, 'seq' in to ? to.seq : await lastBy(log, to.time)),
  ];
}

export async function timeline(log: Log, request: Omit<TimelineRequest, 'team'>): Promise<Timeline> {
  const { limit = DEFAULT_PAGE, agent, chain } = request;
  const types = request.type === undefined ? undefined : typesNamed(request.type);
  const [after, end] = await rangeOf(log, request);
  const start = Math.max(after, (chain ?? 0) - 1);
  const isFiltered = (types ?? agent ?? chain) !== undefined;
  const stop = Math.min(end, start + (isFiltered ? MOST_SCANNED : limit));
  const items: TimelineEntry[] = [];
  const upTo = (through: Seq): Timeline => ({ items, next: through < end ? through : null, through });
  let characters = 0;
  for await (const events of eventsBetween(log, start, stop)) {
    const wanted = events.filter((event) => (!types || types.has(event.type)) && (!chain || event.chain === chain));
    for (const entry of await narrate(log, wanted)) {
      if (agent !== undefined && !concerns(entry, fold(agent))) continue;
      characters += JSON.stringify(entry.data).length;
      if (items.push(entry) === limit || characters > PAGE_CHARACTERS) return upTo(entry.seq);
    }
  }
  return upTo(Math.max(stop, request.after ?? 0));
}
