import { wholeFrom, type Environment } from '#lib/settings';

/** What stops a command that runs away. 0 means no limit. */
export interface Limits {
  /** In MB. */
  memory: number;
  /** Threads count as processes. */
  processes: number;
  /** Of any one file that it writes, in MB. */
  fileSize: number;
}

export const MB = 1024 * 1024;

export function limitsFrom(env: Environment): Limits {
  return {
    memory: wholeFrom(env, 'MUSTER_SANDBOX_MEMORY_MB') ?? 4096,
    processes: wholeFrom(env, 'MUSTER_SANDBOX_PROCESSES') ?? 2048,
    fileSize: wholeFrom(env, 'MUSTER_SANDBOX_FILE_MB') ?? 4096,
  };
}

/**
 * Put before a program, this runs it within the limits. A `ulimit` fails only where a tighter limit holds already.
 * Memory is the data limit, since Node and Chromium reserve far more address space than they use.
 */
export function limited({ memory, processes, fileSize }: Limits): string[] {
  const settings = [
    memory > 0 && `ulimit -d ${(memory * MB) / 1024}`,
    fileSize > 0 && `ulimit -f ${(fileSize * MB) / 512}`,
    // Bash and dash name it differently.
    processes > 0 && `ulimit -u ${processes} || ulimit -p ${processes}`,
  ];
  return ['/bin/sh', '-c', `{ ${[':', ...settings.filter(Boolean)].join('; ')}; } 2>/dev/null; exec "$@"`, 'sh'];
}
