import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { cli, ROOT } from './harness/cli.js';
import { freePort, isRunning } from './harness/programs.js';
import { driverFor, serve } from './harness/server.js';
import { eventually } from './harness/waiting.js';

async function desk(settings) {
  const muster = await serve(settings);
  await muster.team('desk', [{ name: 'legal', remote: true, soul: 'Be strict.' }, 'ann']);
  const shell = cli({ MUSTER_URL: muster.url, MUSTER_TOKEN: muster.token });
  const attach = (args, options) => shell.start(['agent', 'attach', 'desk', ...args], options);
  return { muster, attach, folder: shell.folder };
}

it("gives the command the wake and the team's tools, with a token that is only lent", async () => {
  const { muster, attach } = await desk();
  const attached = attach(['legal', '--once', '--', process.execPath, join(ROOT, 'test/harness/mcp-member.mjs')]);
  expect((await muster.run('desk', 'check $(this)')).result).toBe('Looks fine.');
  expect((await attached.ended).code).toBe(0);
  const { value } = await muster.call('state.get', { team: 'desk', key: 'seen' });
  expect(value.input).toMatch(/Be strict\.[^]*"from":"user","text":"check \$\(this\)"/);
  expect(value.tools).toEqual(expect.arrayContaining(['team_chat_send', 'task_claim']));
  expect(value.own).toBeUndefined();
  await expect(driverFor({ url: muster.url, token: value.lent }).call('team.list', {})).rejects.toMatchObject({
    code: 'unauthenticated',
  });
});

it("serves turn after turn with a member's token, across a restart, and fails the turn of a command that fails", async () => {
  const { muster, attach } = await desk({ port: await freePort() });
  const { token } = await muster.call('token.create', { name: 'legal', role: 'agent', team: 'desk', agent: 'legal' });
  const script =
    'read line; case "$line" in bad) exit 3;; flood) yes;; binary) head -c 900000 /dev/zero;; env) env | grep ^MUSTER_ | cut -d= -f1 | sort | xargs;; json) grep -q muster && echo 7 || echo no;; *) echo "re $line";; esac';
  const attached = attach(['legal', '--input', 'text', '--', 'sh', '-c', script], {
    env: { MUSTER_TOKEN: token, MUSTER_COMPATIBLE_KEY: 'not-for-the-command' },
  });
  expect(await muster.run('desk', 'bad')).toMatchObject({
    status: 'failed',
    reason: expect.stringContaining('exited with 3'),
  });
  for (const text of ['flood', 'binary']) expect((await muster.run('desk', text)).reason).toMatch('printed more than');
  expect((await muster.run('desk', 'env')).result).toBe(
    'MUSTER_AGENT MUSTER_MCP_TOKEN MUSTER_MCP_URL MUSTER_TEAM MUSTER_URL',
  );
  expect((await muster.run('desk', 'json', { output_schema: { type: 'integer' } })).result).toBe(7);
  const after = await muster.restart();
  expect((await eventually(() => after.run('desk', 'again'))).result).toBe('re again');
  expect(await attached.stop('SIGINT')).toBe(0);
});

it('keeps the lease alive, and ends the command and its children when the turn is stopped', async () => {
  const { muster, attach, folder } = await desk();
  const attached = attach(['legal', '--once', '--', 'sh', '-c', 'sleep 600 & echo $! > pid; wait']);
  const { chain } = await muster.call('message.post', { team: 'desk', text: 'go' });
  await eventually(async () => (await muster.events('desk', 'lease.extended')).length > 0);
  const pid = Number(readFileSync(join(folder, 'pid'), 'utf8'));
  expect(isRunning(pid)).toBe(true);
  await muster.call('chain.stop', { team: 'desk', chain });
  expect((await attached.ended).stderr).toMatch('ended before the command did');
  await eventually(() => !isRunning(pid));
});

it('ends the command and revokes its token when the terminal is closed', async () => {
  const { muster, attach, folder } = await desk();
  const attached = attach(['legal', '--', 'sh', '-c', 'echo $$ $MUSTER_MCP_TOKEN > lent; exec sleep 600']);
  await muster.call('message.post', { team: 'desk', text: 'go' });
  const file = join(folder, 'lent');
  const [pid, token] = (await eventually(() => existsSync(file) && readFileSync(file, 'utf8').trim())).split(' ');
  expect(await attached.stop('SIGHUP')).toBe(0);
  expect(isRunning(Number(pid))).toBe(false);
  await expect(driverFor({ url: muster.url, token }).call('team.list', {})).rejects.toMatchObject({
    code: 'unauthenticated',
  });
});

it('says so if the member is not remote or the command is missing, and leaves the turn open', async () => {
  const { muster, attach } = await desk();
  expect(await attach(['ann', '--', 'true']).ended).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('not a remote member'),
  });
  const { chain } = await muster.call('message.post', { team: 'desk', text: 'go' });
  expect(await attach(['legal', '--', './missing']).ended).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Cannot run ./missing'),
  });
  expect((await muster.call('chain.get', { team: 'desk', chain })).status).toBe('running');
});
