import { randomInt } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { AddressGuard } from '#lib/network';
import { Sandbox } from '#lib/sandbox';
import { FIRST_ACCOUNT } from '#lib/service';
import { teamStream } from '../libs/service/src/handlers/context.js';
import { atEnd, scratchFolder } from './harness/cleanup.js';
import { ROOT } from './harness/cli.js';
import { call } from './harness/mock-model.js';
import { startNode, startOutside } from './harness/nodes.js';
import { describeWith, launch } from './harness/programs.js';
import { startSshd } from './harness/sshd.js';
import { eventually } from './harness/waiting.js';
import { site, workbench, WORKER } from './harness/workbench.js';

const realFolder = () => fs.realpathSync(scratchFolder());

/** A `sleep` that can be told from every other, and how many of it there are. */
function sleeper() {
  const command = `sleep 600.${randomInt(1e9)}`;
  const isIt = (pid) => {
    try {
      return fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8') === `${command.replace(' ', '\0')}\0`;
    } catch {
      return false;
    }
  };
  return { command, count: () => fs.readdirSync('/proc').filter(isIt).length };
}

for (const [name, programs, settings] of [
  ['bubblewrap', ['bwrap', 'socat', 'git', 'curl'], async () => ({})],
  ['ssh', ['bwrap', 'socat', 'git', 'curl', 'ssh', 'sshd'], startSshd],
]) {
  describeWith(programs, `the sandbox with ${name}`, () => {
    async function setUp(env = {}) {
      const sandbox = new Sandbox({ env: { ...(await settings()), ...env }, guard: new AddressGuard() });
      atEnd(() => sandbox.close());
      const folder = join(realFolder(), `it's "a" $folder`);
      fs.mkdirSync(folder);
      return { sandbox, folder, run: (command, rest) => sandbox.run({ command, folder, ...rest }) };
    }

    it('holds a command to its limits of memory, file size and processes', async () => {
      const limits = { MUSTER_SANDBOX_MEMORY_MB: '300', MUSTER_SANDBOX_FILE_MB: '1', MUSTER_SANDBOX_PROCESSES: '64' };
      const { run, folder } = await setUp(limits);
      const hold = (mb) => run(['dd', 'if=/dev/zero', 'of=/dev/null', `bs=${mb}M`, 'count=1']);
      expect(await hold(10)).toMatchObject({ code: 0 });
      expect(await hold(400)).toMatchObject({ code: 1, stderr: expect.stringContaining('memory exhausted') });
      await run('head -c 2000000 /dev/zero >large');
      expect(fs.statSync(join(folder, 'large')).size).toBe(1024 * 1024);
      // The kernel does not hold root to a number of processes, so only the setting can be seen everywhere.
      const { stdout } = await run('grep processes /proc/self/limits; df -m /tmp');
      expect(stdout).toMatch(/Max processes +64 +64 [^]*tmpfs +300 /);
    });

    it('passes arguments, variables and input as they are, and bounds the output', async () => {
      const { run } = await setUp();
      const odd = `a 'b' "$nl" \`id\` \\n\n한글\n`;
      const echo = ['sh', '-c', 'printf %s "$1$ODD"; cat >&2; exit 3', 'sh', odd];
      expect(await run(echo, { env: { ODD: odd }, stdin: odd })).toMatchObject({
        code: 3,
        stdout: odd + odd,
        stderr: odd,
      });
      const flood = await run('echo start; head -c 20000000 /dev/zero; echo end', { limit: 8 });
      expect(flood).toMatchObject({ cut: true, stdout: 'star\n[20000002 bytes left out]\nend\n' });
    });

    it('writes only to its folder, and sees no other', async () => {
      const { run, folder } = await setUp();
      const [shown, other] = [realFolder(), realFolder()];
      for (const path of [shown, other]) fs.writeFileSync(join(path, 'note'), `in ${path}\n`);
      const tries = `cat ${shown}/note ${other}/note; touch ${shown}/new; touch /usr/new; touch new; git init -q`;
      const { stdout, stderr } = await run(tries, { mounts: [{ path: shown }] });
      expect(stdout).toBe(`in ${shown}\n`);
      expect(stderr.match(/Read-only file system/g)).toHaveLength(2);
      expect(fs.readdirSync(folder)).toEqual(['.git', 'new']);
      fs.symlinkSync(other, join(folder, 'link'));
      await expect(run('cat note', { folder: join(folder, 'link') })).rejects.toThrow('reached through a link');
    });

    it('lets commands at the same time each reach their own hosts and no other', async () => {
      const { run } = await setUp();
      const [red, blue] = [await site((_, r) => r.end('red\n')), await site((_, r) => r.end('blue\n'))];
      const tries = [red, blue].map(({ url }) => `curl -sf ${url}; curl -sfp ${url}; curl -sf --noproxy '*' ${url}`);
      const outcomes = await Promise.all(
        [
          { hosts: [red.host], unguarded: true },
          { hosts: [blue.host], unguarded: true },
          { hosts: [red.host] },
          { hosts: [red.host, '*'], unguarded: true },
          {},
        ].map((policy) => run(tries.join(';'), policy)),
      );
      expect(outcomes.map(({ stdout, refused }) => [stdout, refused])).toEqual([
        ['red\nred\n', [blue.host]],
        ['blue\nblue\n', [red.host]],
        ['', [red.host, blue.host]],
        ['', [red.host, blue.host]],
        ['', []],
      ]);
      expect([red.asked.length, blue.asked.length]).toEqual([2, 2]);
    });

    it('ends a command with all that it started', async () => {
      const { sandbox, run, folder } = await setUp();
      const { command, count } = sleeper();
      const child = await sandbox.spawn({ command: `setsid ${command} & ${command}`, folder });
      await eventually(() => count() === 2);
      await child.kill();
      await eventually(() => count() === 0);
      expect(await run(`echo early; ${command}`, { timeout: 50 })).toMatchObject({ timedOut: true });
      expect(await run(`setsid ${command} & echo done`)).toMatchObject({ code: 0, stdout: 'done\n' });
      await eventually(() => count() === 0);
    });
  });
}

describeWith(['bwrap', 'socat', 'curl'], 'the terminal and the file tools', () => {
  it("reach neither the server's data and environment nor another team's workspace", async () => {
    const data = realFolder();
    process.env.PLANTED = 'the-planted-value';
    atEnd(() => delete process.env.PLANTED);
    // Even a folder that the operator shows does not uncover the data within it.
    const { sh, use, team, token } = await workbench({ data, env: { MUSTER_SANDBOX_PATHS: data } });
    await team('bank', [WORKER]);
    const [theirs] = (await sh('echo the-planted-value > ledger; pwd', 'bank')).split('\n');
    const [mine] = (await sh('pwd')).split('\n');
    const relative = `../../../${theirs.split('/').slice(-3).join('/')}/ledger`;
    const paths = [join(theirs, 'ledger'), relative, join(data, 'token'), '../../../../token'];
    for (const path of paths)
      expect(fs.readFileSync(join(path[0] === '/' ? '/' : mine, path), 'utf8')).toMatch(/planted|mst_/);

    const seen = [await sh('env; cat /proc/[0-9]*/environ')];
    for (const [at, path] of paths.entries()) {
      seen.push(await sh(`ln -s ${path} link${at}; cat ${path} link${at}`));
      expect(seen.at(-1).match(/No such file/g)).toHaveLength(2);
      for (const way of [path, `link${at}`])
        expect(await use('file_read', { path: way })).toMatch(/^ERROR .*leads out/);
      expect(await use('file_write', { path: `link${at}`, content: '' })).toMatch(/^ERROR .*leads out/);
    }
    expect(await use('file_search', { pattern: '.' })).toBe('No line matches.');
    expect(seen[0]).toContain('HOME=/tmp');
    for (const secret of ['the-planted-value', token]) expect(seen.join()).not.toContain(secret);
    expect(await sh(`find ${data} -type f`)).toBe('[Exit code 0]');
    expect(await sh('node -p process.version && npm -v >/dev/null')).toBe(`${process.version}\n[Exit code 0]`);
  });

  it("are held to a member's workplace and its hosts", async () => {
    const { host, url, asked } = await site();
    const { sh, use, server } = await workbench({ file: { hosts: [host] } });
    expect(await sh(`echo shared > top; curl -s ${url}`)).toBe('hello\n[Exit code 0]');
    // Only a mission sets one, so the test does it by hand.
    const team = await server.muster.parts.runtime.host(teamStream(FIRST_ACCOUNT, 'shop'));
    const member = team.state.members.get('worker');
    member.workplace = { folder: 'copies/one', hosts: [] };
    expect(await sh(`touch own; ls ../..; curl -s ${url}`)).toBe('ERROR copies\n[Exit code 7]');
    expect(await use('file_list', {})).toBe('own (0)');
    expect(await use('file_read', { path: '../../top' })).toMatch(/^ERROR .*leads out/);
    delete member.workplace;
    expect(asked).toHaveLength(1);
  });

  it('get no file that the server was started with', async () => {
    const folder = realFolder();
    const log = fs.openSync(join(realFolder(), 'log'), 'w');
    atEnd(() => fs.closeSync(log));
    const program = `const [{ Sandbox }, folder] = [await import('#lib/sandbox'), process.argv[1]];
      console.log((await new Sandbox({ env: {} }).run({ command: 'readlink /proc/self/fd/40', folder })).stdout);`;
    const stdio = Object.assign(Array(40).fill('ignore'), { 1: 'pipe', 2: 'pipe', 40: log });
    const server = launch(process.execPath, ['--input-type=module', '-e', program, folder], { stdio, cwd: ROOT });
    expect(await eventually(server.output)).toBe('/dev/null\n\n');
  });

  it('keep long output as a file, and report a failure and a time-out with what was printed', async () => {
    const { sh, use } = await workbench();
    const told = await sh('seq 100000; exit 2');
    expect(told.length).toBeLessThan(30_100);
    expect(told).toMatch(/^ERROR 1\n2\n[^]*\n100000\n\[Exit code 2\]$/);
    const [, path] = /All of it is in the file (\S+)\.\]/.exec(told);
    expect(await use('file_read', { path, line: 50_000, lines: 1 })).toMatch(/^50000\n/);
    expect(await use('terminal', { command: 'echo so far; sleep 600', timeout: 2 })).toMatch(
      /^ERROR so far\n\[Killed after 2/,
    );
  });

  it('do not run a command again after a crash, and leave none running', async () => {
    const { command, count } = sleeper();
    const outside = await startOutside(({ step, messages }) =>
      step < 2 ? [call('terminal', { command: `echo paid >> payments; ${command}` })] : JSON.stringify(messages),
    );
    const env = { MUSTER_DATA: scratchFolder(), PATH: process.env.PATH, TMPDIR: scratchFolder() };
    const first = await startNode(outside, env);
    await first.team('shop', [WORKER]);
    await first.call('message.post', { team: 'shop', text: 'Pay.' });
    await eventually(() => count() === 1);
    await first.stop('SIGKILL');
    await eventually(() => count() === 0);

    const second = await startNode(outside, env);
    const gate = await eventually(async () => (await second.call('approval.list', {})).items[0]);
    expect(gate).toMatchObject({
      tool: 'terminal',
      warning: expect.stringContaining('unknown whether it took effect'),
    });
    expect(JSON.stringify(outside.asked[1].messages)).toContain('Outcome unknown');
    expect(atob((await second.call('workspace.read', { team: 'shop', path: 'payments' })).data)).toBe('paid\n');
  });
});

describe('without a sandbox', () => {
  it.each([
    [{ PATH: '/nowhere' }, /bwrap was not found.*apt install bubblewrap/],
    [{ PATH: '/nowhere', MUSTER_SANDBOX: 'docker' }, /ENOENT.*Check that Docker runs/],
  ])('fails, says how to get one, and runs nothing on the host', async (env, advice) => {
    const { sh, warnings } = await workbench({ env });
    const folder = scratchFolder();
    expect(await sh(`echo ran > ${folder}/ran`)).toMatch(advice);
    expect(warnings.join()).toMatch(/worker cannot use "terminal": The sandbox did not start/);
    expect(fs.readdirSync(folder)).toEqual([]);
  });

  it('asks before each command on the host', async () => {
    const { sh, call } = await workbench({ env: { MUSTER_SANDBOX: 'host' } });
    const folder = scratchFolder();
    const running = sh(`echo ran > ${folder}/ran`);
    const { id } = await eventually(async () => (await call('approval.list', {})).items[0]);
    expect(fs.readdirSync(folder)).toEqual([]);
    await call('approval.decide', { team: 'shop', id, decision: 'allow' });
    expect(await running).toBe('[Exit code 0]');
    expect(fs.readdirSync(folder)).toEqual(['ran']);
  });

  it('refuses a back end that does not exist', async () => {
    await expect(workbench({ env: { MUSTER_SANDBOX: 'none' } })).rejects.toThrow('takes system, docker, ssh, host');
  });
});
