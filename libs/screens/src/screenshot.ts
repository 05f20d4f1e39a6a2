import type { Duplex } from 'node:stream';
import { promisify } from 'node:util';
import { crc32, deflate } from 'node:zlib';

export const RFB_VERSION = 'RFB 003.008\n';

const NO_SECURITY = 1;
const SHARED = 1;
/** Four bytes a pixel, in the order red, green, blue, unused. */
const SET_PIXEL_FORMAT = [0, 0, 0, 0, 32, 24, 0, 1, 0, 255, 0, 255, 0, 255, 0, 8, 16, 0, 0, 0];
const REQUEST_ALL = [3, 0, 0, 0, 0, 0];
const UPDATE = 0;
const MOST_PIXELS = 4096 * 4096;
const PATIENCE = 20_000;
const PNG = Buffer.from('\x89PNG\r\n\x1a\n', 'latin1');

function reader(stream: Duplex): (length: number) => Promise<Buffer> {
  const chunks = stream[Symbol.asyncIterator]() as AsyncIterator<Buffer, undefined>;
  let rest: Buffer = Buffer.alloc(0);
  return async (length) => {
    const parts = [rest];
    for (let held = rest.length; held < length;) {
      const { value } = await chunks.next().catch(() => ({ value: undefined }));
      if (!value) throw new Error('The screen gave no picture.');
      parts.push(value);
      held += value.length;
    }
    const all = parts.length > 1 ? Buffer.concat(parts) : rest;
    rest = all.subarray(length);
    return all.subarray(0, length);
  };
}

function pngChunk(type: string, data: Buffer): Buffer {
  const chunk = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
  chunk.writeUInt32BE(data.length);
  chunk.writeUInt32BE(crc32(chunk.subarray(4, -4)), chunk.length - 4);
  return chunk;
}

/** `rows` are RGB, each after a zero that says it is not filtered. */
async function png(width: number, height: number, rows: Buffer): Promise<Buffer> {
  const head = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 8, 2, 0, 0, 0]);
  head.writeUInt32BE(width, 0);
  head.writeUInt32BE(height, 4);
  const packed = await promisify(deflate)(rows, { level: 3, chunkSize: 256 * 1024 });
  return Buffer.concat([PNG, pngChunk('IHDR', head), pngChunk('IDAT', packed), pngChunk('IEND', Buffer.alloc(0))]);
}

/** Asks a fresh VNC connection for one whole picture, which comes raw since no encoding is offered. */
export async function screenshot(vnc: Duplex): Promise<Buffer> {
  const read = reader(vnc);
  const timer = setTimeout(() => vnc.destroy(), PATIENCE);
  try {
    await read(RFB_VERSION.length);
    vnc.write(RFB_VERSION);
    await read((await read(1)).readUInt8());
    vnc.write(Buffer.from([NO_SECURITY]));
    await read(4);
    vnc.write(Buffer.from([SHARED]));
    const init = await read(24);
    const [width, height, name] = [init.readUInt16BE(0), init.readUInt16BE(2), init.readUInt32BE(20)];
    if (width * height > MOST_PIXELS || name > MOST_PIXELS) throw new Error('The screen is too large for a picture.');
    await read(name);
    vnc.write(Buffer.from([...SET_PIXEL_FORMAT, ...REQUEST_ALL, ...init.subarray(0, 4)]));

    // The only other message that can come is the bell, which is one byte.
    while ((await read(1)).readUInt8() !== UPDATE);
    const stride = 1 + 3 * width;
    const rows = Buffer.alloc(stride * height);
    for (let left = (await read(3)).readUInt16BE(1); left > 0; left--) {
      const head = await read(12);
      const [x = 0, y = 0, across = 0, down = 0] = [0, 2, 4, 6].map((at) => head.readUInt16BE(at));
      if (x + across > width || y + down > height) throw new Error('The screen changed its size. Try again.');
      copyPixels(await read(4 * across * down), across, rows.subarray(y * stride + 1 + 3 * x), stride);
    }
    return await png(width, height, rows);
  } finally {
    clearTimeout(timer);
    vnc.destroy();
  }
}

function copyPixels(pixels: Buffer, across: number, target: Buffer, stride: number): void {
  for (let from = 0, row = 0; from < pixels.length; row += stride) {
    for (let to = row; to < row + 3 * across; from += 4) {
      target[to++] = pixels[from] ?? 0;
      target[to++] = pixels[from + 1] ?? 0;
      target[to++] = pixels[from + 2] ?? 0;
    }
  }
}
