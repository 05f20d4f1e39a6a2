/** What passes between the server and a keeper. Each frame belongs to a numbered channel. */
export const FRAME = { open: 0, data: 1, complaint: 2, end: 3, close: 4 } as const;

export type SendFrame = (channel: number, kind: number, body?: Buffer) => void;

/** Frames over a pair of streams. The keeper is sent this function as text, so it may use nothing from outside itself. */
export function framing(
  input: NodeJS.ReadableStream,
  output: NodeJS.WritableStream,
  receive: (channel: number, kind: number, body: Buffer) => void,
): SendFrame {
  const [HEAD, MOST] = [7, 0xffff];
  let rest: Buffer = Buffer.alloc(0);
  input.on('data', (chunk: Buffer) => {
    rest = rest.length > 0 ? Buffer.concat([rest, chunk]) : chunk;
    while (rest.length >= HEAD && rest.length >= HEAD + rest.readUInt16BE(5)) {
      const frame = rest.subarray(0, HEAD + rest.readUInt16BE(5));
      rest = rest.subarray(frame.length);
      receive(frame.readUInt32BE(0), frame.readUInt8(4), frame.subarray(HEAD));
    }
  });
  return (channel, kind, body = Buffer.alloc(0)) => {
    for (let at = 0; at === 0 || at < body.length; at += MOST) {
      const frame = Buffer.concat([Buffer.alloc(HEAD), body.subarray(at, at + MOST)]);
      frame.writeUInt32BE(channel, 0);
      frame.writeUInt8(kind, 4);
      frame.writeUInt16BE(frame.length - HEAD, 5);
      output.write(frame);
    }
  };
}
