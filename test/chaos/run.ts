// npm run chaos. CHAINS and SEED change the run; SOAK=30m runs without faults for that long, and checks memory.
import { execFileSync } from 'node:child_process';
import { setTimeout as delay } from 'node:timers/promises';
import ms from 'ms';
import { auditStoreAt, skipAudit } from '../harness/audit.js';
import { call } from '../harness/mock-model.js';
import { startNats } from '../harness/nats.js';
import { startNode, startOutside } from '../harness/nodes.js';
import { startPostgres } from '../harness/postgres.js';
import { describeWith } from '../harness/programs.js';
import { expectWholeRelay, keepPosting, RELAY, relayModel } from '../harness/relay.js';
import { eventually, seeded } from '../harness/waiting.js';
import { smallDisk } from './small-disk.js';

const { CHAINS = '10000', SEED = '1', SOAK } = process.env;
const NAMES = ['n1', 'n2', 'n3'];
const TEAMS = Array.from({ length: 48 }, (_, n) => `team${n}`);
/** Each kind of fault comes this often. */
const ROUNDS = 3;
/** By how much a node's memory may grow from a soak's second third to its last. The first is for warming up. */
const GROWTH = 1.1;

const random = seeded(Number(SEED));
const pick = (items) => items[Math.floor(random() * items.length)];
const say = (line) => process.stderr.write(`${line}\n`);

async function startUnderLoad(behave, folder) {
  const [postgres, nats, outside] = await Promise.all([startPostgres(folder), startNats(), startOutside(behave)]);
  // A transcript grows until it is compacted, and with a small window each is, many times over.
  const env = { MUSTER_DATABASE_URL: postgres.url, MUSTER_NATS_URL: nats.url, TEST_WINDOW: SOAK && '16000' };
  const nodes = new Map();
  const start = async (name) => nodes.set(name, await startNode(outside, { ...env, MUSTER_NODE: name }));
  await Promise.all(NAMES.map(start));
  for (const team of TEAMS) await nodes.get('n1').team(team, RELAY.agents, RELAY.file);
  const load = keepPosting(TEAMS, () => pick([...nodes.values()]), ms('10m'));
  // `audit` does it while Postgres still runs.
  skipAudit();
  return { postgres, nats, outside, nodes, start, load, audit: () => auditStoreAt({ url: postgres.url }) };
}

function faultsOf({ postgres, nats, nodes, start, load }, disk) {
  /** Takes a node out of service, as a load balancer would. */
  const onNode = (fault) => async () => {
    const name = pick(NAMES);
    const node = nodes.get(name);
    nodes.delete(name);
    await fault(node, name);
  };
  const restart = (server) => server.stop().then(server.start);
  return {
    'a node is killed': onNode(async (node, name) => {
      await node.stop('SIGKILL');
      await delay(random() * 8000);
      await start(name);
    }),
    'a node is frozen': onNode(async (node, name) => {
      node.child.kill('SIGSTOP');
      await delay(3000 + random() * 7000);
      node.child.kill('SIGCONT');
      nodes.set(name, node);
    }),
    'a node restarts': onNode(async (node, name) => {
      expect(await node.stop('SIGTERM')).toBe(0);
      await start(name);
    }),
    'NATS is killed': () => restart(nats),
    'Postgres crashes': () => restart(postgres),
    async 'the disk is full'() {
      await disk.fill();
      const seen = load.failures.length;
      await eventually(() => load.failures.slice(seen).some(({ code }) => code === 'unavailable'));
      await delay(3000);
      disk.free();
      // Postgres gives up if it cannot write its own log. The nodes must recover by themselves.
      await postgres.query('SELECT 1').catch(() => restart(postgres));
    },
  };
}

async function chaos() {
  const began = Date.now();
  const disk = await smallDisk(2 ** 30 + Number(CHAINS) * 50_000);
  const cluster = await startUnderLoad(relayModel(random), disk.folder);
  const { nodes, load, outside } = cluster;
  const reach = (chains) => eventually(() => load.acknowledged.length >= chains, ms('30m'));
  const faults = Array(ROUNDS)
    .fill(Object.entries(faultsOf(cluster, disk)))
    .flat();
  for (const [at, [name, fault]] of faults.entries()) {
    await reach(((at + 1) * Number(CHAINS)) / (faults.length + 1));
    say(`${load.acknowledged.length} chains: ${name}`);
    await fault();
    await load.progress();
  }
  await reach(Number(CHAINS));
  await load.stop();

  const totals = { events: 0, repeated: 0, failed: 0 };
  for (const team of TEAMS) {
    const { events, repeated } = await expectWholeRelay(nodes.get('n1'), team, load.acknowledged, outside.asked);
    totals.events += events.length;
    totals.repeated += repeated;
    totals.failed += events.filter(({ type, data }) => type === 'turn.ended' && data.outcome === 'failed').length;
  }
  await cluster.audit();
  expect(load.failures.filter(({ code }) => code === 'internal')).toEqual([]);
  say(
    `${load.acknowledged.length} chains and ${totals.events} events under ${faults.length} faults in ${ms(Date.now() - began)}: ` +
      `none lost or doubled. ${load.failures.length} requests were sent again, ${totals.repeated} model calls ` +
      `were made again, and ${totals.failed} turns failed.`,
  );
}

async function soak() {
  const relay = relayModel(random);
  // A key for each chain would be growth that was asked for.
  const behave = (situation) =>
    situation.purpose === 'summary'
      ? 'Tags were passed on.'
      : situation.step === 0
        ? [call('team_state_write', { key: situation.agent, value: situation.wake.text })]
        : relay(situation);
  const { nodes, load, outside, audit } = await startUnderLoad(behave);
  const megabytes = ({ child }) => Math.round(execFileSync('ps', ['-o', 'rss=', '-p', String(child.pid)]) / 1024);
  say(['seconds', 'chains', ...NAMES.map((name) => `${name} MiB`)].join('\t'));
  const samples = [];
  for (let sample = 1; sample <= 15; sample++) {
    // A node that stood still would not grow either.
    await Promise.all([delay(ms(SOAK) / 15), load.progress()]);
    outside.asked.length = 0;
    const seconds = Math.round((sample * ms(SOAK)) / 15_000);
    samples.push(NAMES.map((name) => megabytes(nodes.get(name))));
    say([seconds, load.acknowledged.length, ...samples.at(-1)].join('\t'));
  }
  await load.stop();
  await audit();
  // On a busy machine a lease can lapse, and the requests that meet that are sent again.
  say(`${load.failures.length} requests were sent again.`);
  expect(load.failures.filter(({ code }) => code === 'internal')).toEqual([]);

  const median = (five, node) => five.map((sample) => sample[node]).sort((a, b) => a - b)[2];
  const thirds = NAMES.map((name, node) => ({
    name,
    second: median(samples.slice(5, 10), node),
    last: median(samples.slice(10), node),
  }));
  for (const { name, second, last } of thirds) say(`${name}: ${second} MiB in the second third, ${last} in the last.`);
  expect(thirds.filter(({ second, last }) => !(last <= second * GROWTH))).toEqual([]);
}

describeWith(['postgres', 'nats-server', 'bwrap'], 'three nodes', () => {
  if (SOAK) it(`work for ${SOAK} in flat memory`, soak, ms(SOAK) + ms('2h'));
  else it(`lose and double nothing of ${CHAINS} chains`, chaos, ms('6h'));
});
