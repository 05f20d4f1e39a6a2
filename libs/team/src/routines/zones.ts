import type { Instant } from '#lib/rules';
import { DAY } from '../roster/limits.js';

/** What a zone's clocks show, as the instant at which UTC's show the same. */
export type WallTime = number;

const OFFSET = /GMT(?:([+-])(\d\d):(\d\d)(?::(\d\d))?)?$/;

/** An IANA time zone. Nothing here depends on the machine's own zone or locale. */
export class Zone {
  private static readonly known = new Map<string, Zone>();

  private constructor(private readonly format: Intl.DateTimeFormat) {}

  static named(name: string): Zone | undefined {
    const key = name.toLowerCase();
    // Only some versions of Node take an offset for a name.
    if (!/^[a-z][\w+/-]*$/.test(key)) return undefined;
    try {
      const zone =
        this.known.get(key) ??
        new Zone(new Intl.DateTimeFormat('en-US', { timeZone: name, timeZoneName: 'longOffset' }));
      this.known.set(key, zone);
      return zone;
    } catch {
      return undefined;
    }
  }

  wallTime(instant: Instant): WallTime {
    return instant + this.offset(instant);
  }

  /** When the clocks first show this time or, if they skip it, when the gap ends. */
  instant(wall: WallTime): Instant {
    const [before, after] = [this.offset(wall - DAY), this.offset(wall + DAY)];
    if (before === after || this.offset(wall - before) === before) return wall - before;
    if (this.offset(wall - after) === after) return wall - after;
    let [early, late] = [wall - after, wall - before];
    while (late - early > 1) {
      const middle = Math.floor((early + late) / 2);
      if (this.offset(middle) === before) early = middle;
      else late = middle;
    }
    return late;
  }

  private offset(instant: Instant): number {
    const [, sign, hours = 0, minutes = 0, seconds = 0] = OFFSET.exec(this.format.format(instant)) ?? [];
    return (sign === '-' ? -1000 : 1000) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
  }
}
