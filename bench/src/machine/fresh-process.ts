import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { launch, type Program } from './programs.js';

type Exported<Module, Name extends keyof Module> = Extract<Module[Name], (...args: never[]) => unknown>;

export interface FreshProcess<Module> extends Program {
  /** Runs a function that the module exports. One call at a time; arguments and results are plain data. */
  call<Name extends keyof Module>(
    name: Name,
    ...args: Parameters<Exported<Module, Name>>
  ): Promise<Awaited<ReturnType<Exported<Module, Name>>>>;
}

const ENTRY = fileURLToPath(new URL('fresh-process-entry.js', import.meta.url));

/** Runs the command that follows in a network namespace that has only loopback. */
const OFFLINE = ['--map-root-user', '--net', 'sh', '-c', 'PATH=$PATH:/usr/sbin; ip link set lo up && exec "$@"', 'sh'];

/** Loads a module in a new process, which shares no heap or compiled code with any other run. */
export function freshProcess<Module>(
  module: string,
  { offline = false, env = {}, flags = [] as string[] } = {},
): FreshProcess<Module> {
  const [command, before] = offline ? ['unshare', [...OFFLINE, process.execPath]] : [process.execPath, []];
  const program = launch(command, [...before, ...flags, ENTRY, module], {
    stdio: ['ignore', 2, 2, 'ipc'],
    lastSignal: 'SIGINT',
    env,
  });
  return {
    ...program,
    async call(name, ...args) {
      program.child.send({ name, args });
      const [{ result }] = await program.whileAlive(once(program.child, 'message'));
      return result;
    },
  };
}
