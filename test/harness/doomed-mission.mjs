// Carries a mission on until it reaches a phase or starts an errand, and then kills itself.
import { join } from 'node:path';
import { pino } from 'pino';
import { Muster } from '../../dist/libs/service/src/index.js';

const { data, moment, start, model, secret, token } = JSON.parse(process.argv[2]);
/** Long enough for git to be under way, and far too short for the task to reach its next errand. */
const INTO_THE_ERRAND = 8;

const mock = (name) => ({
  id: `mock/${name}`,
  contextWindow: 200_000,
  maxOutput: 1000,
  async answer({ situation, messages }) {
    const body = JSON.stringify({ ...situation, messages: messages.slice(-1) });
    return (await fetch(model, { method: 'POST', body })).json();
  },
});

const muster = await Muster.open({
  ...{ store: { file: join(data, 'muster.db') }, data, secret, token },
  ...{
    env: { PATH: process.env.PATH, MUSTER_MODEL: 'mock/model' },
    providers: { mock },
    logger: pino({ level: 'error' }),
  },
});
const die = () => process.kill(process.pid, 'SIGKILL');
muster.parts.runtime.subscribe((_, events) => {
  for (const { type, data } of events) {
    if (type === 'mission.started' || (type === 'mission.entered' && data.phase === moment)) die();
    if (type === 'errand.started' && data.job === moment) setTimeout(die, INTO_THE_ERRAND);
    if (type === 'mission.ended') process.exit(1);
  }
});
if (start) await muster.call('mission.start', start);
setTimeout(() => process.exit(2), 100_000);
