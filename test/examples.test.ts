import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { cli, ROOT } from './harness/cli.js';

const EXAMPLES = join(ROOT, 'examples');
const TEAMS = readdirSync(EXAMPLES)
  .filter((file) => /^[^.]+\.yaml$/.test(file))
  .map((file) => file.replace('.yaml', ''));

it("passes every example team's own tests", async () => {
  const { code, stdout } = await cli().run('test', ...TEAMS.map((team) => join(EXAMPLES, `${team}.test.yaml`)));
  expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringContaining('13 passed') });
});

it('offers every example team, and says how to try the file that it wrote', async () => {
  const muster = cli();
  for (const team of TEAMS) {
    const { stdout } = await muster.run('init', `my-${team}.yaml`, '--example', team);
    expect(stdout).toMatch(new RegExp(`muster (run|serve --team) my-${team}.yaml`));
  }
  expect(await muster.run('init', '--example', 'nope')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('code-review'),
  });
});

it("lets no tool of Muster's own run in a team test", async () => {
  const muster = cli();
  const http = [{ name: 'look', description: 'Looks.', url: 'http://127.0.0.1:1/', read_only: true }];
  muster.write('team.json', { name: 'desk', http, agents: [{ name: 'clerk', tools: ['look'] }] });
  const script = [{ agent: 'clerk', steps: [{ calls: [{ tool: 'look' }] }], say: '{{result}}' }];
  const steps = [{ post: 'Go', expect: { result_contains: 'This test has no stand-in for look' } }];
  const file = muster.write('tests.json', { team: 'team.json', tests: [{ name: 'looks', script, steps }] });
  expect(await muster.json('test', file)).toMatchObject({ passed: 1, failed: 0 });
});
