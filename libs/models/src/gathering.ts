import type { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { createParser } from 'eventsource-parser';
import { isJsonObject, type JsonObject } from '#lib/json';
import { MOST_CHARACTERS } from './answer-stream.js';
import type { Fragment, Fragments } from './fragments.js';

/** What differs between a provider's events without meaning anything. */
const NOISE = Object.entries({ sequence_number: 0, obfuscation: '', created: 0 });

function parsed(data: string): JsonObject | undefined {
  try {
    const event: unknown = JSON.parse(data);
    return isJsonObject(event) ? event : undefined;
  } catch {
    return undefined;
  }
}

const textOf = ({ holder, key }: Fragment): string => holder[key] as string;

/** All that an event says apart from its fragment. Its noise is blanked for good. */
function envelopeOf(event: JsonObject, fragment: Fragment): string {
  const text = textOf(fragment);
  for (const [key, blank] of NOISE) if (key in event) event[key] = blank;
  fragment.holder[fragment.key] = null;
  const envelope = JSON.stringify(event);
  fragment.holder[fragment.key] = text;
  return envelope;
}

/**
 * Reads a provider's server-sent events to their end, and gives them again with each run of fragments joined into one
 * event. An SDK passes every event through five web streams, which costs several times as much as all of this, and holds
 * them for as long as it listens. So it is only given the answer once that is whole, and live text is picked out here.
 */
export async function gather(body: Readable, fragmentsIn: Fragments, onText: (text: string) => void): Promise<string> {
  const events: (string | JsonObject)[] = [];
  let run: { envelope: string; fragment: Fragment } | undefined;
  let characters = 0;
  let isOver = false;

  function add(data: string): void {
    const event = parsed(data);
    const fragments = event ? fragmentsIn(event) : [];
    for (const fragment of fragments) {
      characters += textOf(fragment).length;
      if (fragment.isShown && characters <= MOST_CHARACTERS) onText(textOf(fragment));
    }
    // What has come so far is enough for the answer to be refused.
    isOver ||= characters > MOST_CHARACTERS || Boolean(event?.error) || event?.type === 'error';
    const [fragment] = fragments;
    if (!event || !fragment || fragments.length > 1) {
      run = undefined;
      return void events.push(data);
    }
    const envelope = envelopeOf(event, fragment);
    if (envelope === run?.envelope) run.fragment.holder[fragment.key] = textOf(run.fragment) + textOf(fragment);
    else {
      run = { envelope, fragment };
      events.push(event);
    }
  }

  const parser = createParser({ onEvent: ({ data }) => add(data) });
  const utf8 = new TextDecoder();
  // Not `for await`: its promises outlive the pause between two fragments, and then only a full collection frees them.
  body.on('data', (bytes: Uint8Array) => {
    try {
      parser.feed(utf8.decode(bytes, { stream: true }));
      if (isOver) body.destroy();
    } catch (error) {
      body.destroy(error as Error);
    }
  });
  await finished(body).catch((error: unknown) => {
    if (!isOver) throw error;
  });
  const lines = events.map((event) => (typeof event === 'string' ? event : JSON.stringify(event)));
  return lines.map((data) => `data: ${data.replaceAll('\n', '\ndata: ')}\n\n`).join('');
}
