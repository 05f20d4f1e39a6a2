import type { Change, Diff, Moment, Point } from '#lib/api';
import { canonicalJson, isJsonObject, type JsonObject } from '#lib/json';
import { isSettled, type TaskStatus } from '#lib/team';
import type { Log } from './log.js';
import { showBoth } from './moment.js';

type Thing = [name: string, fields: object];

function spread(prefix: string, fields: unknown): object {
  return Object.fromEntries(Object.entries(fields ?? {}).map(([key, value]) => [`${prefix}.${key}`, value]));
}

/** A moment as named things with flat fields, by section. A thing's key tells apart those that read alike. */
function thingsOf(moment: Moment): Record<string, Map<string, Thing>> {
  const keyed = <T>(list: T[], key: (item: T) => unknown, thing: (item: T) => Thing): Map<string, Thing> =>
    new Map(list.map((item) => [JSON.stringify(key(item)), thing(item)]));
  const numbered = <T extends { id: number }>(list: T[]): Map<string, Thing> =>
    keyed(
      list,
      ({ id }) => id,
      ({ id, ...fields }) => [String(id), fields],
    );
  const settings = Object.entries(moment.settings).map(([key, value]) =>
    isJsonObject(value) ? spread(key, value) : { [key]: value },
  );
  const team = Object.assign({ paused: moment.paused, spent: moment.spent }, ...settings) as object;
  return {
    team: new Map(moment.name === null ? [] : [['', [moment.name, team]]]),
    members: keyed(
      moment.members,
      ({ name }) => name,
      ({ name, profile, memory, doing, paused }) => [
        name,
        { ...profile, name: undefined, paused, doing: doing.join('; ') || 'idle', ...spread('memory', memory) },
      ],
    ),
    chains: numbered(moment.chains),
    state: keyed(
      moment.state,
      ({ key, thread }) => [key, thread],
      ({ key, thread, ...fields }) => [thread === undefined ? key : `${key} in ${thread}`, fields],
    ),
    cooldowns: keyed(
      moment.cooldowns,
      ({ from, to, thread }) => [from, to, thread],
      ({ from, to, thread, ...fields }) => [`${from} → ${to} in ${thread}`, fields],
    ),
    tasks: numbered(moment.tasks),
    gates: numbered(moment.gates),
  };
}

/** The fields that `other` lacks, or has with another value. */
function unlike(fields: object, other: object = {}): JsonObject {
  const theirs = new Map(Object.entries(other));
  const differs = ([key, value]: [string, unknown]): boolean =>
    value !== undefined && canonicalJson(value) !== canonicalJson(theirs.get(key));
  return Object.fromEntries(Object.entries(fields).filter(differs));
}

export async function diff(log: Log, from: Point, to: Point | undefined): Promise<Diff> {
  const [first, second] = await showBoth(log, from, to);
  // A settled task leaves a moment when it is archived, which is no change to it.
  const [kept, later] = [new Set(second.tasks.map(({ id }) => id)), thingsOf(second)];
  first.tasks = first.tasks.filter(
    ({ id, status }) => kept.has(id) || !isSettled(status as TaskStatus) || second.seq < first.seq,
  );
  const changes = Object.entries(thingsOf(first)).flatMap(([section, olds]) => {
    const news = later[section] ?? new Map<string, Thing>();
    return [...new Map([...olds, ...news])].flatMap(([key, [name]]): Change[] => {
      const [old, now] = [olds.get(key)?.[1], news.get(key)?.[1]];
      // Nearly everything is unchanged, which this finds many times faster.
      if (JSON.stringify(old) === JSON.stringify(now)) return [];
      const change = { section, name, before: old && unlike(old, now), after: now && unlike(now, old) };
      return Object.keys({ ...change.before, ...change.after }).length > 0 ? [change] : [];
    });
  });
  return { from: first.seq, to: second.seq, changes };
}
