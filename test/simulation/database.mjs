// The real SQLite store in the place of Postgres, at the far end of connections that fail.
import { openStore, storeDown } from '#lib/log';
import { LeaseTable } from '../../dist/libs/cluster/src/lease-table.js';

export const store = await openStore({ file: ':memory:' });
const tables = await store.sql`SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'`;

export class Database {
  /** The share of statements that fail in one way or another. */
  trouble = 0;
  isDown = false;
  /** It still answers reads, and renews leases. */
  isFull = false;
  cutOff = new Set();
  /** The last durable event of each stream. */
  heads = new Map();
  /** Commits that were taken from a process which did not hold the shard. */
  trespasses = [];
  nodes = new Map();
  shards = Array.from({ length: 64 }, (_, id) => ({ id, run: null, epoch: 0 }));

  constructor(world) {
    this.world = world;
  }

  static async empty(world) {
    for (const { name } of tables) if (name !== 'shards') await store.sql`DELETE FROM ${() => name}`;
    await store.sql`UPDATE shards SET epoch = 0`;
    return new Database(world);
  }

  /** The store as one process sees it. */
  connect(process) {
    const sql = (...query) => {
      const writes = !/^\s*(SELECT|WITH)/.test(query[0][0]);
      return this.send(process, () => store.sql(...query), writes);
    };
    return {
      process,
      dialect: 'postgres',
      writers: 2,
      sql,
      urgentSql: sql,
      append: (appends) => this.send(process, () => this.append(process, appends), true),
      project: (batches) => this.send(process, () => store.project(batches), true),
      clear: (...what) => this.send(process, () => store.clear(...what), true),
      close: async () => undefined,
      lease: (statement) => this.send(process, () => statement(this)),
    };
  }

  send(process, statement, writes) {
    const { world } = this;
    const { dice, outside } = world;
    const fail = () => Promise.reject(storeDown(new Error('The connection broke.')));
    const [there, back] = [dice.between(0, 3), dice.between(0, 3)];
    if (this.isDown || this.cutOff.has(process) || (writes && this.isFull)) return world.ask(outside, fail, there, 20);
    if (!dice.chance(this.trouble * (writes ? 1 : 0.2))) return world.ask(outside, statement, there, back);
    const long = dice.pick([30, 300, 3000, 7000]) * dice.next();
    const mishap = dice.pick(['fails', 'loses its answer', 'lands late', 'is slow', 'answers slowly']);
    if (mishap === 'is slow') return world.ask(outside, statement, long, back);
    if (mishap === 'answers slowly') return world.ask(outside, statement, there, long);
    if (mishap !== 'fails') world.after(mishap === 'lands late' ? long : there, outside, statement);
    return world.ask(outside, fail, there, back);
  }

  async append(process, appends) {
    const taken = await store.append(appends);
    for (const { stream, commit } of appends.filter(({ stream }) => taken.has(stream.id))) {
      if (commit) this.heads.set(stream.id, commit.last_seq);
      if (!this.isHeldBy(process, stream.shard)) this.trespasses.push(`${process.name} to shard ${stream.shard}`);
    }
    return taken;
  }

  isHeldBy({ run }, shard) {
    return this.shards[shard].run === run;
  }

  async assign(shards, run) {
    for (const shard of shards) Object.assign(shard, { run, epoch: shard.epoch + 1 });
    if (shards.length > 0)
      await store.sql`UPDATE shards SET epoch = epoch + 1 WHERE id IN (${() => shards.map(({ id }) => id)})`;
    return shards.map((shard) => ({ ...shard }));
  }
}

/** The lease statements are in Postgres's dialect, so these stand in for them. The cluster's tests run the real ones. */
const LEASE_STATEMENTS = {
  async join(db, { name, run, duration }, state) {
    const earlier = db.nodes.get(name)?.run;
    db.nodes.set(name, { name, run, state, expires: db.world.now + duration });
    await db.assign(
      db.shards.filter((shard) => shard.run === earlier),
      run,
    );
  },
  renew({ nodes, world }, { name, run, duration }, state) {
    const row = nodes.get(name);
    if (row && row.run !== run) return 'replaced';
    nodes.set(name, { name, run, state, expires: world.now + duration });
    return row ? 'renewed' : 'rejoined';
  },
  read({ nodes, shards, world }) {
    for (const { name, expires } of nodes.values()) if (expires < world.now) nodes.delete(name);
    const rows = [...nodes.keys()].sort().map((name) => nodes.get(name));
    const living = new Set(rows.map(({ run }) => run));
    return {
      nodes: rows,
      shards: shards.map(({ id, run, epoch }) => ({ id, run: living.has(run) ? run : null, epoch })),
    };
  },
  take: (db, { run }, seen) =>
    db.assign(
      seen.filter(({ id, epoch }) => db.shards[id].epoch === epoch).map(({ id }) => db.shards[id]),
      run,
    ),
  free: (db, { run }, id) => db.assign(db.shards[id].run === run ? [db.shards[id]] : [], null),
  leave: ({ nodes }, { name, run }) => nodes.get(name)?.run === run && nodes.delete(name),
};

for (const [name, statement] of Object.entries(LEASE_STATEMENTS)) {
  LeaseTable.prototype[name] = function (argument) {
    return this.store.lease((db) => {
      this.store.process.run = this.run;
      return statement(db, this, argument);
    });
  };
}
