import { setFlagsFromString } from 'node:v8';

const GROWTH = '--heap-growing-percent';

/**
 * Where memory is plentiful, V8 lets the heap grow to four times what is live before it collects. This is for a process
 * that is only a server, since it holds for the whole process. A value on Node's command line is left alone.
 */
export function keepHeapSmall(): void {
  if (!process.execArgv.some((flag) => flag.startsWith(GROWTH))) setFlagsFromString(`${GROWTH}=50`);
}
