import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { cli } from './harness/cli.js';
import { call } from './harness/mock-model.js';
import { describeWith, freePort } from './harness/programs.js';
import { serve } from './harness/server.js';
import { eventually } from './harness/waiting.js';

const scout = { team: 'default', agent: 'scout' };

function behave({ wake, step, purpose }, { onText, signal }) {
  if (purpose === 'summary') return 'Small talk.';
  if (wake.reason === 'introduction') return 'Hello, I am new.';
  if (wake.text === 'remember' && step === 0) return [call('memory_write', { name: 'drink', text: 'tea' })];
  if (wake.text !== 'ramble') return `Re: ${JSON.stringify(wake.text)}`;
  onText('Once upon a time');
  return new Promise((resolve) => signal.addEventListener('abort', () => resolve('')));
}

async function start(settings) {
  const server = await serve({ behave, ...settings });
  return { server, muster: cli({ MUSTER_URL: server.url, MUSTER_TOKEN: server.token, TERM: 'xterm', NO_COLOR: '1' }) };
}

it('makes a bot, talks to it, edits it and moves it', async () => {
  const { server, muster } = await start();
  await server.team('desk', ['clerk']);
  expect((await muster.run('agent', 'create', 'scout', '--model', 'mock/model', '--title', 'Spy')).stdout).toContain(
    'Hello, I am new.',
  );
  expect(await muster.start(['chat', 'scout'], { input: 'From a pipe\n' }).ended).toMatchObject({
    code: 0,
    stdout: '\nscout\n  Re: "From a pipe"\n',
  });
  await muster.json('agent', 'edit', 'scout', '--title', '', '--soul', 'Be brief.');
  expect((await muster.run('agent', 'move', 'scout', 'desk')).stdout).toBe('It is now desk/scout.\n');
  const { profile } = await server.call('agent.get', { team: 'desk', agent: 'scout' });
  expect([profile.title, profile.soul, profile.model]).toEqual([undefined, 'Be brief.', 'mock/model']);
  expect((await muster.run('agent', 'list')).stdout).toMatch(/scout +bot +desk +scout: Re: "From a pipe"/);
  expect((await muster.run('chat', 'read', 'desk/scout')).stdout).toMatch(/scout .*\n {2}Re: "From a pipe"\n$/);
});

it('imports what it exported, whatever the notes are called', async () => {
  const { server, muster } = await start();
  const names = ['../up', 'Tea', 'tea', 'a/b', 'NUL', '.hidden', '차'.repeat(128), 'two\nlines'];
  const memory = [
    ...names.map((name) => ({ name, text: `About ${name}\n` })),
    { name: 'odd', text: '<!-- note: "x" -->\nText' },
  ];
  const skills = [
    {
      name: 'tone',
      description: 'How: we write',
      instructions: 'Be brief.',
      files: [{ path: 'more/a.md', text: 'A' }],
    },
  ];
  await server.call('agent.create', {
    team: 'default',
    profile: { name: 'scout', soul: 'Be kind.\n' },
    skills,
    memory,
    introduce: false,
  });
  await server.team('desk', ['clerk']);
  await muster.json('agent', 'export', 'scout', 'out');
  expect(readdirSync(join(muster.folder, 'out')).sort()).toEqual(['SOUL.md', 'memory', 'profile.yaml', 'skills']);
  expect(readFileSync(join(muster.folder, 'out/memory/Tea.md'), 'utf8')).toBe('About Tea\n\n');
  expect(await muster.run('agent', 'export', 'scout', 'out')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('not empty'),
  });

  await muster.json('agent', 'import', 'out', '--team', 'desk', '--no-introduce');
  const [before, after] = await Promise.all(
    ['default', 'desk'].map((team) => server.call('agent.export', { team, agent: 'scout' })),
  );
  for (const { memory } of [before, after]) memory.sort((a, b) => (a.name < b.name ? -1 : 1));
  expect(after).toEqual(before);
});

it('imports a folder as Windows saves it, follows no link, and names what it cannot read', async () => {
  const { server, muster } = await start();
  mkdirSync(join(muster.folder, 'zoë/Memory'), { recursive: true });
  muster.write('zoë/soul.md.txt', Buffer.from('\ufeffSei höflich.\r\nImmer.\r\n', 'utf16le'));
  muster.write('zoë/Memory/café.txt', '\ufeffNo sugar\r\n');
  muster.write('zoë/Memory/.DS_Store', Buffer.from([0, 1]));
  symlinkSync(join(muster.folder, muster.write('private', 'secret')), join(muster.folder, 'zoë/Memory/link.md'));
  expect(await muster.run('agent', 'import', 'zoë', '--no-introduce')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('link.md is left out'),
  });
  expect(await server.call('agent.export', { team: 'default', agent: 'zoë' })).toEqual({
    profile: { name: 'zoë', soul: 'Sei höflich.\nImmer.' },
    skills: [],
    memory: [{ name: 'café', text: 'No sugar' }],
  });
  muster.write('zoë/profile.yaml', 'name: zoe\ntitel: Chef\n');
  expect(await muster.run('agent', 'import', 'zoë')).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/profile\.yaml:2:1: titel.*title/),
  });
});

describeWith(['python3'], 'at a terminal', () => {
  it('streams, asks for approvals, takes a paste whole, and shows what comes meanwhile', async () => {
    const { server, muster } = await start();
    const profile = { name: 'scout', model: 'mock/model', approve: ['memory_write'] };
    const { chain } = await server.call('agent.create', { team: 'default', profile });
    await server.call('chain.get', { team: 'default', chain, wait: 60 });
    const chat = muster.start(['chat', 'scout'], { terminal: true });
    const promptAfter = (text) => chat.printing(new RegExp(`${text}[^]*> `));
    await promptAfter('Hello, I am new');

    chat.type('one\rtwo\r');
    await promptAfter('Re: "one\\\\ntwo"');
    chat.type('ramble\r');
    await chat.printing(/Once upon a time/);
    chat.type('\x03');
    await promptAfter('A person stopped this chain');
    chat.type('remember\r');
    await chat.printing(/Allow it\?/);
    chat.type('y\r');
    await promptAfter('Re: "remember"');

    chat.type('half a ');
    await chat.printing(/half a /);
    await server.call('bot.send', { ...scout, text: 'From my phone' });
    await promptAfter('Re: "From my phone"');
    chat.type('thought\r');
    await promptAfter('Re: "half a thought"');
    await eventually(async () => (await server.call('contact.list', {})).items.every(({ unread }) => unread === 0));
    chat.type('\x04');
    expect((await chat.ended).code).toBe(0);
  });

  it('keeps what is being typed while the server is away', async () => {
    const port = await freePort();
    const { server, muster } = await start({ port });
    await server.call('agent.create', {
      team: 'default',
      profile: { name: 'scout', model: 'mock/model' },
      introduce: false,
    });
    const chat = muster.start(['chat', 'scout'], { terminal: true });
    await chat.printing(/> /);
    chat.type('half a ');
    await chat.printing(/half a /);
    await server.server.close();
    let tries = 0;
    const away = createServer((socket) => socket.once('data', () => socket.destroy(void tries++))).listen(
      port,
      '127.0.0.1',
    );
    // More than the client makes by itself.
    await eventually(() => tries > 4).finally(() => away.close());
    await server.restart();
    chat.type('thought\r');
    await chat.printing(/Re: "half a thought"/);
  });
});
