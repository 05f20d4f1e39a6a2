import { Refusal } from '#lib/rules';
import { RFB_VERSION } from './screenshot.js';

const TYPE = { pixelFormat: 0, encodings: 2, update: 3, key: 4, pointer: 5, clipboard: 6, resize: 251 };

/** The version, no security, and a shared connection. */
const GREETING = Buffer.from(`${RFB_VERSION}\x01\x01`);

/**
 * Ways to pack pixels, their quality and compression levels, the size, the last rectangle and the cursor. The others
 * add messages or change their lengths, and then Xvnc could read as input what was let through as something else.
 */
function isHarmless(encoding: number): boolean {
  const within = (from: number, to: number): boolean => encoding >= from && encoding <= to;
  return within(0, 16) || within(-32, -23) || within(-256, -247) || [-223, -224, -239].includes(encoding);
}

const LONGEST = 256 * 1024;

/** The length of the message that `bytes` begin with, once that can be told. */
function lengthOf(bytes: Buffer): number {
  const once = (head: number, length: () => number): number => (bytes.length < head ? head : head + length());
  switch (bytes[0]) {
    case TYPE.pixelFormat:
      return 20;
    case TYPE.encodings:
      return once(4, () => 4 * bytes.readUInt16BE(2));
    case TYPE.update:
      return 10;
    case TYPE.key:
      return 8;
    case TYPE.pointer:
      return 6;
    case TYPE.clipboard:
      return once(8, () => bytes.readUInt32BE(4));
    case TYPE.resize:
      return once(8, () => 16 * bytes.readUInt8(6));
    default:
      return Infinity;
  }
}

/** Reads all that a viewer sends to Xvnc, and lets keys and the pointer through only for the one who holds the screen. */
export class InputGate {
  private greeted = 0;
  private rest: Buffer = Buffer.alloc(0);
  /** For each key or button that is down, the message that lets go of it. */
  private readonly down = new Map<number | 'pointer', Buffer>();

  /** What may go on to Xvnc. Refuses bytes that it cannot follow. */
  pass(bytes: Buffer, holds: boolean): Buffer {
    const greeting = bytes.subarray(0, GREETING.length - this.greeted);
    const expected = GREETING.subarray(this.greeted, (this.greeted += greeting.length));
    if (!greeting.equals(expected)) throw new Refusal('invalid', 'A viewer must speak RFB 3.8, and share the screen.');
    const passed = [greeting];
    this.rest = Buffer.concat([this.rest, bytes.subarray(greeting.length)]);
    while (this.rest.length > 0) {
      const length = lengthOf(this.rest);
      if (length > LONGEST) throw new Refusal('invalid', 'The viewer sent an unknown or overlong message.');
      if (length > this.rest.length) break;
      passed.push(...this.judge(this.rest.subarray(0, length), holds));
      this.rest = this.rest.subarray(length);
    }
    return Buffer.concat(passed);
  }

  /** Lets go of all that the viewer has pressed, which it can no longer do once the screen is not its own. */
  release(): Buffer {
    const messages = Buffer.concat([...this.down.values()]);
    this.down.clear();
    return messages;
  }

  private judge(message: Buffer, holds: boolean): Buffer[] {
    const [type, pressed] = message;
    if (type === TYPE.pixelFormat || type === TYPE.update) return [message];
    if (type === TYPE.encodings) {
      const offered = Array.from({ length: message.readUInt16BE(2) }, (_, at) =>
        message.subarray(4 * at + 4, 4 * at + 8),
      );
      const kept = offered.filter((encoding) => isHarmless(encoding.readInt32BE())).slice(0, 255);
      return [Buffer.from([type, 0, 0, kept.length]), ...kept];
    }
    if (!holds || (type !== TYPE.key && type !== TYPE.pointer)) return [];
    const what = type === TYPE.key ? message.readUInt32BE(4) : 'pointer';
    if (!pressed) this.down.delete(what);
    else if (this.down.size < 256) this.down.set(what, Buffer.from([type, 0, ...message.subarray(2)]));
    return [message];
  }
}
