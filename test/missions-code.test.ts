import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from './harness/cleanup.js';
import {
  api,
  building,
  call,
  client,
  deliver,
  QUICK_PLAN,
  replan,
  repository,
  serveMissions,
  SHOP,
  SHOP_PLAN,
  shown,
} from './harness/missions.js';
import { describeWith } from './harness/programs.js';
import { driverFor } from './harness/server.js';
import { site } from './harness/workbench.js';

const ONE_TASK = { ...QUICK_PLAN, members: QUICK_PLAN.members.slice(0, 1), tasks: QUICK_PLAN.tasks.slice(0, 1) };
const triage = { kind: 'code' };
const verdicts = ({ verdicts }, task) =>
  verdicts.flatMap((one) => (one.task === task ? `${one.verdict} by ${one.by}` : []));
const terminal = (command) => call('terminal', { command });
const agentsOf = ({ requests }) => [...new Set(requests.map(({ agent }) => agent))];

describeWith(['git', 'bwrap'], 'a mission on a repository', () => {
  it('builds an API and its client against one contract, and leaves a branch that passes its gate', async () => {
    const repo = repository(SHOP);
    repo.write('notes.txt', 'Not committed.');
    const before = [
      repo.git('status', '--porcelain'),
      repo.git('rev-parse', 'main'),
      readFileSync(join(repo.path, '.git/index')),
    ];
    const muster = await serveMissions({ triage, plan: SHOP_PLAN, steps: { task: building } });
    const mission = await muster.mission({ repo: repo.path });

    expect(mission).toMatchObject({
      status: 'done',
      notes: [expect.stringContaining('uncommitted changes in 1 path')],
    });
    expect(mission.result).toMatchObject({ branch: 'muster-job', repository: repo.path, excused: [] });
    expect(readFileSync(join(repo.path, '.git/index'))).toEqual(before[2]);
    expect([repo.git('status', '--porcelain'), repo.git('rev-parse', 'HEAD')]).toEqual(before.slice(0, 2));
    // What the set-up installed is no part of it, although this repository ignores nothing.
    expect(repo.git('diff', '--name-only', 'main', 'muster-job').split('\n')).toEqual(['src/api.js', 'src/client.js']);
    expect(repo.git('log', '--format=%an: %s', 'main..muster-job').split('\n').sort()).toEqual([
      'back: Add the API',
      'front: Add the client',
    ]);
    expect((await muster.file('_workspace/final/result.diff')).trim()).toBe(repo.git('diff', 'main', 'muster-job'));
    expect(await muster.events('job', 'mission.gated')).toMatchObject([{ data: { failing: [] } }]);
    expect(await muster.files('work')).toEqual([]);
    repo.git('fsck', '--strict');
  });

  it('recovers from a schema that was changed without telling anyone', async () => {
    const repo = repository(SHOP);
    const tasks = [{ ...SHOP_PLAN.tasks[0], after: ['client'] }, SHOP_PLAN.tasks[1]];
    const task = (asked) => {
      const isNew = shown(asked.text, 'SMM').some(
        ({ section, version }) => section === 'contracts/user' && version === 2,
      );
      if (asked.task === 'client') return deliver(asked, { 'src/client.js': client(isNew ? 'fullName' : 'name') });
      return asked.time === 1 ? deliver(asked, { 'src/api.js': api('fullName') }) : deliver(asked, {});
    };
    const raise = replan({
      contracts: [{ name: 'user', text: 'getUser() gives { fullName: string }.' }],
      tasks: ['api', 'client'].map((name) => ({ name, group: 'user' })),
    });
    const plan = { ...SHOP_PLAN, tasks, commands: SHOP_PLAN.commands.slice(0, 1) };
    const muster = await serveMissions({ triage, plan, steps: { task, replan: () => raise } });
    const mission = await muster.mission({ repo: repo.path });

    expect(mission.status).toBe('done');
    expect(verdicts(mission, 'api')).toEqual(['DRIFT by muster', 'OK by monitor']);
    expect(verdicts(mission, 'client')).toEqual(['OK by monitor', 'OK by monitor']);
    expect(mission.verdicts[1]).toMatchObject({
      broken: ['build'],
      evidence: expect.stringContaining('The client reads name'),
    });
    const moves = (await muster.events('job', 'mission.task_moved')).flatMap(({ data }) =>
      data.task === 'client' ? data.stage : [],
    );
    expect(moves.join(' ')).toMatch(/verified waiting .* verified$/);
    expect((await muster.events('job', 'mission.merged')).at(-1).data.tasks.sort()).toEqual(['api', 'client']);
    expect(mission.scorecard).toMatchObject({
      drifts_found: 1,
      drifts_fixed: 1,
      contract_changes: 1,
      gate_attempts: 1,
    });
    expect([repo.git('show', 'muster-job:src/api.js'), repo.git('show', 'muster-job:src/client.js')]).toEqual([
      api('fullName').trim(),
      client('fullName').trim(),
    ]);
    expect(await muster.file('_workspace/contracts/user.md')).toContain('(version 2)');
  });

  it('excuses a test that failed before, but not a new one beside it, whatever its author says', async () => {
    const failing = (name) => `import { test } from 'node:test';\ntest('${name}', () => { throw new Error('no'); });\n`;
    const repo = repository({ 'package.json': '{"type":"module"}', 'test/old.test.js': failing('was always broken') });
    const plan = {
      ...QUICK_PLAN,
      tasks: QUICK_PLAN.tasks.slice(0, 1),
      commands: [{ name: 'test', run: 'node --test', part_of_goal: false }],
    };
    const task = (asked) =>
      asked.time === 1
        ? deliver(asked, { 'src/api.js': api('name'), 'test/api.test.js': failing('is new') })
        : deliver(asked, {}, terminal('rm test/api.test.js'));
    const mission = await (await serveMissions({ triage, plan, steps: { task } })).mission({ repo: repo.path });
    expect(verdicts(mission, 'api')).toEqual(['DRIFT by muster', 'OK by monitor']);
    expect(mission).toMatchObject({ status: 'done', result: { excused: ['test'] } });
  });

  it('refuses a change to another’s file, and has a real conflict resolved after the ownership is redrawn', async () => {
    const repo = repository({ 'index.js': 'export {};\n', 'src/client.js': '' });
    let seen = '';
    const task = (asked) => {
      if (asked.text.includes('conflict markers'))
        return deliver(
          asked,
          {},
          terminal('cat index.js'),
          call('file_write', { path: 'index.js', content: 'both\n' }),
        );
      if (asked.text.includes('git restore'))
        return deliver(asked, {}, terminal('git restore --staged --worktree --source=HEAD -- src/client.js'));
      return deliver(asked, { 'index.js': `${asked.task}\n`, 'src/client.js': `// By ${asked.task}.\n` });
    };
    const redraw = ({ text }) => {
      seen = /"(\w+)" waits for it/.exec(text)?.[1] ?? seen;
      return text.includes('redraw')
        ? replan({ tasks: [{ name: seen, files: [`src/${seen}.js`, 'index.js'] }] })
        : undefined;
    };
    const muster = await serveMissions({ triage, plan: QUICK_PLAN, steps: { task, replan: redraw } });
    const mission = await muster.mission({ repo: repo.path });
    const evidence = mission.verdicts.map((verdict) => verdict.evidence).join('\n');
    expect(evidence).toContain('src/client.js belongs to the task client');
    expect(evidence).toContain('A merge conflict in index.js');
    expect(JSON.stringify(await muster.events('job', 'tool.returned'))).toContain('<<<<<<<');
    expect(mission.status).toBe('done');
    expect([repo.git('show', 'muster-job:index.js'), repo.git('show', 'muster-job:src/client.js')]).toEqual([
      'both',
      '// By client.',
    ]);
  });

  it('runs nothing outside the sandbox that a member puts in its worktree, and survives a ruined one', async () => {
    const repo = repository({ 'README.md': 'A shop.\n' });
    const marker = join(scratchFolder(), 'ran');
    const plant = [
      `printf '#!/bin/sh\\ntouch ${marker}\\ncat\\n' > run.sh && chmod +x run.sh && mkdir -p .git/hooks`,
      'for hook in pre-commit post-checkout reference-transaction post-index-change; do cp run.sh .git/hooks/$hook; done',
      'git config filter.x.clean "$PWD/run.sh" && git config diff.x.textconv "$PWD/run.sh" && git config merge.x.driver "$PWD/run.sh"',
      "echo '* filter=x diff=x merge=x' > .gitattributes && echo 'README.md -diff' >> .gitattributes && echo Hidden. >> README.md",
    ].join(' && ');
    const task = (asked) => {
      if (asked.task === 'api') return deliver(asked, {}, terminal(plant));
      return asked.time === 1
        ? deliver(asked, {}, terminal(`rm -rf .git && echo 'gitdir: ${repo.path}/.git' > .git`))
        : building(asked);
    };
    const muster = await serveMissions({ triage, plan: QUICK_PLAN, steps: { task } });
    const mission = await muster.mission({ repo: repo.path });
    expect(mission.status).toBe('done');
    expect(repo.git('ls-tree', '--name-only', 'muster-job')).toContain('.gitattributes');
    expect(existsSync(marker)).toBe(false);
    expect(await muster.file('_workspace/final/result.diff')).toContain('+Hidden.');
    expect(verdicts(mission, 'client')).toEqual(['DRIFT by muster', 'OK by monitor']);
    expect(repo.git('status', '--porcelain')).toBe('');
  });

  it('revises on top of its result, and never moves a branch', async () => {
    const repo = repository({ 'README.md': 'A shop.\n' });
    repo.git('branch', 'muster-job');
    const task = (asked) =>
      asked.time === 1 ? building(asked) : deliver(asked, {}, terminal('echo "// Documented." >> src/api.js'));
    const revision = () => [
      call('file_read', { path: 'src/api.js' }),
      replan({ tasks: [{ name: 'api', redo: 'Document it.' }] }),
    ];
    const muster = await serveMissions({
      triage: { ...triage, interdependence: 'low' },
      plan: QUICK_PLAN,
      steps: { task, revision },
    });
    expect((await muster.mission({ repo: repo.path })).result.branch).toBe('muster-job.2');
    await muster.call('mission.revise', { team: 'job', feedback: 'No comments?' });
    expect(await muster.outcome()).toMatchObject({ status: 'done', run: 2, result: { branch: 'muster-job-2' } });
    const reads = (await muster.events('job', 'tool.returned')).filter(({ data }) => data.result.includes('getUser'));
    expect(reads).toHaveLength(1);
    expect(repo.git('rev-parse', 'muster-job')).toBe(repo.git('rev-parse', 'main'));
    expect(repo.git('rev-parse', 'muster-job-2^')).toBe(repo.git('rev-parse', 'muster-job.2'));
    expect(repo.git('show', 'muster-job-2:src/api.js')).toBe(`${api('name')}// Documented.`);
  });

  it('starts from an empty repository if it is given none', async () => {
    const commands = [{ name: 'build', run: 'test -f src/api.js && test -f src/client.js', part_of_goal: true }];
    const task = (asked) => [call('file_write', { path: 'node_modules/x/index.js', content: '' }), ...building(asked)];
    const muster = await serveMissions({ triage, plan: { ...QUICK_PLAN, commands }, steps: { task } });
    expect(await muster.mission({})).toMatchObject({
      status: 'done',
      result: { diffstat: expect.stringContaining('2 files changed') },
    });
  });

  it('works on a partial clone, and leaves it whole', async () => {
    const origin = repository({ 'README.md': 'A shop.\n' });
    origin.write('README.md', 'A better shop.\n');
    origin.git('commit', '--quiet', '--all', '--message=Improve');
    origin.git('config', 'uploadpack.allowFilter', 'true');
    const path = realpathSync(scratchFolder());
    origin.git('clone', '--quiet', '--filter=blob:none', `file://${origin.path}`, path);
    const muster = await serveMissions({ triage, plan: ONE_TASK, steps: { task: building } });
    expect((await muster.mission({ repo: path })).status).toBe('done');
    expect(origin.git('-C', path, 'log', '--format=%s', 'muster-job')).toBe('Add the API\nImprove\nBegin');
    expect(existsSync(join(path, '.git/shallow'))).toBe(false);
  });

  it('sets up from a registry once the plan names it, and keeps the gate from it', async () => {
    const shout = repository({ 'package/package.json': '{"name":"shout","version":"1.0.0"}', 'package/index.js': '' });
    const tarball = execFileSync('tar', ['-cz', 'package'], { cwd: shout.path });
    const elsewhere = await site();
    const registry = await site((_, response) => response.end(tarball));
    const repo = repository({
      'package.json': JSON.stringify({ dependencies: { shout: `${registry.url}/shout.tgz` } }),
    });
    const run = `test -f node_modules/shout/index.js && ! curl -s ${registry.url}/gate`;
    const plan = ({ time }) =>
      call('mission_plan', {
        ...ONE_TASK,
        setup: 'npm install --no-audit --no-fund --fetch-retries=0',
        hosts: [time === 1 ? elsewhere.host : registry.host],
        commands: [{ name: 'test', run, part_of_goal: true }],
      });
    const muster = await serveMissions(
      { triage: { ...triage, interdependence: 'independent' }, steps: { plan, task: building } },
      { env: { MUSTER_ALLOWED_ADDRESSES: '127.0.0.1' } },
    );
    expect((await muster.mission({ repo: repo.path })).status).toBe('done');
    expect(await muster.events('job', 'mission.plan_returned')).toMatchObject([
      { data: { problem: expect.stringContaining(`refused these hosts: ${registry.host}`) } },
    ]);
    expect(new Set(registry.asked)).toEqual(new Set(['/shout.tgz']));
  });

  it('keeps the set-up and the terminals from a private host that only the plan names', async () => {
    const { host, url, asked } = await site();
    const plan = { ...ONE_TASK, hosts: [host], setup: `curl -s ${url}; true` };
    const task = (step) => deliver(step, {}, terminal(`curl -s ${url}`));
    const muster = await serveMissions({ triage, plan, steps: { task } });
    await muster.mission({ repo: repository(SHOP).path });
    const [{ data }] = await muster.events('job', 'tool.returned');
    expect([asked, data.result]).toEqual([[], expect.stringContaining(`kept from ${host}`)]);
    expect(data.result).not.toContain('team file');
  });

  it('refuses what is no repository, or is not the caller’s to name, before any model is called', async () => {
    const muster = await serveMissions({});
    const [repo, empty] = [repository({ 'src/a.js': '' }), scratchFolder()];
    const start = (path, via = muster) => via.call('mission.start', { goal: 'Do it.', repo: path });
    await expect(start(empty)).rejects.toThrow('not the working tree of a git repository');
    await expect(start(join(empty, 'nowhere'))).rejects.toThrow('does not exist');
    await expect(start('shop')).rejects.toThrow('absolute path');
    await expect(start(join(repo.path, 'src'))).rejects.toThrow(`within the repository ${repo.path}`);
    repo.git('init', '--quiet', empty);
    await expect(start(empty)).rejects.toThrow('no commit yet');
    const other = driverFor({ url: muster.url, ...(await muster.call('account.create', { name: 'other' })) });
    await expect(start(repo.path, other)).rejects.toMatchObject({ code: 'forbidden' });
    await expect(start(repo.path, await serveMissions({}, { env: { MUSTER_SANDBOX: 'host' } }))).rejects.toThrow(
      'needs a sandbox',
    );
    expect([muster.requests, (await muster.call('mission.list', {})).items]).toEqual([[], []]);
  });

  it.each([
    [
      { commands: [{ name: 'test', run: 'no-such-runner --all', part_of_goal: true }] },
      'The test command, "no-such-runner --all", does not exist',
    ],
    [
      { commands: [{ name: 'lint', run: 'npm run style', part_of_goal: false }] },
      'The lint command, "npm run style", does not exist',
    ],
    [{ setup: 'exit 3' }, 'The set-up command fails'],
  ])('ends on a command that cannot run, before it has members: %j', async (change, words) => {
    const muster = await serveMissions({ triage, plan: { ...QUICK_PLAN, ...change } });
    const { status, result } = await muster.mission({ repo: repository(SHOP).path });
    expect([status, result.reason]).toEqual(['failed', expect.stringContaining(words)]);
    expect(agentsOf(muster)).toEqual(['lead']);
  });
});
