import { fileURLToPath } from 'node:url';
import { scratchFolder } from './harness/cleanup.js';
import { building, missionsOn, playing, QUICK_PLAN, repository } from './harness/missions.js';
import { SECRET, startOutside, TOKEN } from './harness/nodes.js';
import { describeWith, launch } from './harness/programs.js';
import { serve } from './harness/server.js';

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
