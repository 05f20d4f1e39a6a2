import { fold, memberNameProblem, nameProblem } from '../roster/names.js';

/** Where a bot is found. With neither `team` nor `peer`, it is a member of the team at hand. */
export interface BotAddress {
  name: string;
  team?: string;
  peer?: true;
}

const PEER = 'peer:';

/** Reads `name`, `team/name` or `peer:name` as it is meant in the team `home`. No name holds an "@", a "/" or a ":". */
export function readAddress(written: string, home: string): BotAddress {
  const text = written.trim().replace(/^[@＠]/, '');
  if (text.slice(0, PEER.length).toLowerCase() === PEER) return { name: text.slice(PEER.length), peer: true };
  const slash = text.indexOf('/');
  if (slash < 0) return { name: text };
  const [team, name] = [text.slice(0, slash), text.slice(slash + 1)];
  return fold(team) === fold(home) ? { name } : { name, team };
}

export function writeAddress({ name, team, peer }: BotAddress): string {
  return peer ? `${PEER}${name}` : team === undefined ? name : `${team}/${name}`;
}

export function isLocal({ team, peer }: BotAddress): boolean {
  return team === undefined && !peer;
}

export function isWellFormed({ name, team }: BotAddress): boolean {
  return !memberNameProblem(name) && (team === undefined || !nameProblem(team));
}
