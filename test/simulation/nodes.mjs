// Whole Muster nodes, as the server assembles them, short of its transports.
import { pino } from 'pino';
import { Muster } from '#lib/service';
import { Missions } from '../../dist/libs/service/src/missions/missions.js';
import { Scorer } from '../../dist/libs/team/src/missions/scorecard.js';
import { Process } from './world.mjs';

export const TOKEN = 'a-token-for-the-simulation';

/** The errands of a mission that writes a document, without their files. */
Missions.prototype.run = async (job, { since }, { host }) => {
  await new Promise((resolve) => setTimeout(resolve, Math.random() * 300));
  if (since === undefined) return job === 'mission.open' ? {} : null;
  const scorer = new Scorer();
  for (const event of await host.journal.after(since - 1, Infinity)) scorer.add(event);
  return job === 'mission.score' ? scorer.scorecard : { scorecard: scorer.scorecard };
};

export class Nodes {
  /** By name: the latest process, which has a `muster` once it is ready. */
  all = new Map();
  /** What was logged as an error, other than the faults that were dealt. */
  errors = [];
  /** Events that were published before they were durable. */
  leaks = [];

  constructor(world, database, agents) {
    Object.assign(this, { world, database, agents });
    this.idleTime = world.dice.pick([200, 1500, 30_000]);
    this.grace = world.dice.pick([0, 500, 5000]);
  }

  get ready() {
    return [...this.all.values()].filter(({ muster, isDead }) => muster && !isDead);
  }

  /** One that cannot start is started again, as Kubernetes would. */
  start(name) {
    const { world, database, agents, idleTime, grace } = this;
    const process = new Process(name, world.dice.pick([0, 0, world.dice.between(-2000, 2000)]));
    this.all.set(name, process);
    const options = {
      ...{ node: name, idleTime, grace, token: TOKEN, secret: 'a-secret', natsUrl: 'nats://simulated' },
      store: { simulated: database.connect(process) },
      data: '/simulated',
      env: { MUSTER_MODEL: 'mock/model' },
      logger: pino({ level: 'error' }, { write: (line) => this.note(JSON.parse(line)) }),
      providers: { mock: () => agents.model },
      tools: agents.tools,
    };
    world.after(0, process, async () => {
      try {
        process.muster = await Muster.open(options);
      } catch (error) {
        this.note({ msg: 'A node did not start.', err: error });
        process.isDead = true;
        return world.after(500, world.outside, () => this.start(name));
      }
      process.muster.parts.runtime.subscribe(({ id }, events) => {
        if (!(events.at(-1).seq <= database.heads.get(id))) this.leaks.push(`${id} ${events.at(-1).seq}`);
      });
    });
  }

  note({ msg, err }) {
    // The last statement of a dead process can take its successor's name for one lease.
    if (msg.startsWith('Another process has taken the node name')) return;
    if (err?.code !== 'unavailable' && !err?.message?.startsWith('This node'))
      this.errors.push(`${msg} ${err?.stack ?? ''}`);
  }
}
