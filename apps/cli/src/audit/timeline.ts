import type { Causes, Replay, TimelineEntry } from '#lib/api';
import { count, oneLine, paint, safe, widthOf, type Style } from '../output.js';
import { wrapped } from '../wrapping.js';

const NAME_COLOURS: Style[] = ['cyan', 'magenta', 'green', 'blue', 'cyanBright', 'magentaBright', 'greenBright'];
const TONES: Record<TimelineEntry['tone'], Style> = {
  speech: 'bold',
  action: 'reset',
  trouble: 'yellow',
  bookkeeping: 'dim',
};

export function moment(time: string): string {
  return `${time.slice(0, 10)} ${time.slice(11, 19)} UTC`;
}

/** Sets entries in columns that only ever widen, so that pages which come one after another line up. */
export class Columns {
  private seqWidth = 3;
  private whoWidth = 0;
  private heading = '';
  private readonly colours = new Map<string, Style>();

  constructor(entries: TimelineEntry[] = []) {
    this.fit(entries);
  }

  fit(entries: TimelineEntry[]): void {
    for (const { seq, who } of entries) {
      this.seqWidth = Math.max(this.seqWidth, String(seq).length);
      this.whoWidth = Math.max(this.whoWidth, widthOf(oneLine(who)));
    }
  }

  /** `margin` is two columns wide. */
  line({ seq, time, who, what, tone }: TimelineEntry, margin = '  '): string {
    const name = oneLine(who);
    const place = `${String(seq).padStart(this.seqWidth)}  ${time.slice(11, 19)}  `;
    const gap = ' '.repeat(this.whoWidth - widthOf(name) + 2);
    const text = wrapped(safe(what).replace(/\s+”$/, '”'), 2 + place.length + this.whoWidth + 2, TONES[tone]);
    return `${margin}${paint('dim', place)}${paint(this.colourOf(who), name)}${gap}${text}`;
  }

  /** The same, under a heading wherever the day or the chain is another than that of the entry before. */
  headed(entry: TimelineEntry): string {
    const before = this.heading;
    const day = `${entry.time.slice(0, 10)} UTC`;
    // Bookkeeping of no chain stands in the midst of a chain's events, and would tear them apart.
    if (entry.chain === null && entry.tone === 'bookkeeping' && before.startsWith(day)) return this.line(entry);
    this.heading = entry.chain === null ? day : `${day} · chain ${entry.chain}`;
    const heading = before === this.heading ? '' : `${before && '\n'}${paint('dim', `── ${this.heading}`)}\n`;
    return heading + this.line(entry);
  }

  private colourOf(who: string): Style {
    if (who === 'muster') return 'dim';
    if (who.startsWith('user:')) return 'bold';
    const colour = this.colours.get(who) ?? NAME_COLOURS[this.colours.size % NAME_COLOURS.length] ?? 'cyan';
    this.colours.set(who, colour);
    return colour;
  }
}

export function causesText({ items, rules }: Causes): string {
  const columns = new Columns(items);
  const [first, last] = [items[0], items.at(-1)] as [TimelineEntry, TimelineEntry];
  const rail = (at: number): string => paint('dim', at === 0 ? '┌ ' : '│ ');
  const heading =
    first === last
      ? `Event ${last.seq} has no earlier cause: ${oneLine(first.who)} began it`
      : `Event ${last.seq} goes back to ${oneLine(first.who)}`;
  return [
    `${paint('bold', heading)}, at ${moment(first.time)}.`,
    '',
    ...items.slice(0, -1).map((entry, at) => columns.line(entry, rail(at)).replace(/\n( {2})?/g, `\n${rail(1)}`)),
    columns.line(last, first === last ? '  ' : paint('dim', '└ ')),
    ...rules.flatMap(({ seq, rule, outcome, explanation }) => [
      '',
      `${outcome === 'deferred' ? 'Put off' : 'Stopped'} by ${paint('yellow', rule)} ${paint('dim', `(mention ${seq})`)}`,
      `  ${wrapped(safe(explanation), 2)}`,
    ]),
  ].join('\n');
}

/** Enough of each side to see how the two stories go on. */
const SHOWN_AFTER_PARTING = 8;

export function replayText({ ok, inputs, events, folded, parting }: Replay, whatIf: string | undefined): string {
  const given = whatIf === undefined ? '' : `With ${oneLine(whatIf.replaceAll(',', ' and '))}, `;
  const notCompared = folded > 0 ? [`${count(folded, 'event')} of earlier rules: applied, not compared.`] : [];
  if (!parting) {
    if (!ok) return `${paint('red', '✗')} ${paint('bold', 'Nothing could be compared.')}\n  ${notCompared.join()}`;
    const extent = folded > 0 ? ', as far as it was compared' : '';
    const verdict = `${given ? `${given}history would have been the same` : 'The rules give the same history'}${extent}.`;
    const done = `${count(inputs, 'input')} gave the same ${count(events, 'event')}. No model or tool was called.`;
    return [
      `${paint('green', '✓')} ${paint('bold', verdict)}`,
      ...[done, ...notCompared].map((line) => `  ${line}`),
    ].join('\n');
  }

  const { seq, input, recorded, replayed, refusal } = parting;
  const columns = new Columns([input, ...recorded, ...replayed]);
  const side = (title: string, entries: TimelineEntry[], sign: string): string[] => [
    '',
    paint('bold', title),
    ...entries.slice(0, SHOWN_AFTER_PARTING).map((entry) => columns.line(entry, `${sign} `)),
    ...(entries.length > SHOWN_AFTER_PARTING
      ? [paint('dim', `  and ${entries.length - SHOWN_AFTER_PARTING} more`)]
      : []),
  ];
  const [had, got] = [recorded[0], replayed[0]];
  // Two events can read alike and still differ.
  const alike = had && got?.what === had.what ? [had, got].map(({ data }) => safe(JSON.stringify(data))) : undefined;
  const verdict = given ? `${given}history would have parted at event ${seq}.` : `History parts at event ${seq}.`;
  return [
    `${paint('red', '✗')} ${paint('bold', verdict)}`,
    `  The ${count(events, 'event')} before it ${events === 1 ? 'is' : 'are'} the same.`,
    ...notCompared.map((line) => `  ${line}`),
    ...side('After this input', [input], ' '),
    ...side('the log has', recorded, paint('red', '-')),
    ...(alike ? [`  ${alike[0]}`] : had ? [] : ['  nothing more']),
    ...side('and the rules give', replayed, paint('green', '+')),
    ...(alike ? [`  ${alike[1]}`] : got ? [] : [refusal ? `  a refusal: ${oneLine(refusal)}` : '  nothing more']),
  ].join('\n');
}
