import MarkdownIt from 'markdown-it';
import { MAX_NESTING } from '#lib/json';
import { EVERYONE, fold, USER } from '../roster/names.js';
import type { Member, Team } from '../team.js';

/** `name` is the member's own spelling, a reserved word, or the unknown word as it was written. */
export interface Mention {
  name: string;
  member: Member | undefined;
}

/** Those who can be mentioned: a team's members, or a room's seats. */
export interface Names<Named> {
  /** By folded name. */
  members: ReadonlyMap<string, Named>;
  /** Longest first. */
  nameLengths: number[];
}

export interface Occurrence<Named> {
  name: string;
  member: Named | undefined;
  /** The prose since the @ before it. */
  before: string;
  /** The beginning of the prose up to the next @, folded. */
  after: string;
}

export const MOST_UNKNOWN = 10;
const RESERVED = [USER, ...EVERYONE];

// Emphasis stays in the text, so that a name such as __proto__ survives. Escapes stay tokens of their own.
const markdown = new MarkdownIt('commonmark', { html: false, maxNesting: MAX_NESTING }).disable([
  'emphasis',
  'text_join',
]);
const MAY_BE_MARKDOWN = /[`>[\\\t]|~~~| {4}/;

const MAY_BE_IN_URL = /\S[@＠]/;
const URL = /(?::\/\/|\bwww\.|\bmailto:|[a-z\d]\.[a-z]{2,12}\/)[^\s，。、；！？）」<>]*/giu;

/** Scripts that attach particles to a name, or write without spaces. */
const UNSPACED = String.raw`\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}\p{sc=Tibt}`;
const WORD = String.raw`(?![${UNSPACED}])[\p{L}\p{N}\p{M}]`;
// A mark counts only on a letter: many emoji end in one.
const ENDS_IN_WORD = new RegExp(String.raw`(?![${UNSPACED}])[\p{L}\p{N}]\p{M}*$`, 'u');
const ENDS_UNSPACED = new RegExp(`[${UNSPACED}]$`, 'u');
const CONTINUES_WORD = new RegExp(`^(?:-|_*)${WORD}`, 'u');
const CONTINUES_UNSPACED = /^(?:-|_*)\p{N}/u;
const DOMAIN = /^[\p{L}\p{N}-]+\.[a-z]{2}/iu;
const UNKNOWN_NAME = /^[\p{L}\p{N}](?:[\p{L}\p{N}\p{M}_-]{0,62}[\p{L}\p{N}\p{M}])?/u;

/** Every name that the text mentions, once each, in order. */
export function findMentions(team: Team, text: string): Mention[] {
  if (!text.includes('@') && !text.includes('＠')) return [];
  const found = new Map<string, Mention>();
  let unknown = 0;
  for (const { name, member } of mentionsIn(team, proseIn(text))) {
    const key = member?.key ?? fold(name);
    if (found.has(key) || (!member && !RESERVED.includes(key) && ++unknown > MOST_UNKNOWN)) continue;
    found.set(key, { name, member });
  }
  return [...found.values()];
}

/** The part of a text in which a mention counts. A line break stands in for each piece of Markdown that is left out. */
export function proseIn(text: string): string {
  const prose = MAY_BE_MARKDOWN.test(text) ? proseOf(text) : text;
  return MAY_BE_IN_URL.test(prose) ? prose.replace(URL, ' ') : prose;
}

/** Each mention as it stands in the prose, repeats included. */
export function mentionsIn<Named extends { name: string }>(names: Names<Named>, prose: string): Occurrence<Named>[] {
  const [start = '', ...pieces] = prose.split(/[@＠]/);
  const found: Occurrence<Named>[] = [];
  let before = start;
  for (const piece of pieces) {
    const after = piece.slice(0, 200);
    const mention = after === '' || isAddress(before.slice(-4), after) ? undefined : nameAt(names, after, before);
    if (mention) found.push(mention);
    before = piece;
  }
  return found;
}

function isAddress(before: string, after: string): boolean {
  return ENDS_IN_WORD.test(before) || (/[\p{L}\p{N}_.+-]$/u.test(before) && DOMAIN.test(after));
}

/** The longest name that the text begins with. */
function nameAt<Named extends { name: string }>(
  { members, nameLengths }: Names<Named>,
  text: string,
  before: string,
): Occurrence<Named> | undefined {
  const folded = fold(text);
  for (const length of nameLengths) {
    const member = length <= folded.length ? members.get(folded.slice(0, length)) : undefined;
    if (member && endsAt(folded, length)) return { name: member.name, member, before, after: folded.slice(length) };
  }
  const reserved = RESERVED.find((word) => folded.startsWith(word) && endsAt(folded, word.length));
  const name = reserved ?? UNKNOWN_NAME.exec(text)?.[0];
  return name === undefined ? undefined : { name, member: undefined, before, after: folded.slice(name.length) };
}

function endsAt(text: string, length: number): boolean {
  const continues = ENDS_UNSPACED.test(text.slice(0, length)) ? CONTINUES_UNSPACED : CONTINUES_WORD;
  return !continues.test(text.slice(length));
}

/** The text without its code, block quotes, link targets and escaped signs. */
function proseOf(text: string): string {
  let prose = '';
  let quotes = 0;
  for (const block of markdown.parse(text, {})) {
    if (block.type === 'blockquote_open') quotes++;
    if (block.type === 'blockquote_close') quotes--;
    if (quotes > 0) continue;
    for (const { type, content } of block.children ?? []) {
      prose += type === 'text' || (type === 'text_special' && !/[@＠]/.test(content)) ? content : '\n';
    }
    prose += '\n';
  }
  return prose;
}
