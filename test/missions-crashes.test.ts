import { fileURLToPath } from 'node:url';
import { auditStoreAt } from './harness/audit.js';
import { atEnd, scratchFolder } from './harness/cleanup.js';
import { building, call, missionsOn, playing, QUICK_PLAN, repository } from './harness/missions.js';
import { startNats } from './harness/nats.js';
import { SECRET, startNode, startOutside, TOKEN } from './harness/nodes.js';
import { startPostgres } from './harness/postgres.js';
import { describeWith, launch } from './harness/programs.js';
import { serve } from './harness/server.js';
import { eventually, latch } from './harness/waiting.js';

const DOOMED = fileURLToPath(new URL('harness/doomed-mission.mjs', import.meta.url));

const PHASES = [
  'context',
  'triage',
  'plan',
  'baseline',
  'kickoff',
  'work',
  'gate',
  'integration',
  'debrief',
  'shutdown',
  'delivery',
];

describeWith(['git', 'bwrap'], 'a mission whose server is killed', () => {
  it('goes on after kill -9 in each phase, and does nothing twice', async () => {
    const repo = repository({ 'README.md': 'A shop.\n' });
    const outside = await startOutside(
      playing({ triage: { kind: 'code' }, plan: QUICK_PLAN, steps: { task: building } }),
    );
    const data = scratchFolder();
    const moments = PHASES.flatMap((phase) =>
      phase === 'work' ? ['mission.cut', 'mission.collect', 'mission.merge'] : phase,
    );

    for (const moment of moments) {
      const start = moment === 'context' ? { goal: 'Do it.', name: 'job', yes: true, repo: repo.path } : undefined;
      const job = JSON.stringify({ data, moment, start, model: `${outside.url}/model`, secret: SECRET, token: TOKEN });
      const node = launch(process.execPath, [DOOMED, job], { env: { PATH: process.env.PATH } });
      await node.exited;
      expect([moment, node.child.signalCode, node.output()]).toEqual([moment, 'SIGKILL', '']);
    }

    const node = await serve({ data, env: { MUSTER_SECRET: SECRET, MUSTER_TOKEN: TOKEN } });
    const mission = await missionsOn(node).outcome();
    expect(mission).toMatchObject({ status: 'done', scorecard: { drifts_found: 0, gate_attempts: 1 } });
    expect((await node.events('job', 'calls.lost')).length).toBeGreaterThanOrEqual(moments.length);
    expect(repo.git('branch', '--format=%(refname:short)').split('\n')).toEqual(['main', 'muster-job']);
    expect(repo.git('log', '--format=%s', 'main..muster-job').split('\n').sort()).toEqual([
      'Add the API',
      'Add the client',
    ]);
    expect(await node.call('audit.replay', { team: 'job' })).toMatchObject({ ok: true });
  }, 300_000);
});

describeWith(['git', 'bwrap', 'postgres', 'nats-server'], 'a mission in a cluster', () => {
  it('goes on in the same worktree on another node when its own is killed', async () => {
    const repo = repository({ 'README.md': 'A shop.\n' });
    const [halfway, killed] = [latch(), latch()];
    let cutOff;
    // The API's author writes its file in one answer, and submits in the next.
    const task = (asked) => building(asked).filter(({ name }) => asked.task !== 'api' || name !== 'task_submit');
    const play = playing({ triage: { kind: 'code' }, plan: QUICK_PLAN, steps: { task } });
    const behave = async (situation, request) => {
      if (situation.agent !== 'back' || situation.step === 0) return play(situation, request);
      cutOff ??= situation.pid;
      halfway.open();
      await killed.opened;
      return [call('task_submit', { task: 'api', summary: 'Made it.' })];
    };
    const [postgres, nats, outside] = await Promise.all([startPostgres(), startNats(), startOutside(behave)]);
    const env = {
      ...{ PATH: process.env.PATH, MUSTER_MODEL: 'mock/model', MUSTER_WORKSPACES: scratchFolder() },
      ...{ MUSTER_DATABASE_URL: postgres.url, MUSTER_NATS_URL: nats.url, TEST_LEASE: '5000' },
    };
    const nodes = await Promise.all(['a', 'b'].map((MUSTER_NODE) => startNode(outside, { ...env, MUSTER_NODE })));
    atEnd(() => auditStoreAt({ url: postgres.url }));

    await nodes[0].call('mission.start', { goal: 'Do it.', name: 'job', yes: true, repo: repo.path });
    await halfway.opened;
    const [heir] = nodes.filter(({ child }) => child.pid !== cutOff || !child.kill('SIGKILL'));
    killed.open();
    await eventually(async () => (await heir.call('mission.list', {})).items[0].phase === 'ended');
    expect(await missionsOn(heir).outcome()).toMatchObject({ status: 'done', scorecard: { drifts_found: 0 } });
    expect(repo.git('diff', '--name-only', 'main', 'muster-job')).toBe('src/api.js\nsrc/client.js');
  }, 200_000);
});
