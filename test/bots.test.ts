import { Readable } from 'node:stream';
import { call } from './harness/mock-model.js';
import { driverFor, serve } from './harness/server.js';
import { eventually } from './harness/waiting.js';

const model = 'mock/model';
const scout = { team: 'default', agent: 'scout' };
const tone = { name: 'tone', description: 'How we write', instructions: 'Be brief.' };

function behave({ purpose, wake, step }) {
  if (purpose === 'summary') return 'They talked about tea.';
  if (wake.reason === 'introduction') return 'Hello, I am new.';
  if (wake.text === 'remember' && step === 0) return [call('memory_write', { name: 'drink', text: 'green tea' })];
  return wake.text === 'stuck?' ? 'I need the password, @user' : `Re: ${wake.text}`;
}

async function withScout(profile = {}) {
  const muster = await serve({ behave });
  const ended = ({ chain }, team = 'default') => muster.call('chain.get', { team, chain, wait: 60 });
  const say = async (text, bot = scout) => ended(await muster.call('bot.send', { ...bot, text }), bot.team);
  const texts = async (bot = scout) => (await muster.call('bot.messages', bot)).items.map(({ text }) => text);
  const contact = async (name) => (await muster.call('contact.list', {})).items.find((item) => item.name === name);
  await ended(await muster.call('agent.create', { team: 'default', profile: { name: 'scout', model, ...profile } }));
  return { ...muster, ended, say, texts, contact, prompt: () => JSON.stringify(muster.requests.at(-1).messages) };
}

describe('profiles', () => {
  it('every account has the default bot and Agent Father, for good', async () => {
    const muster = await serve();
    const { items } = await muster.call('contact.list', { kind: 'bot' });
    expect(items.map(({ name, father }) => [name, father])).toEqual([
      ['default', undefined],
      ['father', true],
    ]);
    await muster.team('desk', ['clerk']);
    for (const agent of ['default', 'father']) {
      await expect(muster.call('agent.delete', { team: 'default', agent })).rejects.toThrow('cannot be deleted');
      await expect(muster.call('agent.move', { team: 'default', agent, to: 'desk' })).rejects.toThrow(
        'cannot be moved',
      );
    }
    const clone = { team: 'desk', profile: { name: 'son' }, clone: 'father' };
    await expect(muster.call('agent.create', clone)).rejects.toThrow('cannot be copied or exported');

    const father = { team: 'default', agent: 'father' };
    await muster.call('agent.update', {
      ...father,
      profile: { ...(await muster.call('agent.get', father)).profile, model },
    });
    const { changes } = await muster.call('team.apply', await muster.call('team.export', { team: 'default' }));
    expect(changes).toEqual([]);
    expect((await muster.call('contact.list', { kind: 'bot', team: 'default' })).items[1].father).toBe(true);
  });

  it('a new bot introduces itself, and a member of a file does not', async () => {
    const muster = await withScout({ title: 'Researcher', soul: 'Cite sources.' });
    await muster.team('desk', ['clerk']);
    expect(await muster.texts()).toEqual(['Hello, I am new.']);
    expect(await muster.texts({ team: 'desk', agent: 'clerk' })).toEqual([]);
    expect(muster.requests).toHaveLength(1);
    expect(muster.requests[0].system).toMatch(/the people you work for.*You are scout \(Researcher\)\..*Cite sources/s);
    expect(muster.requests[0].system).not.toContain('Silence is the default');
  });

  it('starts fresh with the bundled skills, empty, or as a clone that then goes its own way', async () => {
    const muster = await withScout({ soul: 'Cite sources.' });
    const get = (agent, team = 'default') => muster.call('agent.get', { team, agent });
    const make = (name, more) =>
      muster.call('agent.create', { team: 'default', profile: { name }, introduce: false, ...more });
    await make('blank', { start: 'empty' });
    expect((await get('scout')).tools).toContain('skill_read');
    expect((await get('blank')).tools).not.toContain('skill_read');

    await muster.say('remember');
    await muster.call('agent.update', {
      ...scout,
      profile: { ...(await get('scout')).profile, skills: ['tone'] },
      skills: [tone],
    });
    await muster.team('desk', ['clerk']);
    await make('twin', { team: 'desk', clone: 'scout' });
    await muster.call('memory.write', { ...scout, name: 'drink', text: '' });
    expect(await muster.call('agent.export', { team: 'desk', agent: 'twin' })).toEqual({
      profile: { ...(await get('scout')).profile, name: 'twin' },
      skills: [tone],
      memory: [{ name: 'drink', text: 'green tea' }],
    });
    expect(await muster.texts({ team: 'desk', agent: 'twin' })).toEqual([]);
  });

  it('refuses a bad profile with its cause', async () => {
    const muster = await withScout();
    const make = (profile) => muster.call('agent.create', { team: 'default', profile });
    await expect(make({ name: 'a/b' })).rejects.toThrow('must not contain');
    await expect(make({ name: 'x', approve: ['memroy'] })).rejects.toThrow(/profile\.approve.*Did you mean "memory"/);
    await expect(make({ name: 'x', father: true })).rejects.toMatchObject({ code: 'invalid' });
    await expect(make({ name: 'Scout' })).rejects.toMatchObject({ code: 'conflict' });
    await expect(muster.call('agent.update', { ...scout, profile: { name: 'spy' } })).rejects.toThrow(
      'cannot be renamed',
    );
  });

  it('a file that leaves out a bot keeps it, and says so', async () => {
    const muster = await serve();
    await muster.team('desk', ['clerk']);
    await muster.call('agent.create', { team: 'desk', profile: { name: 'temp' }, introduce: false });
    expect(await muster.team('desk', ['clerk'])).toMatchObject({
      changes: [],
      warnings: [expect.stringMatching(/^Kept.*temp/)],
    });
  });

  it("changes some of a team's settings and keeps the rest", async () => {
    const muster = await serve();
    await muster.team('desk', ['clerk', 'boss'], { description: 'Answers mail', limits: { depth: 5 } });
    await muster.call('team.configure', { team: 'desk', entry: 'boss', limits: { cooldown: '5s' } });
    expect(await muster.call('team.export', { team: 'desk' })).toMatchObject({
      ...{ description: 'Answers mail', model, entry: 'boss' },
      limits: { depth: 5, cooldown: '5s' },
    });
    await expect(muster.call('team.configure', { team: 'desk', entry: 'zed' })).rejects.toThrow('No member "zed"');
  });

  it('a namesake of a deleted bot inherits nothing', async () => {
    const muster = await withScout();
    await muster.say('remember');
    await muster.say('stuck?', { ...scout, session: 'taxes' });
    await muster.call('agent.delete', scout);
    expect(await muster.contact('scout')).toBeUndefined();
    await muster.call('agent.create', { team: 'default', profile: { name: 'scout', model }, introduce: false });
    expect(await muster.contact('scout')).toMatchObject({ unread: 0, needs_you: false });
    expect((await muster.contact('scout')).last).toBeUndefined();
    expect((await muster.call('session.list', scout)).items).toEqual([]);
    expect(await muster.texts()).toEqual([]);
    await muster.say('hi');
    expect(muster.prompt()).not.toMatch(/remember|green tea/);
  });

  it('finds an agent by its name or by team/name', async () => {
    const muster = await withScout();
    await muster.team('desk', ['Clerk', 'scout', '리서처']);
    await muster.team('shop', ['clerk']);
    const find = (address) => muster.call('agent.find', { address });
    expect(await find('SCOUT')).toEqual(scout);
    expect(await find('리서처'.normalize('NFD'))).toEqual({ team: 'desk', agent: '리서처' });
    expect(await find('Desk/clerk')).toEqual({ team: 'desk', agent: 'Clerk' });
    await expect(find('clerk')).rejects.toThrow('Say which: desk/Clerk, shop/clerk.');
    await expect(find('shop/scout')).rejects.toThrow('There is default/scout, desk/scout.');
    await expect(find('shop')).rejects.toThrow('shop is a team.');
    await expect(find('a/b/c')).rejects.toThrow('is not an address');
    await muster.call('team.delete', { team: 'desk' });
    await muster.team('desk', ['boss']);
    expect(await find('clerk')).toEqual({ team: 'shop', agent: 'clerk' });
  });
});

describe('Bot Chat', () => {
  it('goes to the bot whomever it names, with its attachments', async () => {
    const muster = await withScout();
    const attachments = [{ name: 'notes.txt', data: Buffer.from('The code is 4711.').toString('base64') }];
    const chain = await muster.ended(await muster.call('bot.send', { ...scout, text: '@father look', attachments }));
    expect(chain).toMatchObject({ result: 'Re: @father look', usage: { turns: 1 } });
    expect(muster.prompt()).toContain('The code is 4711.');
  });

  it.each(['/new', '/reset', ' /Compact '])(
    '%s summarises the context in one call, and the history stays',
    async (command) => {
      const muster = await withScout();
      await muster.say('Oolong or sencha?');
      expect(await muster.say(command)).toMatchObject({ status: 'settled', usage: { model_calls: 1 } });
      const again = await muster.restart();
      const { chain } = await again.call('bot.send', { ...scout, text: 'And now?' });
      await again.call('chain.get', { team: 'default', chain, wait: 60 });
      const prompt = JSON.stringify(again.requests.at(-1).messages);
      expect(prompt).toContain('They talked about tea.');
      expect(prompt).not.toContain('Oolong');
      expect((await again.call('bot.messages', scout)).items.map(({ text }) => text).slice(1)).toEqual([
        'Oolong or sencha?',
        'Re: Oolong or sencha?',
        'The working context of scout was summarised. The history stays.',
        'And now?',
        'Re: And now?',
      ]);
    },
  );

  it.each(['viewer', 'service'])('can be read with a %s token, which cannot write there', async (role) => {
    const muster = await withScout();
    const { call } = driverFor({ ...muster, token: (await muster.call('token.create', { name: 'app', role })).token });
    await muster.team('desk', ['clerk']);
    const clerk = { team: 'desk', agent: 'clerk' };
    for (const [operation, input] of [
      ['bot.send', clerk],
      ['bot.send', { ...clerk, session: 'aside' }],
      ['message.post', { team: 'desk', thread: '@bot/clerk' }],
      ['message.post', { team: 'desk', thread: '@session/clerk/aside' }],
    ])
      await expect(call(operation, { ...input, text: 'Hi' })).rejects.toMatchObject({
        code: expect.stringMatching(/forbidden|invalid/),
      });
    expect(await muster.events('desk', 'message.posted')).toEqual([]);
    expect((await call('bot.messages', scout)).items).toMatchObject([{ text: 'Hello, I am new.' }]);
  });

  it('a plain session shares only memory, and /new there starts another', async () => {
    const muster = await withScout();
    await muster.say('remember');
    await muster.say('About the VAT', { ...scout, session: 'Taxes' });
    expect(muster.prompt()).toContain('green tea');
    expect(muster.prompt()).not.toContain('Re: remember');
    const { session } = await muster.call('bot.send', { ...scout, session: 'taxes', text: '/new' });
    await muster.say('Something else', { ...scout, session });
    expect(muster.prompt()).not.toContain('VAT');
    const first = await muster.call('session.list', { ...scout, limit: 1 });
    const second = await muster.call('session.list', { ...scout, after: first.next });
    expect([...first.items, ...second.items].map(({ last }) => last.text)).toEqual([
      'Re: Something else',
      'Re: About the VAT',
    ]);
    await expect(muster.say('hi', { ...scout, session: 'a/b' })).rejects.toThrow(
      'The name of a session must not contain',
    );
  });
});

describe('contacts and the inbox', () => {
  it('count what came since a person last read or wrote', async () => {
    const muster = await withScout();
    expect(await muster.contact('scout')).toMatchObject({
      unread: 1,
      last: { author: 'scout', text: 'Hello, I am new.' },
    });
    await muster.say('nul \0 and half \ud83e');
    expect(await muster.contact('scout')).toMatchObject({ unread: 1, last: { text: 'Re: nul \0 and half \ud83e' } });
    for (let again = 0; again < 3; again++) await muster.call('thread.read', { team: 'default', thread: '@bot/scout' });
    expect((await muster.contact('scout')).unread).toBe(0);
    expect(await muster.events('default', 'thread.read')).toHaveLength(1);

    await muster.team('desk', ['ann', 'bob', 'cy']);
    await muster.run('desk', '@all hello');
    await muster.run('desk', 'elsewhere', { thread: 'ticket-1' });
    const messages = (await muster.call('message.list', { team: 'desk' })).items;
    expect(messages.length).toBeGreaterThan(3);
    expect(await muster.contact('desk')).toMatchObject({
      kind: 'team',
      unread: messages.length - 1,
      last: { id: messages.at(-1).id },
    });
  });

  it('show marks and approvals of all teams until each is dealt with', async () => {
    const muster = await withScout({ approve: ['memory_write'] });
    await muster.team('desk', ['clerk']);
    await muster.say('stuck?', { ...scout, session: 'taxes' });
    await muster.run('desk', 'stuck?', { thread: 'ticket-1' });
    const { chain } = await muster.call('bot.send', { ...scout, text: 'remember' });
    const inbox = () => Readable.from(muster.client.all('inbox.list', { limit: 1 })).toArray();
    const items = await eventually(async () => (await inbox()).length === 3 && inbox());
    expect(items.map(({ reason, team, thread }) => [reason, team, thread])).toEqual([
      ['mentioned', 'default', '@session/scout/taxes'],
      ['mentioned', 'desk', 'ticket-1'],
      ['approval', 'default', '@bot/scout'],
    ]);
    const needy = async () =>
      (await muster.call('contact.list', {})).items.filter((item) => item.needs_you).map(({ name }) => name);
    expect(await needy()).toEqual(['desk', 'scout']);

    await muster.call('approval.decide', { team: 'default', id: items[2].approval, decision: 'allow' });
    await muster.ended({ chain });
    await muster.call('team.dismiss', { team: 'desk' });
    expect(await needy()).toEqual(['scout']);
    await muster.say('It is swordfish', { ...scout, session: 'taxes' });
    expect([await needy(), await inbox()]).toEqual([[], []]);
  });

  it('are paged without a gap or a repeat', async () => {
    const muster = await serve();
    for (const team of ['one', 'two']) await muster.team(team, ['ann', 'Bob', 'one']);
    const seen = [];
    for await (const { team, name, kind } of muster.client.all('contact.list', { limit: 2 }))
      seen.push(`${kind} ${team}/${name}`);
    expect(new Set(seen).size).toBe(11);
    expect(seen).toHaveLength(11);
  });
});
