import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { cli } from './harness/cli.js';
import { openConsole } from './harness/console.js';
import { GUIDE, serveMissions } from './harness/missions.js';
import { call } from './harness/mock-model.js';
import { describeWith } from './harness/programs.js';
import { DESKTOP, processesIn, shop } from './harness/screens.js';
import { serve } from './harness/server.js';
import { eventually } from './harness/waiting.js';

it("takes each of Muster's own tools in approve and without, and no misspelling of one", async () => {
  const muster = await serve();
  await muster.team('desk', ['ann']);
  const { tools } = await muster.call('equipment.list', { team: 'desk' });
  expect(tools.flatMap(({ includes }) => includes)).toEqual(expect.arrayContaining(['file_write', 'browser']));
  for (const { name, includes } of tools)
    await muster.team('desk', [{ name: 'ann', tools: [name], approve: includes, without: includes }]);
  const misspelt = muster.team('desk', [{ name: 'ann', tools: ['web'], approve: ['web_fecth'] }]);
  await expect(misspelt).rejects.toThrow('Did you mean "web_fetch"?');
});

it("tries another soul in a mission's fork, by way of its team file", async () => {
  const muster = await serveMissions({ plan: GUIDE });
  await muster.mission();
  const [{ seq: at }] = await muster.events('job', 'task.claimed');
  await muster.call('audit.fork', { team: 'again', from: 'job', at: String(at) });
  const file = await muster.call('team.export', { team: 'again' });
  const agents = file.agents.map((agent) => (agent.name === 'bob' ? { ...agent, soul: 'Write in verse.' } : agent));
  expect((await muster.call('team.apply', { ...file, agents })).changes).toEqual(['changed bob']);
  await muster.call('team.resume', { team: 'again' });
  expect(await muster.outcome('again')).toMatchObject({ status: 'done' });
  expect(muster.requests.findLast(({ agent }) => agent === 'bob').system).toContain('Write in verse.');
});

it('leaves Agent Father out of a fork of the default team', async () => {
  const muster = await serve();
  await muster.call('team.get', { team: 'default' });
  await muster.call('audit.fork', { team: 'copy', from: 'default' });
  expect((await muster.call('team.get', { team: 'copy' })).members.map(({ name }) => name)).toEqual(['default']);
});

it('copies no file to a team that has no place for its owner, and warns of the logins that a move loses', async () => {
  const muster = await serve({ caps: { members: 2 } });
  const skills = (text) => [{ name: 'tone', description: 'How to sound', instructions: text }];
  await muster.team('red', [{ name: 'scout', tools: ['skills', 'browser'] }], { skills: skills('Warm.') });
  await muster.team('full', ['ann', 'bob']);
  await muster.team('cold', ['ann'], { skills: skills('Cold.') });
  const scout = { team: 'red', agent: 'scout' };
  const attachments = [{ name: 'code.txt', data: btoa('4711') }];
  const { chain } = await muster.call('bot.send', { ...scout, text: 'Keep this.', attachments });
  await muster.call('chain.get', { team: 'red', chain, wait: 60 });
  for (const [to, why] of Object.entries({ full: 'at most 2 members', cold: 'another skill named "tone"' })) {
    await expect(muster.call('agent.move', { ...scout, to })).rejects.toThrow(why);
    const { id } = await muster.call('team.get', { team: to });
    expect(await muster.server.muster.parts.store.sql`SELECT 1 FROM blobs WHERE owner = ${id}`).toEqual([]);
  }
  await muster.team('roomy', ['ann']);
  const { warnings } = await muster.call('agent.move', { ...scout, to: 'roomy' });
  expect(warnings).toContain('The browser of scout starts afresh, logged in nowhere.');
});

it('changes limits and budgets from the command line, and keeps those that are not named', async () => {
  const muster = await serve();
  await muster.team('desk', ['ann', 'bob'], { budget: { daily_usd: 2, total_usd: 9 }, limits: { steps: 7 } });
  const shell = cli({ MUSTER_URL: muster.url, MUSTER_TOKEN: muster.token });
  const changes = '--limit depth=4 --limit cooldown=30s --budget daily_tokens=1_000 --budget total_usd= --entry bob';
  await shell.json('team', 'edit', 'desk', ...changes.split(' '));
  const { entry, limits, budget } = await muster.call('team.export', { team: 'desk' });
  expect([entry, budget]).toEqual(['bob', { daily_usd: 2, daily_tokens: 1000 }]);
  expect(limits).toMatchObject({ depth: 4, cooldown: '30s', steps: 7 });
  expect((await shell.run('team', 'equipment', 'desk')).stdout).toMatch(/^web +off +web_fetch, web_search$/m);
});

it('saves the attachments of a thread from the command line, also two of one name', async () => {
  const muster = await serve();
  await muster.team('desk', ['ann']);
  const attachments = ['one', 'two'].map((text) => ({ name: 'a.txt', data: btoa(text) }));
  const { id } = await muster.call('message.post', { team: 'desk', text: 'Look.', attachments });
  const shell = cli({ MUSTER_URL: muster.url, MUSTER_TOKEN: muster.token });
  await shell.json('chat', 'read', 'desk', '--out', 'got');
  const saved = ['a.txt', '2/a.txt'].map((path) => readFileSync(join(shell.folder, `got/${id}`, path), 'utf8'));
  expect(saved).toEqual(['one', 'two']);
});

it('tells the sender of a delivery when the team that works on it is erased', async () => {
  const muster = await serve({
    behave({ agent, step, wake }) {
      if (agent === 'bob') return [call('memory_write', { name: 'n', text: 't' })];
      return step === 0 && wake.from === 'user'
        ? [call('message_agent', { to: 'far/bob', text: 'Ping' })]
        : wake.reason;
    },
  });
  await muster.team('near', ['ann']);
  await muster.team('far', [{ name: 'bob', approve: ['memory'] }]);
  const { chain } = await muster.call('bot.send', { team: 'near', agent: 'ann', text: 'Ask bob.' });
  await eventually(async () => (await muster.call('approval.list', {})).items.length === 1);
  await muster.call('team.erase', { team: 'far' });
  expect((await muster.call('chain.get', { team: 'near', chain, wait: 60 })).result).toBe('delivery_failed');
});

describeWith(DESKTOP, 'a team with a screen', () => {
  it('leaves no process and no profile when it is erased', async () => {
    const { call, server } = await shop();
    const { id } = await call('team.get', { team: 'shop' });
    const folder = join(server.config.data, 'workspaces', id);
    await call('screen.start', { team: 'shop', agent: 'buyer' });
    expect(processesIn(folder)).not.toEqual([]);
    await call('team.erase', { team: 'shop' });
    await eventually(() => processesIn(folder).length === 0);
    expect(existsSync(folder)).toBe(false);
  }, 240_000);
});

describeWith(['chromium'], 'the console', () => {
  it("shows the skills of a bot that lists none, a gate's thread, and a member no way to a screen on the host", async () => {
    const muster = await serve({ behave: () => [call('memory_write', { name: 'n', text: 't' })] });
    const ann = { name: 'ann', tools: ['skills', 'computer'], approve: ['memory'], screen: { placement: 'gateway' } };
    await muster.team('desk', [ann]);
    const { chain } = await muster.call('message.post', { team: 'desk', text: 'Note it.', thread: 'ticket-42' });
    const owner = await openConsole(muster, '/agents/bot/desk/ann');
    await owner.button('Edit').click();
    await owner.button('Advanced').click();
    await owner.group('Skills').getByRole('checkbox', { name: 'writing', checked: true }).click();
    await owner.submit('Save');
    const { profile } = await muster.call('agent.get', { team: 'desk', agent: 'ann' });
    expect(profile.skills).toEqual(['research', 'code-review', 'debugging', 'data-analysis']);

    const { token } = await muster.call('token.create', { name: 'pat', role: 'member' });
    const { page, see, button } = await openConsole({ url: muster.url, token }, '/agents/bot/desk/ann/screen');
    await see('only the operator can start it');
    expect(await button('Take over').or(button('Start the screen')).count()).toBe(0);
    await page.goto('/inbox');
    await see(`Thread ticket-42 · chain ${chain}`);
  }, 240_000);
});
