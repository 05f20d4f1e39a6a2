import { execSync } from 'node:child_process';
import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse } from 'yaml';
import { readTeamFile } from '#lib/team-file';
import { scratchFolder } from './harness/cleanup.js';
import { endpoint } from './harness/endpoint.js';
import { building, call, GUIDE, missionsOn, playing, QUICK_PLAN, replan } from './harness/missions.js';
import { PAGES, tokensOf } from './harness/pages.js';
import { describeWith } from './harness/programs.js';
import { serve } from './harness/server.js';
import { shell } from './harness/shell.js';
import { eventually } from './harness/waiting.js';

// A refusal fails the script, and a stream is left after its first event. install.test.ts runs npm for real.
const PRELUDE = `
npm() { :; }
first() { grep -m1 seq < <(command "$@" 2>/dev/null); }
curl() { if [[ $* == *event-stream* ]]; then first curl "$@"; else command curl --fail-with-body "$@"; fi; }
grpcurl() { if [[ $* == *Follow ]]; then first grpcurl "$@"; else command grpcurl "$@"; fi; }`;

const MOCK = { env: { MUSTER_MODEL: 'mock/model' }, behave: () => 'Noted.' };
const scout = (muster) =>
  muster.call('agent.create', { team: 'default', profile: { name: 'scout' }, introduce: false });
const relayed = async (muster) => (await muster.run('newsroom', 'Write on EV')).id;

async function peerAt(muster, say) {
  await muster.team('lab', ['lee'], { model: 'scripted', script: [{ agent: 'lee', say }] });
  const { path, key } = await muster.call('exposure.create', { team: 'lab', agent: 'lee', peer: 'hq' });
  return { key, url: muster.url + path };
}

/** Of the missions that they are given, the second is code. */
const PLAYERS = playing({
  steps: {
    triage: ({ time }) =>
      time === 2 ? call('mission_triage', { kind: 'code', interdependence: 'high', reason: 'One schema.' }) : undefined,
    plan: ({ time }) => call('mission_plan', time === 2 ? QUICK_PLAN : GUIDE),
    task: (asked) => (['api', 'client'].includes(asked.task) ? building(asked) : undefined),
    revision: () => replan({ tasks: [{ name: 'details', redo: 'Name him.' }] }),
    debrief: () =>
      call('mission_debrief', {
        goal: 'It.',
        happened: 'That.',
        why: 'Care.',
        keep_or_change: 'Keep.',
        lessons: ['Agree first.'],
      }),
  },
});

/**
 * What each page takes for granted, beyond a server with the example team. `given` prepares it, and says which of the
 * page's made-up words stand for what. `shows` is a part of the output.
 */
const READERS = {
  'README.md': { shows: 'Two batteries, one choice' },
  'docs/agent-father.md': { typing: { chat: 'y\n' } },
  'docs/api.md': {
    server: { grpcPort: 0 },
    given: async (muster) => ({
      'chains/8': `chains/${await relayed(muster)}`,
      '127.0.0.1:7701': muster.server.grpcAddress,
    }),
    shows: '"status":"settled"',
  },
  'docs/audit.md': {
    given: async (muster) => ({
      '--chain 9': `--chain ${await relayed(muster)}`,
      'depth=1': 'depth=1 || test $? = 1',
    }),
    shows: 'did not wake researcher: too deep',
  },
  'docs/backup.md': { given: () => ({ 'muster restore': 'unset MUSTER_URL; muster restore' }) },
  'docs/bots.md': {
    server: MOCK,
    files: { 'SOUL.md': 'Be brief.' },
    given: () => ({ 'chat scout': 'chat scout <<< Hello' }),
  },
  'docs/deliveries.md': {
    server: {
      ...MOCK,
      behave: ({ step, wake }) =>
        step === 0 && wake.from === 'user' ? call('message_agent', { to: 'writer', text: 'Hi' }) : 'Noted.',
    },
    async given(muster) {
      await relayed(muster);
      return { 'newsroom 41': `newsroom ${(await muster.events('newsroom', 'delivery.queued'))[0].seq}` };
    },
    shows: 'answered',
  },
  'docs/mcp.md': {
    files: { 'review.sh': '#!/bin/sh\necho No objection.' },
    async given(muster) {
      await muster.team('newsroom', [{ name: 'legal', remote: true }]);
      await muster.call('message.post', { team: 'newsroom', text: 'May we print this?' });
      return { 'legal --': 'legal --once --' };
    },
  },
  'docs/missions.md': {
    server: { ...MOCK, behave: PLAYERS },
    typing: { 'mission start Add': 'y\n' },
    async given(muster, { folder }) {
      const commit = 'git init -q && git add . && git -c user.name=Pat -c user.email=pat@example.com commit -qm Begin';
      execSync(commit, { cwd: folder, env: { PATH: process.env.PATH } });
      await missionsOn(muster).mission();
      const { id } = await eventually(async () => (await muster.call('playbook.get', {})).proposals[0]);
      return { 'accept 4': `accept ${id}` };
    },
    shows: 'Branch ',
  },
  'docs/models.md': { env: { ROUTER_KEY: 'a-key-for-the-router' }, typing: { 'auth add': 'a-typed-key\n' } },
  'docs/peers.md': {
    server: MOCK,
    async given(muster) {
      await scout(muster);
      await muster.team('support', ['triage']);
      const { id } = await muster.call('exposure.create', { team: 'support', peer: 'old' });
      const { url, key } = await peerAt(muster, 'Much.');
      return {
        'https://lab.example/a2a/5f0c2a9e41d7b386/': url,
        'muster peer add': `LAB_KEY=${key} muster peer add`,
        $URL: url,
        $KEY: key,
        'unexpose ID': `unexpose ${id}`,
      };
    },
    shows: 'Much.',
  },
  'docs/presets.md': {
    typing: { preset: 'y\n' },
    async given(muster) {
      await muster.call('preset.publish', { team: 'newsroom' });
      await muster.team('newsroom', ['editor']);
    },
  },
  'docs/remote.md': { given: (muster) => muster.team('newsroom', [{ name: 'legal', remote: true }]).then(() => ({})) },
  'docs/rooms.md': {
    server: { ...MOCK, behave: () => 'pass' },
    async given(muster) {
      await scout(muster);
      const { url, key } = await peerAt(muster, 'pass');
      await muster.call('peer.add', { name: 'lab', url, key });
    },
    shows: 'settled',
  },
  'docs/routines.md': { server: MOCK, given: (muster) => scout(muster).then(() => ({})), shows: 'Noted.' },
  'docs/security.md': {
    given: async (muster) => ({
      'revoke ID': `revoke ${(await muster.call('token.create', { name: 'old', role: 'viewer' })).id}`,
    }),
  },
  'docs/tools.md': {
    server: {
      ...MOCK,
      behave: ({ step }) => (step === 0 ? call('file_write', { path: 'report.md', content: 'Sales rose.' }) : 'Done.'),
    },
    files: {
      'sales.csv': 'month,sales\nMay,3\n',
      'skills/house-style/SKILL.md': '---\nname: house-style\ndescription: How we write\n---\nPlainly.',
    },
    shows: 'Sales rose.',
  },
  'docs/webhooks.md': {
    async given(muster, { write }) {
      await muster.team('support', ['triage']);
      const { url } = await endpoint(() => ({}));
      write('slack-url.txt', url);
      return { 'https://shop.example': url };
    },
  },
};

/** Leaves out the blocks that say what they lack here, as in `sh needs docker`. */
function scriptOf(page) {
  return tokensOf(page)
    .filter(({ info }) => ['sh', 'console'].includes(info))
    .flatMap(({ info, content }) => (info === 'sh' ? content : content.match(/(?<=^\$ ).*/gm)))
    .join('\n');
}

/** The team files that a page shows whole. */
function teamFilesOf(page) {
  return tokensOf(page)
    .filter(({ info, content }) => info === 'yaml' && content.startsWith('name:'))
    .map(({ content }) => [`${parse(content).name}.yaml`, content]);
}

async function follow(page, script = scriptOf(page)) {
  const { server, env, files = {}, typing, given } = READERS[page] ?? {};
  const folder = scratchFolder();
  const write = (name, text) => {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text, { mode: 0o755 });
  };
  cpSync('examples', join(folder, 'examples'), { recursive: true });
  for (const [name, text] of [...teamFilesOf(page), ...Object.entries(files)]) write(name, text);

  const muster = await serve(server);
  await muster.call('team.apply', await readTeamFile('examples/newsroom.yaml'));
  const words = Object.entries({ 'http://127.0.0.1:7700': muster.url, ...(await given?.(muster, { folder, write })) });
  const checks = teamFilesOf(page).map(([name]) => `muster team check ${name}`);
  const filled = words.reduce((text, [word, meant]) => text.replaceAll(word, () => meant), script);
  const own = {
    MUSTER_URL: muster.url,
    MUSTER_TOKEN: muster.token,
    MUSTER_PORT: '0',
    MUSTER_DATA: join(folder, 'data'),
  };
  return shell([PRELUDE, ...checks, filled].join('\n'), { folder, typing, env: { ...own, ...env } });
}

describeWith(['curl', 'grpcurl', 'git', 'bwrap'], 'the commands and team files of', () => {
  const pages = PAGES.filter((page) => /\bmuster /.test(scriptOf(page)) || teamFilesOf(page).length > 0);

  it.each(pages)('%s work', async (page) => {
    const { code, output } = await follow(page);
    if (code !== 0) throw new Error(`The script ended with ${code}:\n${output}`);
    expect(output).toContain(READERS[page]?.shows ?? '$ muster');
  });

  it('a page with a mistake do not', async () => {
    const { code, output } = await follow('README.md', 'muster team get newsrom\nmuster team list');
    expect([code, output]).toEqual([1, expect.stringMatching(/No team "newsrom".*\n$/)]);
  });
});
