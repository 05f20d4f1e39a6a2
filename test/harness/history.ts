import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { VirtualClock } from '#lib/runtime';
import { scratchFolder } from './cleanup.js';
import { call } from './mock-model.js';
import { serve } from './server.js';
import { eventually } from './waiting.js';

export const MORNING = Date.parse('2030-01-01T09:00:00Z');
export const AWKWARD = 'NUL \0, a line\u2028separator, \u001b[31mred, 🦊 and ,"data":"x"';

const AGENTS = ['editor', 'researcher', { name: 'writer', approve: ['team_state_write'] }];
const EDGES = [
  { from: 'editor', to: 'researcher' },
  { from: 'researcher', to: 'writer' },
];

function behave({ agent, wake, step }) {
  if (agent === 'editor') return wake.from === 'user' ? `@researcher look into ${wake.text} (cc @writer)` : 'Done.';
  if (agent === 'writer') return step === 0 ? [call('team_state_write', { key: 'draft', value: 'text' })] : 'Written.';
  if (wake.reason !== 'mention') return 'It is written.';
  if (step > 0) return '@writer write it up';
  return [call('team_state_write', { key: 'notes', value: AWKWARD }), call('task_create', { subject: 'Check it' })];
}

/**
 * A newsroom with something of everything in its log, on a virtual clock. At 09:00:00 a chain runs up to the writer's
 * gate. At 09:00:10 a person overwrites `notes` and posts again, and that hand-off waits for the cooldown.
 */
export async function newsroomAtWork(settings = {}) {
  const clock = new VirtualClock(MORNING);
  const muster = await serve({ behave, clock, ...settings });
  const team = 'newsroom';
  await muster.team(team, AGENTS, { edges: EDGES });
  const { chain } = await muster.call('message.post', { team, text: 'batteries' });
  const gate = await eventually(async () => (await muster.events(team, 'approval.requested'))[0]);
  clock.advance(10_000);
  await muster.call('state.put', { team, key: 'notes', value: { checked: true } });
  await muster.call('message.post', { team, text: 'prices' });
  const mention = async (outcome) =>
    (await muster.events(team, 'mention.recorded')).find(({ data }) => data.outcome === outcome);
  await eventually(() => mention('deferred'));
  return { muster, team, clock, chain, gate, mention };
}

export async function exportLines(muster, team) {
  const lines = [];
  for await (const line of muster.client.all('audit.export', { team })) lines.push(line);
  return lines;
}

export function fileOf(content) {
  const path = join(scratchFolder(), 'export.jsonl');
  writeFileSync(path, Array.isArray(content) ? `${content.join('\n')}\n` : content);
  return path;
}

/** What the read models say about a team, as its users see it. */
export async function readModelsOf(muster, team) {
  return {
    versions: await muster.call('state.history', { team, key: 'notes' }),
    cooldowns: await muster.call('cooldown.list', { team }),
    messages: await muster.call('message.list', { team }),
    gates: await muster.call('approval.list', { team }),
    usage: await muster.call('usage.list', { team, by: 'agent' }),
  };
}
