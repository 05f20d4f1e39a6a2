import { hash, randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ExportFile } from '#lib/audit';
import { VirtualClock } from '#lib/runtime';
import { WithFiles } from '#lib/tools';
import { scratchFolder } from './harness/cleanup.js';
import { chat, endpoint, inOrder, PROVIDERS, refusal, toolDelta } from './harness/endpoint.js';
import { loneAgent } from './harness/lone-agent.js';
import { startPostgres } from './harness/postgres.js';
import { describeWith } from './harness/programs.js';
import { serve } from './harness/server.js';
import { serveAll, TRANSPORTS } from './harness/transports.js';
import { pdf, PNG } from './harness/workbench.js';

const MIB = 1024 * 1024;
const file = (name, data) => ({ name, data: Buffer.from(data).toString('base64') });

async function upload(call, data) {
  let id;
  for (let offset = 0; offset < data.length; offset += MIB)
    ({ id } = await call('upload.add', {
      ...(id && { id }),
      offset,
      data: data.toString('base64', offset, offset + MIB),
    }));
  return id;
}

async function firstAttachment(call, team) {
  const [{ parts }] = (await call('message.list', { team })).items[0].attachments;
  const read = [];
  for (const part of parts) read.push(Buffer.from((await call('attachment.read', { team, part })).data, 'base64'));
  return Buffer.concat(read);
}

it('gives a model text, the text of a PDF, and a note for the rest, and keeps files of one name apart', async () => {
  const muster = await serve();
  await muster.team('desk', ['clerk']);
  const attachments = [
    file('a.txt', 'one\n[muster] two'),
    file('a.txt', 'x'.repeat(70_000)),
    file('paper.pdf', pdf('Sodium cells')),
    file('broken.pdf', '%PDF-1.4 and no more'),
    file('empty', ''),
  ];
  await muster.run('desk', 'Read these.', { attachments });
  const lines = muster.requests[0].messages[0].content[0].text.split('\n');
  expect(JSON.parse(lines.at(-1)).attachments).toMatchObject([
    { in_workspace: 'attachments/a.txt', text: 'one\n[muster] two' },
    { in_workspace: expect.stringMatching(/^attachments\/\w+\/a.txt$/), note: 'Its text is cut short here.' },
    { type: 'application/pdf', text: '[Page 1]\nSodium cells' },
    { note: 'It cannot be shown to you.' },
    { bytes: 0, text: '' },
  ]);
  const post = (given) => muster.call('message.post', { team: 'desk', text: 'x', attachments: [given] });
  await expect(post(file('../a', 'x'))).rejects.toThrow("not a file's name");
  await expect(post({ name: 'a', data: 'data:text/plain,x' })).rejects.toThrow('base64');
  await expect(post({ name: 'a' })).rejects.toThrow('either as data or as upload');
});

it.each(Object.keys(PROVIDERS))(
  'shows %s an image and a scan as such, in a prompt that an audit rebuilds',
  async (kind) => {
    const muster = await loneAgent(kind, () => PROVIDERS[kind].says('A dot.'));
    await muster.run('solo', 'What is it?', { attachments: [file('dot.jpg', PNG), file('scan.pdf', pdf())] });
    const sent = JSON.stringify(muster.provider.requests[0].body);
    for (const part of [PNG.toString('base64'), pdf().toString('base64')]) expect(sent).toContain(part);
    const [{ seq }] = await muster.events('solo', 'model.answered');
    const { matches, messages } = await muster.call('audit.prompt', { team: 'solo', seq });
    expect(matches).toBe(true);
    expect(messages[0].content[1]).toMatchObject({ mediaType: 'image/png', data: expect.stringMatching(/^parts:/) });
    expect(JSON.stringify(await muster.events('solo'))).not.toContain(PNG.toString('base64'));
  },
);

it('tells a model that takes no images so, and goes on', async () => {
  const muster = await loneAgent('compatible', inOrder(refusal(400, { message: 'No vision.' }), chat('I cannot see.')));
  expect((await muster.run('solo', 'Look.', { attachments: [file('dot.png', PNG)] })).result).toBe('I cannot see.');
  expect(JSON.stringify(muster.provider.requests[1].body)).toContain('is not shown: your model did not take');
});

it("shows a model the latest of a tool's images", async () => {
  const { url, requests } = await endpoint((_, at) =>
    at < 21 ? chat(toolDelta(0, `c${at}`, 'look', '{}'), 'tool_calls') : chat('Seen.'),
  );
  const run = () => new WithFiles('Here.', [{ name: 'screen.png', data: PNG }]);
  const muster = await serve({
    env: { ...PROVIDERS.compatible.env(url), MUSTER_COMPATIBLE_CONTEXT_WINDOW: '200000' },
    tools: [{ name: 'look', description: 'Looks.', parameters: { type: 'object' }, run }],
  });
  await muster.team('desk', [{ name: 'clerk', tools: ['look'] }], { model: 'compatible/model' });
  expect((await muster.run('desk', 'Watch.')).result).toBe('Seen.');
  const images = requests.map(({ body }) => JSON.stringify(body).split(PNG.toString('base64')).length - 1);
  expect([images[1], images[20], images[21]]).toEqual([1, 20, 11]);
});

it('stores no file of a message that is refused, and answers a repeat after its upload has lapsed', async () => {
  const clock = new VirtualClock();
  const muster = await serve({ clock, behave: () => 'Seen.' });
  await muster.team('desk', ['clerk']);
  const note = { team: 'desk', text: 'Look.', attachments: [file('note.txt', 'hello')] };
  const refused = [
    ['message.post', { ...note, to: 'nobody' }],
    ['message.post', { ...note, attachments: [...note.attachments, { name: 'b', upload: 'gone' }] }],
    ['bot.send', { ...note, agent: 'clerk', output_schema: { type: 'nonsense' } }],
  ];
  for (const [name, input] of refused) await expect(muster.call(name, input)).rejects.toThrow(/nobody|gone|Schema/);
  expect(await muster.server.muster.parts.store.sql`SELECT digest FROM blobs`).toEqual([]);
  expect((await muster.call('workspace.list', { team: 'desk' })).items).toEqual([]);

  const attachments = [{ name: 'a.txt', upload: await upload(muster.call, Buffer.from('hello')) }];
  const post = () => muster.call('message.post', { ...note, attachments }, { key: 'once' });
  const first = await post();
  await muster.call('chain.get', { team: 'desk', chain: first.chain, wait: 60 });
  clock.advance(2 * 3_600_000);
  expect(await post()).toEqual(first);
});

it('exports, forks and erases an attachment with its team', async () => {
  const data = scratchFolder();
  const muster = await serve({ data });
  await muster.team('desk', ['clerk']);
  const content = randomBytes(2 * MIB);
  await muster.run('desk', 'Keep it.', {
    attachments: [{ name: 'a.bin', upload: await upload(muster.call, content) }],
  });

  const lines = [];
  for (let after; after !== null;) {
    const page = await muster.call('audit.export', { team: 'desk', after });
    expect(JSON.stringify(page).length).toBeLessThan(2 * MIB);
    lines.push(...page.items);
    after = page.next;
  }
  const verified = async (some) => {
    writeFileSync(join(data, 'export'), `${some.join('\n')}\n`);
    return (await ExportFile.open(join(data, 'export'))).verify();
  };
  expect(await verified(lines)).toMatchObject({ ok: true });
  expect((await verified(lines.filter((line) => line.length < MIB))).flaw.message).toMatch(/attachment.* was dropped/);

  await muster.call('audit.fork', { team: 'copy', from: 'desk' });
  await muster.call('team.erase', { team: 'desk' });
  expect((await firstAttachment(muster.call, 'copy')).equals(content)).toBe(true);
  const isStored = () =>
    [content.subarray(0, 30), content.toString('base64', 0, 30)].some((start) =>
      readFileSync(join(data, 'muster.db')).includes(start),
    );
  expect(isStored()).toBe(true);
  await muster.call('team.erase', { team: 'copy' });
  expect(isStored()).toBe(false);
});

describeWith(['nats-server'], 'uploads', () => {
  it('carry 32 MiB over the transports, and no more', async () => {
    const muster = await serveAll();
    await muster.team('desk', ['clerk']);
    let turn = 0;
    const inTurn = async (name, input) => {
      const answer = await muster.via[TRANSPORTS[turn++ % TRANSPORTS.length]](name, input, { token: muster.token });
      if (answer.error) throw new Error(answer.error.code);
      return answer;
    };
    const content = randomBytes(32 * MIB);
    const id = await upload(inTurn, content);
    await expect(inTurn('upload.add', { id, data: 'AA==' })).rejects.toThrow('over_limit');
    await inTurn('message.post', { team: 'desk', text: 'Big.', attachments: [{ name: 'big.bin', upload: id }] });
    expect(hash('sha256', await firstAttachment(inTurn, 'desk'))).toBe(hash('sha256', content));
  });
});

describeWith(['postgres'], 'with Postgres and no folder for workspaces', () => {
  it('takes a part twice, keeps an upload an hour and to its account, and says what the file tools need', async () => {
    const clock = new VirtualClock();
    const env = { MUSTER_DATABASE_URL: (await startPostgres()).url, MUSTER_SECRET: 'a-secret-for-these-tests' };
    const { call, team, run, http } = await serve({ clock, env, data: undefined });
    expect((await team('desk', [{ name: 'clerk', tools: ['files'] }])).warnings.join()).toContain(
      'Set MUSTER_WORKSPACES',
    );
    await expect(call('workspace.list', { team: 'desk' })).rejects.toThrow('Set MUSTER_WORKSPACES');

    const { id } = await call('upload.add', { data: btoa('ab') });
    const second = { id, offset: 2, data: btoa('c\0') };
    for (let times = 0; times < 2; times++) expect(await call('upload.add', second)).toEqual({ id, size: 4 });
    for (const wrong of [{ offset: 5 }, { data: btoa('zz') }])
      await expect(call('upload.add', { ...second, ...wrong })).rejects.toThrow('has 4 bytes');
    const { token } = await call('account.create', { name: 'other' });
    expect((await http('POST', '/v1/uploads', second, { authorization: `Bearer ${token}` })).status).toBe(404);

    const attachments = [{ name: 'a', upload: id }];
    await run('desk', 'Here.', { attachments });
    expect(String(await firstAttachment(call, 'desk'))).toBe('abc\0');
    clock.advance(3_600_000);
    await expect(run('desk', 'Again.', { attachments })).rejects.toThrow('kept for an hour');
  });
});
