/** Keeps the start and the end of a stream, however long it gets. */
export class Capture {
  private readonly head: Buffer[] = [];
  private readonly tail: Buffer[] = [];
  private readonly half: number;
  private inTail = 0;
  private total = 0;

  constructor(limit: number) {
    this.half = Math.ceil(limit / 2);
  }

  get cut(): boolean {
    return this.total > 2 * this.half;
  }

  add(chunk: Buffer): void {
    const room = Math.max(0, this.half - this.total);
    this.total += chunk.length;
    if (room > 0) this.head.push(chunk.subarray(0, room));
    if (room >= chunk.length) return;
    this.tail.push(chunk.subarray(room));
    this.inTail += chunk.length - room;
    if (this.inTail < 2 * this.half) return;
    this.tail.push(Buffer.concat(this.tail.splice(0)).subarray(-this.half));
    this.inTail = this.half;
  }

  text(): string {
    const note = this.cut ? `\n[${this.total - 2 * this.half} bytes left out]\n` : '';
    return Buffer.concat([...this.head, Buffer.from(note), Buffer.concat(this.tail).subarray(-this.half)]).toString();
  }
}
