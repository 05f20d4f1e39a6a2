import { connect } from 'nats';
import { teamStream } from '#lib/service';
import { auditStoreAt } from './harness/audit.js';
import { atEnd } from './harness/cleanup.js';
import { lossyProxy } from './harness/lossy-proxy.js';
import { startNats } from './harness/nats.js';
import { startNode, startOutside } from './harness/nodes.js';
import { startPostgres } from './harness/postgres.js';
import { describeWith } from './harness/programs.js';
import { expectWholeRelay, keepPosting, RELAY, relayModel } from './harness/relay.js';
import { eventually, latch, seeded } from './harness/waiting.js';

const TEAMS = Array.from({ length: 9 }, (_, n) => `team${n}`);

async function startCluster(names, behave, env = {}) {
  const [postgres, nats, outside] = await Promise.all([startPostgres(), startNats(), startOutside(behave)]);
  const proxy = await lossyProxy(postgres);
  const nodes = new Map();
  const start = async (name, more = {}) => {
    const node = await startNode(outside, {
      MUSTER_DATABASE_URL: proxy.url,
      MUSTER_NATS_URL: nats.url,
      MUSTER_NODE: name,
      ...env,
      ...more,
    });
    return nodes.set(name, node).get(name);
  };
  const holdings = () => postgres.query('SELECT n.name, s.id::int FROM shards s JOIN nodes n USING (run)');
  const balanced = (expected = [...nodes.keys()]) =>
    eventually(async () => {
      const held = await holdings();
      const shares = expected.map((name) => held.filter((shard) => shard.name === name).length);
      return shares.reduce((a, b) => a + b) === 64 && Math.max(...shares) - Math.min(...shares) <= 1;
    });
  const ownerOf = async (team) => (await holdings()).find(({ id }) => id === teamStream('main', team).shard).name;
  // They start together on an empty database, as pods do.
  await Promise.all(names.map((name) => start(name)));
  await balanced();
  let audited;
  const auditAtEnd = () => atEnd(() => (audited ??= auditStoreAt({ url: postgres.url })));
  auditAtEnd();
  const restartPostgres = async () => {
    await postgres.stop();
    await postgres.start();
    // The last process to be started is the first to be stopped.
    auditAtEnd();
  };
  return { restartPostgres, nats, outside, proxy, nodes, start, balanced, ownerOf };
}

describeWith(['postgres', 'nats-server'], 'three nodes', () => {
  it('lose and double nothing when a node dies, a node freezes, NATS and Postgres restart, and answers to commits are lost', async () => {
    const relay = relayModel(seeded(11));
    let trap;
    const behave = async (situation) => {
      if (situation.pid === trap?.pid) await trap.spring(situation);
      return relay(situation);
    };
    const { restartPostgres, nats, outside, proxy, nodes, start, balanced, ownerOf } = await startCluster(
      ['n1', 'n2', 'n3'],
      behave,
    );
    for (const team of TEAMS) await nodes.get('n1').team(team, RELAY.agents, RELAY.file);
    const random = seeded(3);
    let reachable = ['n1', 'n2', 'n3'];
    const load = keepPosting(TEAMS, () => nodes.get(reachable[Math.floor(random() * reachable.length)]));
    await load.progress();

    const killed = await ownerOf(TEAMS[0]);
    await nodes.get(killed).stop('SIGKILL');
    await load.progress();
    await start(killed);
    await balanced();
    await load.progress();

    // The node freezes with a model call in flight, whose answer is waiting for it when it thaws.
    const frozen = await ownerOf(TEAMS[1]);
    const { child } = nodes.get(frozen);
    const [caught, thawed] = [latch(), latch()];
    trap = { pid: child.pid, spring: (situation) => caught.open(child.kill('SIGSTOP') && situation) ?? thawed.opened };
    reachable = reachable.filter((name) => name !== frozen);
    await caught.opened;
    await balanced(reachable);
    trap = undefined;
    thawed.open();
    child.kill('SIGCONT');
    reachable.push(frozen);
    await balanced();
    await load.progress();

    await nats.stop();
    await nats.start();
    await load.progress();

    await restartPostgres();
    await load.progress();

    for (const marker of ['"message.received"', '"model.answered"', 'UPDATE streams SET projected']) {
      await proxy.dropAnswerTo(marker);
      await load.progress();
    }
    await load.stop();

    for (const team of TEAMS) {
      const { events } = await expectWholeRelay(nodes.get('n1'), team, load.acknowledged, outside.asked);
      const answers = events.filter(({ type }) => type === 'model.answered').length;
      await eventually(async () => (await nodes.get('n2').call('usage.list', { team })).items[0].calls === answers);
    }
  }, 400_000);

  it('let a thawed node append nothing for a team that another has taken over', async () => {
    const [answer, asked] = [latch(), latch()];
    let frozenPid;
    const behave = async ({ pid }) => {
      frozenPid ??= pid;
      asked.open();
      await answer.opened;
      return pid === frozenPid ? 'From the frozen node.' : 'From its successor.';
    };
    const { nodes, outside, ownerOf, balanced } = await startCluster(['n1', 'n2'], behave);
    await nodes.get('n1').team('solo', ['bot']);
    const name = await ownerOf('solo');
    const [frozen, other] = name === 'n1' ? ['n1', 'n2'] : ['n2', 'n1'];
    const { chain } = await nodes.get(other).call('message.post', { team: 'solo', text: 'Hello' });
    await asked.opened;
    nodes.get(frozen).child.kill('SIGSTOP');
    await eventually(() => outside.asked.length === 2);
    answer.open();
    expect((await nodes.get(other).call('chain.get', { team: 'solo', chain, wait: 60 })).result).toBe(
      'From its successor.',
    );
    const before = await nodes.get(other).events('solo');

    nodes.get(frozen).child.kill('SIGCONT');
    await balanced();
    expect(await nodes.get(frozen).events('solo')).toEqual(before);
    expect(outside.asked).toHaveLength(2);
  });

  it('fail no request and repeat no model call in a rolling restart', async () => {
    const { outside, nodes, start, balanced } = await startCluster(['n1', 'n2', 'n3'], relayModel(seeded(5)), {
      TEST_LEASE: '30000',
    });
    for (const team of TEAMS) await nodes.get('n1').team(team, RELAY.agents, RELAY.file);
    const random = seeded(9);
    const inService = new Set(nodes.keys());
    const load = keepPosting(TEAMS, () => nodes.get([...inService][Math.floor(random() * inService.size)]));

    for (const name of ['n1', 'n2', 'n3']) {
      await load.progress();
      // As Kubernetes does, the node is taken out of the service and told to stop at the same moment.
      inService.delete(name);
      expect(await nodes.get(name).stop('SIGTERM')).toBe(0);
      await start(name);
      inService.add(name);
      await balanced();
    }
    await load.progress();
    await load.stop();

    expect(load.failures).toEqual([]);
    for (const team of TEAMS) {
      const { events, repeated } = await expectWholeRelay(nodes.get('n3'), team, load.acknowledged, outside.asked);
      expect(repeated).toBe(0);
      expect(events.filter(({ type }) => type === 'usage.assumed')).toEqual([]);
    }
  }, 300_000);

  it('carry large values through a node that does not own the team, sealed from other NATS clients', async () => {
    const { nats, nodes, ownerOf } = await startCluster(['n1', 'n2'], () => '');
    await nodes.get('n1').team('big', ['bot']);
    const stranger = nodes.get((await ownerOf('big')) === 'n1' ? 'n2' : 'n1');
    const bystander = await connect({ servers: nats.url });
    atEnd(() => bystander.close());
    const overheard = [];
    bystander.subscribe('>', { callback: (_, message) => overheard.push(message) });
    await bystander.flush();

    const value = 'confidential '.padEnd(512 * 1024 - 2, 'x');
    await stranger.call('state.put', { team: 'big', key: 'k', value });
    expect((await stranger.call('state.get', { team: 'big', key: 'k' })).value).toBe(value);

    const body = { text: 'confidential', metadata: { filler: '' } };
    body.metadata.filler = 'y'.repeat(2 * 1024 * 1024 - JSON.stringify(body).length);
    const { chain } = await (await stranger.http('POST', '/v1/teams/big/messages', body)).json();
    const { items } = await stranger.call('event.list', { team: 'big', after: chain - 1, limit: 1 });
    expect(items[0].data.metadata).toEqual(body.metadata);

    await bystander.flush();
    const request = overheard.find(({ subject, data }) => /^muster\.node\.[\da-f]+$/.test(subject) && data.length > 0);
    expect(overheard.filter(({ data }) => Buffer.from(data).includes('confidential'))).toEqual([]);
    for (const data of [request.data, JSON.stringify({ request: { operation: 'team.delete', team: 'big' } })]) {
      await expect(bystander.request(request.subject, data, { timeout: 500 })).rejects.toThrow('TIMEOUT');
    }
    await eventually(() => /It is a copy/.test([...nodes.values()].map((node) => node.output()).join()));
  });

  it('give a node that restarts under its own name its shards back without waiting for the lease', async () => {
    const { nodes, start, ownerOf } = await startCluster(['n1', 'n2'], () => 'Here.', { TEST_LEASE: '600000' });
    await nodes.get('n1').team('solo', ['bot']);
    const name = await ownerOf('solo');
    await nodes.get(name).stop('SIGKILL');
    await start(name);
    for (const node of nodes.values()) expect((await node.run('solo', 'Anyone?')).result).toBe('Here.');
    expect(await ownerOf('solo')).toBe(name);
  });
});
