import { createHash, createPublicKey, verify } from 'node:crypto';
import { ExportFile, replay, replayTeam, Signer, StoredLog } from '#lib/audit';
import { decode, encode, linesOf, origin, sealLines } from '#lib/log';
import { teamStream } from '#lib/service';
import { teamRules } from '#lib/team';
import { auditStore, skipAudit } from './harness/audit.js';
import { editStored } from './harness/commits.js';
import { exportLines, fileOf, newsroomAtWork } from './harness/history.js';
import { seeded } from './harness/waiting.js';

const STREAM = teamStream('main', 'newsroom').id;
const verifyFile = async (content, key) => (await ExportFile.open(fileOf(content))).verify(key);
const lineOf = (lines, seq) => lines.findIndex((line) => JSON.parse(line).id === String(seq));

/** Changes the stored events, and makes the hash chain fit again. */
async function rewrite({ server }, change) {
  const { store, runtime } = server.muster.parts;
  await runtime.projected('main');
  const rows = await store.sql`SELECT events FROM commits WHERE stream = ${STREAM} ORDER BY first_seq`;
  const events = change(rows.flatMap(linesOf).map(decode));
  await store.sql`DELETE FROM commits WHERE stream = ${STREAM}`;
  await store.sql`UPDATE streams SET projected = 0`;
  await store.append([
    { stream: teamStream('main', 'newsroom'), commit: sealLines(origin(STREAM), events.map(encode)) },
  ]);
}

describe('an export', () => {
  it('is CloudEvents that can be checked with nothing but SHA-256 and Ed25519', async () => {
    const { muster, team } = await newsroomAtWork();
    const lines = await exportLines(muster, team);
    const records = lines.map((line) => JSON.parse(line));
    for (const record of records) {
      expect(record).toMatchObject({ specversion: '1.0', source: `urn:muster:team:${STREAM}`, id: expect.any(String) });
      expect(Object.keys(record).join('')).toMatch(/^[a-z]+$/);
    }
    const events = records.filter(({ hash }) => hash);
    expect(events.map(({ data }) => data)).toEqual((await muster.events(team)).map(({ data }) => data));

    const sha256 = (text) => createHash('sha256').update(text).digest('base64url');
    let hash = sha256(`muster/1/${STREAM}`);
    for (const { id, type, time, cause = null, actor, chain = null, data, rules, ...rest } of events) {
      const request = rest.requestkey && { key: rest.requestkey, digest: rest.requestdigest };
      const stored = [
        Number(id),
        type,
        Date.parse(time),
        cause,
        actor,
        chain,
        data,
        ...(rules ? [{ rules, request }] : []),
      ];
      hash = sha256(hash + JSON.stringify(stored));
    }
    const { signature, ...signed } = records.at(-1);
    expect(signed.data).toEqual({ events: events.length, hash });
    const { key } = await muster.call('audit.key', {});
    const publicKey = createPublicKey({ key: { kty: 'OKP', crv: 'Ed25519', x: key }, format: 'jwk' });
    expect(verify(null, Buffer.from(JSON.stringify(signed)), publicKey, Buffer.from(signature, 'base64url'))).toBe(
      true,
    );

    const whole = { ok: true, events: events.length, hash };
    expect(await muster.call('audit.verify', { team })).toEqual(whole);
    expect(await verifyFile(lines, key)).toMatchObject({ ...whole, key });
    expect(await verifyFile(`\ufeff${lines.join('\r\n')}\r\n\r\n`, key)).toMatchObject(whole);
    expect(await verifyFile(lines.join('\n'))).toMatchObject(whole);
    expect(await verifyFile(lines, new Signer('another secret').publicKey)).toMatchObject({ ok: false });
  });

  it('is signed only where the log stood when it began, and with that time', async () => {
    const { muster, team, clock } = await newsroomAtWork();
    for (let n = 0; n < 5; n++) await muster.call('state.put', { team, key: 'big', value: `${n}`.repeat(100_000) });
    const began = new Date(clock.now()).toISOString();
    const { events } = await muster.call('audit.verify', { team });
    const { items, next } = await muster.call('audit.export', { team });
    clock.advance(5000);
    await muster.call('state.put', { team, key: 'later', value: 1 });

    const cursor = JSON.parse(Buffer.from(next, 'base64url'));
    const shortened = Buffer.from(JSON.stringify(cursor.with(2, cursor[0] + 1))).toString('base64url');
    await expect(muster.call('audit.export', { team, after: shortened })).rejects.toMatchObject({ code: 'invalid' });
    for await (const line of muster.client.all('audit.export', { team, after: next })) items.push(line);
    expect(await verifyFile(items)).toMatchObject({ ok: true, events, signed_at: began, team, id: STREAM });
    await muster.call('team.erase', { team });
    await expect(muster.call('audit.export', { team, after: next })).rejects.toMatchObject({ code: 'conflict' });
  });

  it('fails at the place where a byte was changed', async () => {
    const { muster, team } = await newsroomAtWork();
    const lines = await exportLines(muster, team);
    const random = seeded(4);
    for (const [at, line] of [...lines.entries(), ...Array(40).fill([lines.length - 1, lines.at(-1)])]) {
      const bytes = Buffer.from(line);
      bytes[Math.floor(random() * bytes.length)] ^= 1;
      const parts = lines.map((other, index) =>
        Buffer.concat([index === at ? bytes : Buffer.from(other), Buffer.from('\n')]),
      );
      const { ok, flaw } = await verifyFile(Buffer.concat(parts));
      const { id, hash } = JSON.parse(line);
      expect({ ok, line: flaw?.line }).toEqual({ ok: false, line: at + 1 });
      if (hash)
        expect(flaw).toMatchObject({ seq: Number(id), message: expect.stringMatching(`Event ${id} was changed`) });
    }
  });

  it('names an event that was dropped, moved, repeated or cut off', async () => {
    const { muster, team } = await newsroomAtWork();
    const lines = await exportLines(muster, team);
    const last = lines.length - 2;
    const end = Number(JSON.parse(lines[last]).id);
    const [a, b] = [lineOf(lines, 20), lineOf(lines, 25)];
    const blob = lines.findIndex((line) => line.includes('blob.attached'));
    const flawOf = async (content) => (await verifyFile(content)).flaw?.message;

    expect(await flawOf(lines.toSpliced(a, 1))).toBe(
      `Event 20 was dropped: event 21 stands in its place (line ${a + 1}).`,
    );
    expect(await flawOf(lines.slice(1))).toMatch('Event 1 was dropped');
    expect(await flawOf(lines.toSpliced(last, 1))).toMatch(`Event ${end} was dropped`);
    expect(await flawOf(lines.with(a, lines[b]).with(b, lines[a]))).toMatch(`Event 20 was moved to line ${b + 1}`);
    expect(await flawOf(lines.toSpliced(b, 0, lines[a]))).toMatch('Event 20 comes a second time');
    expect(await flawOf(lines.slice(0, -1))).toMatch(`cut off after event ${end}`);
    expect(await flawOf(lines.slice(0, a + 1))).toMatch('cut off after event 20');
    expect(
      await flawOf(
        lines
          .slice(0, a + 2)
          .join('\n')
          .slice(0, -9),
      ),
    ).toMatch('cut off after event 20');
    expect(await flawOf([...lines, lines[a]])).toMatch('added after the signed record');
    expect(await flawOf(lines.toSpliced(blob, 1))).toMatch(/prompt blob \S+ of event \d+ was dropped/);
    expect(await flawOf(lines.toSpliced(1, 0, lines[blob]))).toMatch('does not name it');
    for (const shown of ['{"note":"approved",', '{"actor":"user:ceo",'])
      expect(await flawOf(lines.with(a, lines[a].replace('{', shown)))).toMatch('Event 20 was changed');
    await expect(replayTeam(await ExportFile.open(fileOf(lines.slice(0, -1))))).rejects.toThrow('cut off');
  });

  it('does not pass with a whole new chain under the old signature', async () => {
    skipAudit();
    const { muster, team } = await newsroomAtWork();
    const genuine = JSON.parse((await exportLines(muster, team)).at(-1));
    await rewrite(muster, (events) => events.with(1, { ...events[1], actor: 'user:ceo' }));
    const forged = await exportLines(muster, team);
    const closing = JSON.stringify({ ...JSON.parse(forged.at(-1)), signature: genuine.signature });
    expect((await verifyFile(forged.with(-1, closing))).flaw.message).toMatch('The signature does not hold');
  });

  it('ends where the log stood when it began, and signs no head that a caller made up', async () => {
    const { muster, team } = await newsroomAtWork();
    for (const value of ['a', 'b']) await muster.call('state.put', { team, key: 'big', value: value.repeat(200_000) });
    const { seq } = await muster.call('team.get', { team });
    const first = await muster.call('audit.export', { team });
    await muster.call('state.put', { team, key: 'later', value: 1 });
    const second = await muster.call('audit.export', { team, after: first.next });
    expect(await verifyFile([...first.items, ...second.items])).toMatchObject({ ok: true, events: seq });

    const after = Buffer.from(JSON.stringify([5, 'made-up', 6])).toString('base64url');
    await expect(muster.call('audit.export', { team, after })).rejects.toMatchObject({ code: 'invalid' });
  });

  it.each([
    ['', 'is empty'],
    ['name: newsroom\n', 'not a Muster export'],
    ['{"specversion":"1.0","id":"1","source":"/shop","type":"order.placed"}\n', 'not a Muster export'],
    [Buffer.from([0x1f, 0x8b, 0, 0xff]), 'not a Muster export'],
    [Buffer.from('\ufeff{"source":"urn:muster:team:x"}', 'utf16le'), 'UTF-16'],
  ])('refuses the foreign file %j', async (content, message) => {
    await expect(ExportFile.open(fileOf(content))).rejects.toThrow(message);
  });
});

it('names what was changed or lost in the store', async () => {
  skipAudit();
  const { muster, team, gate } = await newsroomAtWork();
  const { store } = muster.server.muster.parts;
  const flaw = async () => (await muster.call('audit.verify', { team })).flaw;
  await muster.call('message.list', { team });

  const [last] = await store.sql`SELECT first_seq FROM commits ORDER BY first_seq DESC LIMIT 1`;
  await store.sql`DELETE FROM commits WHERE first_seq = ${last.first_seq}`;
  expect(await flaw()).toMatchObject({ seq: last.first_seq, message: expect.stringMatching('missing') });
  await store.sql`UPDATE blobs SET content = replace(content, 'You are editor', 'You are boss')`;
  expect(await flaw()).toMatchObject({ message: expect.stringMatching(/prompt blob \S+ was changed/) });
  await store.sql`UPDATE blobs SET content = replace(content, 'You are boss', 'You are editor')`;
  await editStored(store, '"agent":"writer","thread":"main","tool"', '"agent":"editor","thread":"main","tool"');
  expect(await flaw()).toMatchObject({ seq: gate.seq });
  await expect(exportLines(muster, team)).rejects.toMatchObject({ code: 'damaged' });
  await expect(auditStore(store)).rejects.toThrow('does not verify');
});

describe('a replay', () => {
  it('gives the same events and calls no model', async () => {
    const { muster, team } = await newsroomAtWork();
    const [asked, { length: events }] = [muster.requests.length, await muster.events(team)];
    const live = await muster.call('audit.replay', { team });
    expect(live).toEqual({ ok: true, inputs: expect.any(Number), events, folded: 0 });
    expect(await replayTeam(await ExportFile.open(fileOf(await exportLines(muster, team))))).toEqual(live);
    expect(muster.requests).toHaveLength(asked);
  });

  it('shows where history would have parted under other limits', async () => {
    const { muster, team, mention } = await newsroomAtWork();
    const whatIf = async (set) => (await muster.call('audit.replay', { team, set })).parting;
    await muster.call('team.apply', { ...(await muster.call('team.export', { team })), description: 'News.' });

    expect(await whatIf('limits.depth=2')).toMatchObject({
      input: { type: 'model.answered', who: 'researcher' },
      recorded: expect.arrayContaining([expect.objectContaining({ what: 'woke writer' })]),
      replayed: expect.arrayContaining([expect.objectContaining({ what: 'did not wake writer: too deep' })]),
    });
    expect((await whatIf('limits.cooldown=5s')).seq).toBe((await mention('deferred')).seq);
    expect(await whatIf('limits.depth=9,limits.steps=5')).toBeUndefined();
    await expect(whatIf('limits.dpeth=2')).rejects.toThrow('Did you mean "depth"?');
    await expect(whatIf('limits.depth=deep')).rejects.toThrow('limits.depth must be');
    await expect(whatIf('depth=2')).rejects.toThrow('Write limits.NAME=VALUE');
  });

  it('finds what the rules would not have written, although the hashes fit', async () => {
    skipAudit();
    const { muster, team, mention } = await newsroomAtWork();
    const { store } = muster.server.muster.parts;
    const { seq } = await mention('no_edge');
    const parting = async () => (await muster.call('audit.replay', { team })).parting;
    const { length } = await muster.events(team);

    await rewrite(muster, (events) => [...events, { ...events[seq - 1], seq: length + 1 }]);
    expect(await parting()).toMatchObject({ seq: length + 1, replayed: [] });
    await rewrite(muster, (events) => events.slice(0, length - 1));
    expect(await parting()).toMatchObject({ seq: length, recorded: [] });
    await rewrite(muster, (events) => {
      events[seq - 1].data.outcome = 'too_deep';
      return events;
    });
    expect((await muster.call('audit.verify', { team })).ok).toBe(true);
    expect((await parting()).seq).toBe(seq);
    await expect(auditStore(store)).rejects.toThrow('does not replay');
  });

  it('only applies what earlier rules wrote, and does not pass when that is all', async () => {
    const { muster, team } = await newsroomAtWork();
    const { length } = await muster.events(team);
    const log = await StoredLog.open(muster.server.muster.parts.store, STREAM);
    const later = { ...teamRules, version: teamRules.version + 1 };
    expect(await replay(log, later)).toEqual({ ok: false, inputs: 0, events: 0, folded: length });
  });

  it.each([0, teamRules.version + 1])(
    'does not let an input pass by claiming version %d of the rules',
    async (rules) => {
      skipAudit();
      const { muster, team } = await newsroomAtWork();
      const { seq } = (await muster.events(team, 'model.answered')).at(-1);
      await rewrite(muster, (events) =>
        events.map((event) => (event.seq === seq ? { ...event, input: { rules } } : event)),
      );
      await expect(muster.call('audit.replay', { team })).rejects.toThrow(`Event ${seq} names version ${rules}`);
    },
  );
});
