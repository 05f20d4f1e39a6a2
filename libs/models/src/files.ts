import { partsOf, type FilePart, type Message, type ModelRequest, type UserPart } from './model.js';

/** Old files are dropped this many at a time, since each drop spoils the provider's cache. Past 20, Anthropic takes only small ones. */
const BATCH = 10;
/** In base64. Google takes requests of up to 20 MB. */
const MOST_CHARACTERS = 16_000_000;

export function filesIn(messages: readonly Message[]): FilePart[] {
  return messages.flatMap(({ role, content }) =>
    role === 'user' ? content.filter((part) => part.type === 'file') : [],
  );
}

/** The messages with the bytes of their latest files. The others, and all if they were `refused`, become a note. */
export async function withFiles({ messages, readPart }: ModelRequest, refused: boolean): Promise<readonly Message[]> {
  const files = filesIn(messages);
  if (files.length === 0) return messages;
  const dropped = Math.max(0, Math.ceil(files.length / BATCH) - 2) * BATCH;
  const loaded = new Map<FilePart, string>();
  let room = MOST_CHARACTERS;
  for (const file of refused || !readPart ? [] : files.slice(dropped).reverse()) {
    const parts = await Promise.all(partsOf(file).map(async (digest) => readPart?.(digest)));
    const data = parts.join('');
    if ((room -= data.length) < 0) break;
    if (!parts.includes(undefined)) loaded.set(file, data);
  }
  const why = refused ? 'your model did not take the files of this conversation' : 'only the latest files are';
  const sent = (part: UserPart): UserPart => {
    if (part.type !== 'file') return part;
    const data = loaded.get(part);
    return data
      ? { ...part, data }
      : { type: 'text', text: `[muster] ${JSON.stringify(part.filename)} is not shown: ${why}.` };
  };
  return messages.map((message) =>
    message.role === 'user' ? { ...message, content: message.content.map(sent) } : message,
  );
}

/** A model without eyes, or a damaged image, would otherwise fail every later turn of the conversation. */
export function mayBeAboutFiles(error: unknown): boolean {
  const { statusCode = 0, message = '' } = (error ?? {}) as { statusCode?: number; message?: string };
  return [400, 415, 422].includes(statusCode) || (statusCode > 400 && /image|vision|multimodal/i.test(message));
}
