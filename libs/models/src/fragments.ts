import { isJsonObject, type JsonObject } from '#lib/json';

/** Where a streamed event has a piece of a longer text, and whether that text is the one that people read. */
export interface Fragment {
  holder: JsonObject;
  key: string;
  isShown: boolean;
}

/** Finds the fragments in one kind of provider's events. One that it misses is only not shown live. */
export type Fragments = (event: JsonObject) => Fragment[];

function at(holder: unknown, key: string, isShown = false): Fragment[] {
  return isJsonObject(holder) && typeof holder[key] === 'string' && holder[key] ? [{ holder, key, isShown }] : [];
}

const field = (value: unknown, key: string): unknown => (isJsonObject(value) ? value[key] : undefined);
const items = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export const inMessages: Fragments = ({ delta }) => [
  ...at(delta, 'text', true),
  ...at(delta, 'thinking'),
  ...at(delta, 'partial_json'),
];

export const inResponses: Fragments = (event) => at(event, 'delta', event.type === 'response.output_text.delta');

export const inCandidates: Fragments = ({ candidates }) =>
  items(field(field(items(candidates)[0], 'content'), 'parts')).flatMap((part) =>
    at(part, 'text', !field(part, 'thought')),
  );

export const inChatCompletions: Fragments = ({ choices }) => {
  const delta = field(items(choices)[0], 'delta');
  const calls = items(field(delta, 'tool_calls')).map((call) => field(call, 'function'));
  return [
    ...at(delta, 'content', true),
    ...items(field(delta, 'content')).flatMap((part) => at(part, 'text', true)),
    ...at(delta, 'reasoning_content'),
    ...at(delta, 'reasoning'),
    // With a name, it may be a whole call of its own.
    ...calls.flatMap((call) => (field(call, 'name') ? [] : at(call, 'arguments'))),
  ];
};
