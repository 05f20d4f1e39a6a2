/**
 * Plain numbers in memory, which are turned into OpenTelemetry's data model only when they are read. The SDK's own
 * instruments sort and serialise their attributes on every measurement, and a turn makes about ten.
 */
export interface Description {
  name: string;
  help: string;
  unit?: 's' | 'By';
  labels?: [] | [string] | [string, string];
}

abstract class Instrument<Value> {
  readonly series = new Map<string, { labels: string[]; value: Value }>();

  constructor(readonly description: Description) {}

  protected abstract empty(): Value;

  protected of(first = '', second?: string): { value: Value } {
    const key = second === undefined ? first : `${first} ${second}`;
    let found = this.series.get(key);
    if (!found) this.series.set(key, (found = { labels: [first, second ?? ''], value: this.empty() }));
    return found;
  }
}

/** A counter, or a gauge if it can go down. */
export class Tally extends Instrument<number> {
  constructor(
    description: Description,
    readonly kind: 'counter' | 'gauge' = 'counter',
  ) {
    super(description);
  }

  /** A rate misses the first rise of a series that was not there before, so known series start at zero. */
  startingWith(values: string[]): this {
    for (const value of values) this.of(value);
    return this;
  }

  add(amount: number, first?: string, second?: string): void {
    this.of(first, second).value += amount;
  }

  set(value: number): void {
    this.of().value = value;
  }

  protected empty(): number {
    return 0;
  }
}

export class Histogram extends Instrument<{ counts: number[]; sum: number }> {
  constructor(
    description: Description,
    readonly boundaries: number[],
  ) {
    super(description);
  }

  record(amount: number, label?: string): void {
    const { value } = this.of(label);
    let bucket = 0;
    while (amount > (this.boundaries[bucket] ?? Infinity)) bucket++;
    value.counts[bucket] = (value.counts[bucket] ?? 0) + 1;
    value.sum += amount;
  }

  protected empty(): { counts: number[]; sum: number } {
    return { counts: new Array<number>(this.boundaries.length + 1).fill(0), sum: 0 };
  }
}
