import { readFile } from 'node:fs/promises';
import { openConsole } from './harness/console.js';
import { chat as completion, endpoint, refusal, toolDelta } from './harness/endpoint.js';
import { GUIDE, playing } from './harness/missions.js';
import { call } from './harness/mock-model.js';
import { describeWith } from './harness/programs.js';
import { driverFor, serve } from './harness/server.js';
import { eventually, latch } from './harness/waiting.js';

const env = { MUSTER_MODEL: 'mock/model' };

describeWith(['chromium'], 'working in the console', () => {
  it('leads a newcomer with no model from the link to a team at work, and lights its edges', async () => {
    const muster = await serve({ providers: {} });
    const { page, button, see, chat } = await openConsole(muster);
    await button('Try the example').waitFor();
    expect(page.url()).toBe(`${muster.url}/welcome`);
    await page.evaluate(() => {
      window.lit = [];
      new MutationObserver(() => {
        const edge = document.querySelector('.edge[data-tone]')?.closest('[aria-label]').getAttribute('aria-label');
        if (edge && edge !== window.lit.at(-1)) window.lit.push(edge);
      }).observe(document.body, { subtree: true, childList: true, attributes: true });
    });
    await button('Try the example').click();
    await see('Two batteries, one choice', chat);
    await page.waitForFunction(() => window.lit.length === 5);
    expect(await page.evaluate(() => window.lit)).toEqual([
      'You → editor',
      'editor → researcher',
      'researcher → editor',
      'editor → writer',
      'writer → editor',
    ]);
  });

  it('keeps a provider only once its test call is answered', async () => {
    const provider = await endpoint(({ headers, body }) => {
      if (headers.authorization !== 'Bearer right') return refusal(401, { message: 'Incorrect API key' });
      const tool = body?.tools?.[0]?.function.name;
      return tool ? completion([toolDelta(0, 'call_1', tool, '{}')], 'tool_calls') : completion('Hello.');
    });
    const muster = await serve({ providers: {} });
    const { page, button, dialog, see, submit } = await openConsole(muster);
    await button('Connect').click();
    await dialog.getByLabel('Provider').selectOption('compatible');
    await dialog.getByLabel('Base URL').fill(provider.url);
    await dialog.getByLabel('API key').fill('wrong');
    await dialog.getByLabel('Model', { exact: true }).fill('small');
    await button('Test and save').click();
    await dialog.getByRole('alert').waitFor();
    expect((await muster.call('provider.list', {})).items).toEqual([]);

    await submit('Test and save', { 'API key': 'right' });
    await see('compatible/small');
    expect((await muster.call('model.list', {})).items[0]).toMatchObject({ model: 'compatible/small', set: true });
    expect(await page.content()).not.toContain('"right"');
  });

  it('builds a team through Agent Father, cuts and draws an edge, follows its state, and publishes it', async () => {
    const plan = {
      name: 'desk',
      description: 'Answers questions.',
      entry: 'ann',
      agents: ['ann', 'bob'].map((name) => ({ name, description: `Is ${name}.`, soul: 'Be brief.' })),
      edges: [{ from: 'ann', to: 'bob', label: 'facts' }],
    };
    const muster = await serve({
      env,
      behave({ agent, step, wake }) {
        if (agent === 'father') return step === 0 ? [call('team_create', plan)] : 'The team is ready.';
        if (agent === 'bob') return '';
        const value = wake.text;
        return step === 0 ? [call('team_state_write', { key: 'topic', value })] : `@bob look into ${value}`;
      },
    });
    const { page, button, link, group, sidebar, dialog, see, say, submit, choose } = await openConsole(muster);
    await link('Build a team with Agent Father').click();
    await say('I need a help desk.');
    await see('Is bob.', group('Approval of team_create'));
    await see('Needs you', sidebar);
    await expect(muster.call('team.get', { team: 'desk' })).rejects.toMatchObject({ code: 'not_found' });
    await button('Allow').click();
    await link('Open desk').click();

    await button('Edit').click();
    await button('Delete ann → bob').click();
    await see('There are no edges');
    await link('Chat').click();
    await say('tides');
    await see('bob · not woken: no edge');
    await see('tides', group('topic'));
    expect(muster.requests.filter(({ agent }) => agent === 'bob')).toEqual([]);

    await link('Graph').click();
    await button('Edit').click();
    await page.locator('[data-id=ann] .source').hover();
    await page.mouse.down();
    const { x, y, width, height } = await page.locator('[data-id=bob].react-flow__node').boundingBox();
    await page.mouse.move(x + width / 2, y + height / 2, { steps: 4 });
    await page.mouse.up();
    await button('Label ann → bob').click();
    await submit('Save', { Label: 'research' });
    expect((await muster.call('team.get', { team: 'desk' })).edges).toEqual([
      { from: 'ann', to: 'bob', label: 'research' },
    ]);

    await link('Chat').click();
    await see('v1', group('topic'));
    await say('waves');
    await see('bob · woken');
    await see('waves', group('topic'));
    await see('v2', group('topic'));
    await say('storms');
    await see(/bob · deferred, wakes in \d+ s/);
    await choose('History', 'topic');
    await see('storms', dialog);
    expect(await dialog.locator('pre').allTextContents()).toEqual(['storms', 'waves', 'tides']);
    await page.keyboard.press('Escape');

    await button('Publish').click();
    await see('Be brief.', dialog);
    await submit('Publish');
    await link('Marketplace').click();
    await page.getByRole('main').getByRole('link', { name: /desk/ }).click();
    await button('Install').click();
    await submit('Accept and install', { 'Name of the new team': 'desk #2 100%' });
    await page.getByRole('heading', { name: 'desk #2 100%' }).waitFor();
    await page.reload();
    await see('No messages yet');
    const copy = await muster.call('team.get', { team: 'desk #2 100%' });
    expect(copy.members.map(({ name }) => name)).toEqual(['ann', 'bob']);
  });

  it('creates a bot, gives it a routine, talks in a room and stops a bot there', async () => {
    const thinking = latch();
    const spoken = new Set();
    const muster = await serve({
      env,
      async behave({ agent, wake }, { messages }) {
        if (wake.reason === 'introduction') return `I am ${agent}.`;
        if (wake.reason === 'routine') return 'Nothing new today.';
        const topic = JSON.stringify(messages)
          .match(/prices|costs/g)
          .at(-1);
        if (spoken.has(agent + topic)) return 'pass';
        spoken.add(agent + topic);
        await thinking.opened;
        return `${agent} on ${topic}`;
      },
    });
    const { page, button, link, group, dialog, sidebar, chat, see, say, submit, choose, messages } =
      await openConsole(muster);
    await button('New Agent').click();
    await button('Advanced').click();
    await dialog.getByLabel('web', { exact: true }).check();
    await dialog.getByLabel('routines', { exact: true }).uncheck();
    await submit('Create', { Name: 'scout', Title: 'Researcher', Description: 'Finds things out' });
    await see('I am scout.', chat);
    const scout = { team: 'default', agent: 'scout' };
    expect((await muster.call('agent.get', scout)).profile).toMatchObject({
      title: 'Researcher',
      tools: ['skills', 'web'],
    });

    await button('New routine').click();
    await dialog.getByLabel('Schedule').fill('whenever');
    await dialog.locator('[aria-invalid=true]').waitFor();
    await dialog.getByLabel('When').selectOption('weekdays');
    await submit('Save', { Name: 'brief', 'What to do each time': 'What is new?', Time: '07:30' });
    await see('Next:', group('brief'));
    expect((await muster.call('routine.get', { ...scout, routine: 'brief' })).schedule).toBe('30 7 * * 1-5');
    await choose('Run now', 'brief');
    await see('Nothing new today.', chat);

    await choose('Duplicate', 'scout');
    await submit('Create', { Name: 'coach' });
    await see('I am coach.', chat);
    await button('New room').click();
    for (const name of ['scout', 'coach']) await dialog.getByLabel(name).check();
    await submit('Create', { Name: 'standup' });
    await page.getByRole('heading', { name: 'standup' }).waitFor();
    await say('What about prices?');
    await see('has the turn', group('scout'));
    thinking.open();
    await see('coach on prices', chat);
    await button('Stop coach').click();
    await see('stopped', group('coach'));
    await say('And costs?');
    await see('scout on costs', chat);
    await eventually(async () => !(await muster.call('room.get', { team: 'default', room: 'standup' })).running);
    expect(await messages()).not.toContain('coach on costs');

    await link('Settings').click();
    await page.getByRole('switch', { name: 'Show bots and rooms' }).uncheck({ force: true });
    await group('Bots', sidebar).waitFor({ state: 'detached' });
    expect((await muster.call('routine.list', scout)).items).toMatchObject([{ status: 'scheduled' }]);
  });

  it('changes a team by hand: gates, tasks, state, limits, budgets, members and files', async () => {
    const note = (text) => call('memory_write', { name: text, text });
    const muster = await serve({ behave: ({ step, wake }) => (step === 0 ? [note(wake.text)] : '') });
    const team = 'desk';
    await muster.team(team, [{ name: 'ann', approve: ['memory_write'] }]);
    await muster.call('agent.create', { team: 'default', profile: { name: 'scout' }, introduce: false });
    const { page, button, link, group, dialog, chat, see, say, submit, choose } = await openConsole(
      muster,
      '/agents/team/desk/chat',
    );
    await say('first');
    await button('Deny').click();
    await submit('Deny', { Reason: 'Not that.' });
    await see('Denied by owner');
    await say('second');
    await button('Edit', chat).click();
    await submit('Allow as edited', { 'Exact arguments': '{"name": "second", "text": "edited"}' });
    await see('Allowed by owner');
    expect((await muster.call('agent.get', { team, agent: 'ann' })).memory).toEqual([
      { name: 'second', text: 'edited' },
    ]);

    await button('Add a key').click();
    await submit('Save', { Key: 'a/b', 'Value, as JSON': '"mine"' });
    await see('mine', group('a/b'));
    await choose('Edit', 'a/b');
    await muster.call('state.put', { team, key: 'a/b', value: 'theirs' });
    await button('Save').click();
    await see('is at version 2', dialog);
    await button('Cancel').click();

    await muster.call('task.create', { team, subject: 'Research' });
    await link('Tasks').click();
    await see('Research');
    await button('New task').click();
    await dialog.getByLabel('Subject').fill('Write');
    await dialog.getByPlaceholder('Choose tasks').click();
    await page.getByRole('option', { name: '#1 Research' }).click();
    await dialog.getByLabel('Subject').click();
    await submit('Save');
    await see('waits for #1');
    await page.getByRole('button', { name: /Research/ }).click();
    await dialog.getByLabel('Status').selectOption('completed');
    await submit('Save');
    await see('Research', page.getByRole('region', { name: 'Completed' }));

    await link('Overview').click();
    await button('Edit', page.getByRole('region', { name: 'Limits' })).click();
    await submit('Save', { 'Depth of hand-offs': '5', 'Cooldown between wakes': '10s' });
    await button('Edit', page.getByRole('region', { name: 'Budgets' })).click();
    await submit('Save', { 'Dollars a month': '12.5' });
    await see('/ $12.50');
    await link('Graph').click();
    await button('Edit').click();
    await button('Bring in a bot').click();
    await dialog.getByRole('combobox').selectOption('default/scout');
    await submit('Move');
    await page.locator('.canvas').getByText('scout').waitFor();
    await link('Overview').click();
    await button('Pause').click();
    await button('Resume').waitFor();
    expect(await muster.call('team.get', { team })).toMatchObject({
      paused: true,
      limits: { depth: 5, cooldown: '10s' },
    });

    await link('Files').click();
    await button('Add a file').waitFor();
    const buffer = Buffer.from(Array.from({ length: 600_000 }, (_, at) => at % 251));
    await page.locator('input[type=file]').setInputFiles({ name: 'data.bin', mimeType: 'text/plain', buffer });
    const [download] = await Promise.all([page.waitForEvent('download'), button('Download data.bin').click()]);
    expect((await readFile(await download.path())).equals(buffer)).toBe(true);
  });

  it("changes the account's settings: balance, tokens, credentials, peers and webhooks", async () => {
    const receiver = await endpoint(() => ({}));
    const muster = await serve();
    const { page, button, link, dialog, see, submit } = await openConsole(muster, '/usage');
    await button('Top up').click();
    await submit('Add', { Dollars: '20.25' });
    await see('$20.25');

    await link('Settings').click();
    await link('Tokens').click();
    await button('New token').click();
    await submit('Create', { Name: 'pat' });
    const asPat = driverFor({ url: muster.url, token: await dialog.locator('pre').textContent() });
    expect(await asPat.call('token.self', {})).toMatchObject({ name: 'pat', role: 'member' });
    await button('Close').click();
    await button('Delete pat').click();
    await submit('Delete');
    await eventually(() =>
      asPat.call('token.self', {}).then(
        () => false,
        ({ code }) => code === 'unauthenticated',
      ),
    );

    await link('Credentials').click();
    await button('New credential').click();
    await submit('Save', { Name: 'shop', Secret: 'not for models', 'Hosts that it may be sent to': 'shop.example' });
    await see('shop.example');
    await link('Peers').click();
    await button('Expose').click();
    await submit('Create', { 'Name of the peer': 'friend' });
    const key = await dialog.locator('pre').textContent();
    await button('Close').click();
    const address = await page.getByText(muster.url).textContent();
    await button('New peer').click();
    await submit('Save', { Name: 'myself', URL: address, Key: key });
    expect((await muster.call('peer.run', { name: 'myself', text: 'Hello.' })).run).toBeDefined();

    await link('Webhooks').click();
    await button('New webhook').click();
    await submit('Create', { Name: 'ops', URL: receiver.url });
    await see('whsec_', dialog);
    await button('Close').click();
    await button('Test').click();
    await see('was delivered', page);
    expect(receiver.requests).toHaveLength(1);
  });

  it('follows a mission from its goal, through the inbox, to its scorecard', async () => {
    const muster = await serve({ env, behave: playing({ plan: GUIDE }) });
    const { page, button, link, sidebar, dialog, see, submit } = await openConsole(muster, '/missions');
    await button('New mission').click();
    await submit('Start', { Goal: 'Write a guide' });
    await button('Allow').waitFor();
    await see(/^Plan$/, page.locator('[aria-current=step]'));
    await sidebar.getByRole('link', { name: 'Inbox' }).click();
    await page.getByRole('heading', { name: 'Approvals' }).waitFor();
    await button('Allow').click();
    await link('Missions').click();
    await link('Write a guide').click();
    await see('2 of 2 tasks verified');
    await see('All of it is there.', page.getByRole('region', { name: 'Result' }));

    const [{ team }] = (await muster.call('mission.list', {})).items;
    const { scorecard, result } = await muster.call('mission.get', { team });
    expect(scorecard.acks_verified).toBeGreaterThan(0);
    await see(
      `${scorecard.acks_verified} / ${scorecard.acks_required}`,
      page.getByRole('region', { name: 'Scorecard' }),
    );
    expect(await page.getByRole('region', { name: 'Verdicts' }).getByText('OK', { exact: true }).count()).toBe(2);
    await button(result.files.find((path) => path.includes('basics'))).click();
    await see('The text of basics.', dialog);
  });

  it('slides back through the audit, says why, exports, and forks', async () => {
    const muster = await serve({ behave: ({ agent }) => (agent === 'ann' ? '@bob over to you' : '') });
    await muster.team('desk', ['ann', 'bob'], { edges: [] });
    const write = (value) => muster.call('state.put', { team: 'desk', key: 'plan', value });
    await write('first draft');
    await muster.run('desk', 'Begin.');
    await write('second draft');
    const [mention] = (await muster.events('desk', 'mention.recorded')).filter(({ data }) => data.to === 'bob');

    const { page, button, group, see, submit } = await openConsole(muster, '/agents/team/desk/audit');
    const [then, slider] = [group('The team at this event'), page.getByRole('slider')];
    await see('second draft', then);
    await slider.hover();
    await page.mouse.down();
    await page.mouse.move(0, (await slider.boundingBox()).y, { steps: 5 });
    await page.mouse.up();
    await see('Event 1 of');
    await then.getByText('draft').waitFor({ state: 'detached' });
    for (let seq = 1; seq < mention.seq; seq++) await slider.press('ArrowRight');
    await see(`Event ${mention.seq} of`);
    await see('first draft', then);
    await page.locator('[aria-label="ann → bob"] [data-tone=stopped]').waitFor({ state: 'attached' });
    const why = page.getByRole('region', { name: 'Why' });
    await see(/edge/, why.getByRole('note'));
    await see('Begin.', why);

    const [download] = await Promise.all([page.waitForEvent('download'), button('Export the signed log').click()]);
    const { items } = await muster.call('audit.export', { team: 'desk' });
    expect(await readFile(await download.path(), 'utf8')).toContain(`${items.slice(1, 4).join('\n')}\n`);

    await button('Fork here').click();
    await submit('Fork', { Name: 'what-if' });
    await see('first draft', group('plan'));
    await button('Resume').waitFor();
    expect((await muster.call('state.get', { team: 'what-if', key: 'plan' })).value).toBe('first draft');
    expect((await muster.call('state.get', { team: 'desk', key: 'plan' })).value).toBe('second draft');
  });
});
