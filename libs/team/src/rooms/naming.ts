import { mentionsIn, MOST_UNKNOWN, proseIn, type Names, type Occurrence } from '../chat/find-mentions.js';
import { isLocal, readAddress } from '../deliveries/addresses.js';
import { EVERYONE, fold, USER } from '../roster/names.js';

/** Whom a message in a room names. Seats are given by address. */
export interface Naming {
  /** In order. The value says whether the last word on that seat was to stop. */
  seats: Map<string, boolean>;
  /** The same for `@all`, if it is there. A seat that is named too goes by its own name. */
  everyone: boolean | undefined;
  user: boolean;
  unknown: string[];
}

const WORD = '(?:stop|halt|pause)';
const [BEGINS, ENDS] = [String.raw`(?<![\p{L}\p{N}\p{M}'’-])`, String.raw`(?![\p{L}\p{N}\p{M}'’]|[-_]+[\p{L}\p{N}])`];
const GAP = String.raw`[\p{Zs}\t*_,:，：]`;
const STOP_WORDS = new RegExp(WORD, 'giu');
const LEADS = new RegExp(`^${GAP}+${WORD}${ENDS}`, 'u');
const TRAILS = new RegExp(`${BEGINS}${WORD}${GAP}+$`, 'u');
/** In "@ann stop, @bob go on" the word is ann's alone. */
const IS_SPOKEN_FOR = new RegExp(`^${GAP}+${WORD}[*_]*[,，]${GAP}*$`, 'u');
const NEGATION = /\b(?:not|never|no|nobody|without|cannot|dont|doesnt|didnt|wont|cant|shouldnt)\b|n['’]t\b/;
const CLAUSE_END = /[.,;:!?\n，。；：！？–—]|\b(?:but|so|then)\b/;
// An apostrophe neither opens nor closes a quotation. None runs past a line, or past the next opening mark.
const QUOTED =
  /"[^"\n]*"|[“„][^“”„\n]*[”“]|«[^«»\n]*»|「[^「」\n]*」|(?<![\p{L}\p{N}])['‘](?:[^'‘’\n]|(?<=\p{L})['’](?=\p{L}))*['’](?![\p{L}\p{N}])/gu;

/** A seat goes by its address, and by its bare name where no other seat has a better claim to that. */
function namesOf(addresses: string[], home: string): Names<{ name: string }> {
  const seats = addresses.map((name) => ({ name, address: readAddress(name, home) }));
  const members = new Map<string, { name: string }>();
  for (const seat of seats) {
    const bare = fold(seat.address.name);
    if (seats.filter(({ address }) => fold(address.name) === bare).length === 1) members.set(bare, seat);
    if (isLocal(seat.address)) members.set(fold(`${home}/${seat.name}`), seat);
    members.set(fold(seat.name), seat);
  }
  return { members, nameLengths: [...new Set([...members.keys()].map(({ length }) => length))].sort((a, b) => b - a) };
}

/** Whether "stop", "halt" or "pause" stands right before or after the mention, and is meant. */
function isStopped({ before, after }: Occurrence<unknown>, previous: Occurrence<unknown> | undefined): boolean {
  if (LEADS.test(after)) return true;
  const lead = before.slice(-200).toLowerCase();
  const word = TRAILS.exec(lead);
  if (!word || (previous && IS_SPOKEN_FOR.test(previous.after))) return false;
  return !NEGATION.test(lead.slice(0, word.index).split(CLAUSE_END).at(-1) ?? '');
}

export function readNaming(addresses: string[], home: string, text: string): Naming {
  const naming: Naming = { seats: new Map(), everyone: undefined, user: false, unknown: [] };
  if (!/[@＠]/.test(text)) return naming;
  const names = namesOf(addresses, home);
  const prose = proseIn(text).replace(QUOTED, (quote) =>
    quote.replace(STOP_WORDS, (word, at: number) => (isInName(quote, at) ? word : '…')),
  );
  const found = mentionsIn(names, prose);
  for (const [at, mention] of found.entries()) {
    const { name, member } = mention;
    if (member) naming.seats.set(name, isStopped(mention, found[at - 1]));
    else if (EVERYONE.includes(name)) naming.everyone = isStopped(mention, found[at - 1]);
    else if (name === USER) naming.user = true;
    else if (naming.unknown.length < MOST_UNKNOWN && !naming.unknown.includes(name)) naming.unknown.push(name);
  }
  return naming;
}

/** A bot may be called "pitstop". */
function isInName(text: string, at: number): boolean {
  return /[@＠][^\s,:，：]*$/.test(text.slice(Math.max(0, at - 130), at));
}
