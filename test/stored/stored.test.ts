import { createReadStream, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ExportFile, replay, replayTeam, restore, rulesFor, StoredLog, verifyStored } from '#lib/audit';
import { VirtualClock } from '#lib/runtime';
import { skipAudit } from '../harness/audit.js';
import { scratchFolder } from '../harness/cleanup.js';
import { fileOf } from '../harness/history.js';
import { startPostgres } from '../harness/postgres.js';
import { describeWith } from '../harness/programs.js';
import { driverFor, serve } from '../harness/server.js';
import { eventually } from '../harness/waiting.js';
import { CURRENT, load, NAMES, STORED, unpack } from './installation.js';

const team = 'desk';

async function expectSoundLogs({ server }) {
  const { store } = server.muster.parts;
  for (const { id, kind, name } of await store.sql`SELECT id, kind, name FROM streams`) {
    const log = await StoredLog.open(store, id);
    expect(await verifyStored(log)).toMatchObject({ ok: true });
    // What earlier rules decided is only applied, so a parting is in what this version of the rules decided.
    const { parting } = await replay(log, rulesFor(kind));
    if (!parting) continue;
    const advice = `Raise the version of the ${kind} rules, then store another installation with test/stored/make.ts.`;
    throw new Error(`The rules no longer decide the log of ${name} as they did. ${advice}\n${JSON.stringify(parting)}`);
  }
}

it('has an installation of the current format, schema and rules, which test/stored/make.ts makes', () => {
  expect(NAMES).toContain(CURRENT);
});

describe.each(NAMES)('%s', (name) => {
  const { now, token, answers } = JSON.parse(load(name, 'answers.json'));
  const copy = () => unpack(JSON.parse(load(name, 'data.json')), scratchFolder());

  async function readAndGoOn(settings) {
    // The usual audit demands that the current rules have decided everything.
    skipAudit();
    const clock = new VirtualClock(now);
    const muster = await serve({ ...settings, clock, behave: ({ agent }) => `${agent} is back.` });
    await expectSoundLogs(muster);
    // After a restore, what spans teams is there only once each team has been loaded.
    for (const { name, input, output } of answers)
      await eventually(async () => !expect([name, await muster.call(name, input)]).toMatchObject([name, output]));
    const { credentials } = muster.server.muster.parts.features.connectors;
    const { secret } = await credentials.read({ account: 'main', kind: 'tool', name: 'shop' });
    expect(secret.value).toBe('the-key-of-the-shop');

    const { balance } = await muster.call('credit.get', {});
    const ada = driverFor({ url: muster.url, token });
    const [{ id, chain }] = (await ada.call('approval.list', {})).items;
    await ada.call('approval.decide', { team, id, decision: 'allow' });
    expect(await ada.call('chain.get', { team, chain, wait: 60 })).toMatchObject({ status: 'settled' });
    expect((await ada.call('state.get', { team, key: 'draft' })).value).toBe('The draft.');
    expect((await ada.run(team, 'Still there?')).result).toBe('ann is back.');
    expect(JSON.stringify(muster.requests.at(-1).messages)).toContain('Keep it short.');
    clock.advance(3_600_000);
    const digest = { team, agent: 'ann', routine: 'digest' };
    await eventually(async () => (await ada.call('routine.history', digest)).items.length === 2);
    await eventually(async () => (clock.advance(1000), (await muster.call('credit.get', {})).balance < balance));
    await expectSoundLogs(muster);
  }

  it('opens, gives all that it held, and goes on working', () => readAndGoOn({ data: copy() }));

  it('has an export that verifies and replays', async () => {
    const file = await ExportFile.open(fileOf(load(name, 'export.jsonl')));
    const { output } = answers.find(({ name }) => name === 'audit.verify');
    expect(await file.verify()).toMatchObject({ ok: true, team, events: output.events, hash: output.hash });
    expect((await replayTeam(file)).parting).toBeUndefined();
  });

  describeWith(['postgres'], 'as a backup', () => {
    it('is restored into Postgres, and does the same there', async () => {
      const [{ url }, data] = [await startPostgres(), copy()];
      await restore(createReadStream(join(STORED, name, 'backup.gz')), { url });
      const secret = readFileSync(join(data, 'secret'), 'utf8').trim();
      await readAndGoOn({
        env: { MUSTER_DATABASE_URL: url, MUSTER_SECRET: secret, MUSTER_WORKSPACES: join(data, 'workspaces') },
      });
    });
  });
});
