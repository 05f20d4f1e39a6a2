// One seed, from an empty database to the checker's verdict.
import { hash } from 'node:crypto';
import { replay, rulesFor, StoredLog, verifyStored } from '#lib/audit';
import { CACHE_TABLES } from '../../dist/libs/audit/src/kinds.js';
import { Agents, EVERYONE } from './agents.mjs';
import { check } from './checker.mjs';
import { Database, store } from './database.mjs';
import { dealFaults } from './faults.mjs';
import { eventsIn, Log } from './logs.mjs';
import { Network } from './network.mjs';
import { Nodes } from './nodes.mjs';
import { People } from './people.mjs';
import { beginWorld, realTurn } from './world.mjs';

const BUSY_TIME = 20_000;
/** Longer than a lease, a courier's longest pause and the teams' time-outs. */
const STILL = 15_000;
const LONGEST_SETTLING = 600_000;
const [MINUTE, DAY] = [60_000, 86_400_000];
/** A mission waits far longer than the teams do, so those waits are slept through. */
const NAPS = [6 * MINUTE, 6 * MINUTE, ...Array(8).fill(8 * DAY)];

let unhandled = [];
process.on('unhandledRejection', (error) => unhandled.push(`Nobody handled ${error?.stack ?? error}`));

/** Brings the logs up to date, and says whether any has grown. */
async function catchUp(logs, { heads }) {
  let hasGrown = false;
  for (const [id, head] of heads) {
    if (!logs.has(id)) logs.set(id, new Log((await store.sql`SELECT * FROM streams WHERE id = ${id}`)[0]));
    const log = logs.get(id);
    if (log.events.length === head) continue;
    hasGrown = true;
    const commits =
      await store.sql`SELECT * FROM commits WHERE stream = ${id} AND first_seq > ${log.events.length} ORDER BY first_seq`;
    for (const event of commits.flatMap(eventsIn)) log.add(event);
  }
  return hasGrown;
}

/** Waits for the work to end. It sends no request, since that would load a team which the nodes had forgotten. */
async function settle({ world, database }, logs) {
  const [naps, stalled] = [[...NAPS], []];
  for (let waited = 0, still = 0; waited < LONGEST_SETTLING; waited += 500) {
    still = (await catchUp(logs, database)) ? 0 : still + 500;
    const open = [...logs.values()].flatMap(({ open, name }) =>
      [...open.values()].map((event) => ({ ...event, name })),
    );
    if (open.length === 0) break;
    if (still >= STILL) {
      const carried = open.filter(({ type }) => ['letter.sent', 'call.started', 'errand.started'].includes(type));
      stalled.push(...carried.map(({ type, name, seq }) => `nobody attends to ${type} at ${name} ${seq}`));
      if (naps.length === 0) break;
      world.suspend(naps.shift());
      still = 0;
    }
    await world.sleep(500);
  }
  return stalled;
}

/** An index has a row for each batch, and batches differ, so those are taken apart. */
async function dumpReadModels() {
  const dump = {};
  for (const table of CACHE_TABLES.filter((name) => name !== 'snapshots')) {
    const rows = await store.sql`SELECT * FROM ${() => table}`;
    dump[table] = rows.flatMap(
      (row) => row.seqs?.split(',').map((seq) => `${row.stream} ${row.name} ${seq}`) ?? JSON.stringify(row),
    );
  }
  return dump;
}

async function compareReadModels({ world }, errors) {
  const lagging = () =>
    store.sql`SELECT name FROM streams WHERE projected < (SELECT max(last_seq) FROM commits WHERE stream = id)`;
  const caughtUp = async () => {
    for (const end = world.now + STILL; (await lagging()).length > 0; await world.sleep(250))
      if (world.now > end) return errors.push(`The read models of ${(await lagging())[0].name} stay behind.`);
  };
  await caughtUp();
  return dumpReadModels();
}

async function replayFlaws(logs) {
  const flaws = [];
  for (const { id, kind, name } of logs) {
    const log = await StoredLog.open(store, id);
    const { flaw } = await verifyStored(log);
    const replayed = flaw ?? (await replay(log, rulesFor(kind)));
    if (!replayed.ok || replayed.folded > 0) flaws.push(`${name}: ${JSON.stringify(replayed)}`);
  }
  return flaws;
}

async function play(world, logs) {
  const database = await Database.empty(world);
  const agents = new Agents(world, database);
  const nodes = new Nodes(world, database, agents);
  const people = new People(world, database, nodes, agents);
  const stage = { world, database, network: new Network(world), agents, nodes };
  for (const name of ['n1', 'n2', 'n3']) nodes.start(name);
  await people.setUp();
  const [faults] = await Promise.all([dealFaults(stage, BUSY_TIME), people.act(BUSY_TIME)]);
  const stalled = await settle(stage, logs);

  const live = await compareReadModels(stage, nodes.errors);
  await people.call('audit.rebuild', {});
  const rebuilt = await compareReadModels(stage, nodes.errors);
  await catchUp(logs, database);
  return {
    ...{ faults, stalled, readModels: { live, rebuilt }, everyone: EVERYONE },
    ...{ requests: people.requests, modelCalls: agents.modelCalls, toolRuns: agents.toolRuns },
    ...{ trespasses: database.trespasses, leaks: nodes.leaks, errors: nodes.errors },
    replayFlaws: await replayFlaws(logs.values()),
  };
}

/** `digest` covers every event of every log, and so tells whether two runs were the same. */
export async function simulate(seed) {
  const [world, read] = [beginWorld(seed), new Map()];
  unhandled = [];
  const run = await world.run(() => play(world, read)).catch((error) => ({ error }));
  await realTurn();
  const logs = [...read.values()];
  const broken = run.error
    ? [{ promise: 'the run ends', detail: run.error.stack }]
    : check({ ...run, logs, errors: [...run.errors, ...unhandled] });
  const digest = hash('sha256', JSON.stringify(logs.map(({ events }) => events))).slice(0, 12);
  return { seed, broken, logs, digest, faults: run.faults ?? 0, requests: run.requests ?? [] };
}
