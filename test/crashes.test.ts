import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { auditStoreAt } from './harness/audit.js';
import { scratchFolder } from './harness/cleanup.js';
import { call } from './harness/mock-model.js';
import { startNode, startOutside } from './harness/nodes.js';
import { expectWholeRelay, keepPosting, RELAY, relayModel } from './harness/relay.js';
import { eventually, seeded } from './harness/waiting.js';

it('loses and doubles nothing through 20 kills at random moments', async () => {
  const random = seeded(20270102);
  const outside = await startOutside(relayModel(seeded(7)));
  const env = { MUSTER_DATA: scratchFolder() };
  let node = await startNode(outside, env);
  const teams = ['red', 'green', 'blue', 'amber'];
  for (const team of teams) await node.team(team, RELAY.agents, RELAY.file);

  const load = keepPosting(teams, () => node);
  for (let kill = 0; kill < 20; kill++) {
    const moment = outside.asked.length + 1 + Math.floor(random() * 40);
    await eventually(() => outside.asked.length >= moment);
    await delay(random() * 15);
    await node.stop('SIGKILL');
    node = await startNode(outside, env);
  }
  await load.stop();

  let repeated = 0;
  for (const team of teams) repeated += (await expectWholeRelay(node, team, load.acknowledged, outside.asked)).repeated;
  // The kills did hit calls in flight.
  expect(repeated).toBeGreaterThan(0);
  await node.stop('SIGTERM');
  await auditStoreAt({ file: join(env.MUSTER_DATA, 'muster.db') });
}, 300_000);

it('sends no second e-mail when it dies before the first one was stored, unless a person allows it', async () => {
  const behave = ({ step, messages }) => (step < 2 ? [call('send_email', { to: 'ops' })] : JSON.stringify(messages));
  let hang = true;
  const outside = await startOutside(behave, () => (hang ? new Promise(() => {}) : 'Sent.'));
  const env = { MUSTER_DATA: scratchFolder() };
  const first = await startNode(outside, env);
  await first.team('desk', [{ name: 'clerk', tools: ['send_email'] }]);
  const { chain } = await first.call('message.post', { team: 'desk', text: 'Tell ops.' });
  await eventually(() => outside.emails.length === 1);
  await first.stop('SIGKILL');
  hang = false;

  const second = await startNode(outside, env);
  const gate = await eventually(async () => (await second.call('approval.list', {})).items[0]);
  expect(JSON.stringify(outside.asked[1].messages)).toContain('Outcome unknown');
  expect(gate).toMatchObject({
    tool: 'send_email',
    warning: expect.stringContaining('unknown whether it took effect'),
  });
  expect(outside.emails).toHaveLength(1);

  await second.call('approval.decide', { team: 'desk', id: gate.id, decision: 'allow' });
  expect((await second.call('chain.get', { team: 'desk', chain, wait: 60 })).result).toContain('Sent.');
  expect(outside.emails).toHaveLength(2);
});

it('refuses a second server on the same data folder', async () => {
  const outside = await startOutside(() => 'Hello.');
  const env = { MUSTER_DATA: scratchFolder() };
  const first = await startNode(outside, env);
  await expect(startNode(outside, env)).rejects.toThrow('Another Muster process is using');
  expect((await first.call('team.list', {})).items).toMatchObject([{ name: 'default' }]);
});
