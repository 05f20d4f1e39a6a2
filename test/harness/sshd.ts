import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from './cleanup.js';
import { freePort, launch, program } from './programs.js';
import { eventually } from './waiting.js';

/** An sshd on loopback that lets this user in with a key of its own. Gives the settings of the `ssh` back end. */
export async function startSshd() {
  const [folder, port] = [scratchFolder(), await freePort()];
  const at = (name) => join(folder, name);
  const write = (name, ...lines) => writeFileSync(at(name), lines.join('\n'));
  for (const key of ['host', 'user']) execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', at(key)]);
  write('known', `[127.0.0.1]:${port} ${readFileSync(at('host.pub'))}`);
  write(
    'sshd_config',
    ...[`ListenAddress 127.0.0.1:${port}`, `HostKey ${at('host')}`, `AuthorizedKeysFile ${at('user.pub')}`],
    ...['PidFile none', 'StrictModes no', 'PasswordAuthentication no', `SetEnv HOME=${folder}`],
  );
  write(
    'ssh_config',
    ...['Host builder', 'HostName 127.0.0.1', `Port ${port}`, `IdentityFile ${at('user')}`, 'IdentitiesOnly yes'],
    ...[`UserKnownHostsFile ${at('known')}`, 'KexAlgorithms curve25519-sha256'],
  );
  // As root, sshd wants the folder that its service would have made.
  if (process.getuid() === 0) mkdirSync('/run/sshd', { recursive: true });
  const sshd = launch(program('sshd'), ['-D', '-e', '-f', at('sshd_config')]);
  await eventually(() => sshd.output().includes('Server listening'));
  return { MUSTER_SANDBOX: 'ssh', MUSTER_SANDBOX_SSH: 'builder', MUSTER_SANDBOX_SSH_CONFIG: at('ssh_config') };
}
