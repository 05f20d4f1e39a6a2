// The clients. Each request is sent again with its key, to any node, until there is an answer that is final.
import { EVERYONE, PRICE, TEAMS } from './agents.mjs';
import { TOKEN } from './nodes.mjs';

const NAMES = Object.keys(TEAMS);
const MOVERS = Object.values(TEAMS).flatMap((names) => names.slice(1));
const MOST_ATTEMPTS = 200;

export class People {
  /** Every change that was asked for, and how it was answered. */
  requests = [];
  #homes = new Map(NAMES.flatMap((team) => TEAMS[team].map((agent) => [agent, team])));

  constructor(world, database, nodes, agents) {
    Object.assign(this, { world, database, nodes, dice: world.dice, tag: () => agents.tag() });
  }

  async attempt(operation, input, key) {
    const { world, dice } = this;
    const node = dice.pick(this.nodes.ready);
    if (!node) return {};
    const final = (outcome) => ({ ...outcome, heads: new Map(this.database.heads) });
    const answer = world.ask(node, () =>
      node.muster.call(operation, input, { token: TOKEN, key }).then(
        (output) => final({ output }),
        (error) => (['unavailable', 'overloaded'].includes(error.code) ? {} : final({ error })),
      ),
    );
    return Promise.race([answer, world.sleep(dice.pick([20, 1000, 4000, 4000])).then(() => ({}))]);
  }

  /** The output, or undefined after a refusal. `tag` is a word of the input that must take effect once. */
  async call(operation, input, tag) {
    const request = { operation, key: `key-${this.requests.length}`, tag };
    this.requests.push(request);
    for (let attempts = 0; !request.output && !request.error; attempts++) {
      if (attempts > MOST_ATTEMPTS) throw new Error(`${operation} was never answered.`);
      if (attempts > 0) await this.world.sleep(this.dice.between(0, 1000));
      Object.assign(request, await this.attempt(operation, input, request.key));
    }
    return request.output;
  }

  async setUp() {
    const { dice } = this;
    await this.call('price.set', { name: 'mock/model', ...PRICE });
    if (dice.chance(0.6)) await this.topUp((this.hasBalance = dice.pick([30_000, 100_000, 1_000_000])));
    for (const [name, members] of Object.entries(TEAMS)) {
      const agents = members.map((name) => ({
        name,
        tools: ['send_email', 'look_up'],
        approve: dice.chance(0.15) ? ['send_email'] : [],
      }));
      const limits = {
        ...{ approval_timeout: '6s', budget_timeout: '6s', model_timeout: '6s', retries: 1, steps: 5 },
        cooldown: dice.pick([0, '1s', '4s']),
        chain_turns: dice.pick([3, 8]),
        conversations: dice.pick([1, 8]),
      };
      const budget = dice.pick([{}, {}, { total_usd: 0.04 }, { daily_tokens: 30_000 }]);
      const rooms = [
        { name: 'hall', members: [members[0], ...this.guestsOf(name)], rounds: 2, messages: 3, turn_seconds: 8 },
      ];
      await this.call('team.apply', { name, agents, limits, budget, rooms });
    }
    const refused = this.requests.find(({ error }) => error);
    if (refused) throw refused.error;
  }

  guestsOf(team) {
    return NAMES.filter((other) => other !== team).map((other) => `${other}/${this.dice.pick(TEAMS[other])}`);
  }

  topUp(amount, tag = this.tag()) {
    return this.call('credit.add', { amount, note: tag }, tag);
  }

  /** Resolves when all that was begun within `duration` has been answered. */
  async act(duration) {
    const { dice, world } = this;
    const at = (deed) => world.sleep(dice.next() * duration).then(deed);
    const deeds = Array.from({ length: 18 }, () => at(() => this.doSomething()));
    if (dice.chance(0.25)) deeds.push(at(() => this.startMission()));
    await Promise.all(deeds);
  }

  async startMission() {
    const tag = this.tag();
    await this.call('mission.start', { name: 'quest', goal: `Write a guide. ${tag}`, yes: true }, tag);
    await this.world.sleep(this.dice.between(0, 8000));
    if (this.dice.chance(0.2)) await this.call('mission.stop', { team: 'quest' });
  }

  doSomething() {
    const { dice, world } = this;
    const [team, tag, bot] = [dice.pick(NAMES), this.tag(), dice.pick(EVERYONE)];
    const [agent] = TEAMS[team];
    const later = () => world.sleep(dice.between(0, 6000));
    const post = () =>
      this.call(
        'message.post',
        { team, text: `@${dice.pick(TEAMS[team])} ${tag}`, thread: dice.pick(['main', 'b']) },
        tag,
      );
    const move = async () => {
      const [mover, to] = [dice.pick(MOVERS), dice.pick(NAMES)];
      if (await this.call('agent.move', { team: this.#homes.get(mover), agent: mover, to })) this.#homes.set(mover, to);
    };
    const decide = async () => {
      const { items } = await this.call('approval.list', {});
      for (const { team, id } of items)
        await this.call('approval.decide', { team, id, decision: dice.pick(['allow', 'allow', 'deny']) });
    };
    const routine = (schedule) =>
      this.call('routine.create', { team, agent, name: `r${tag.slice(1, -1)}`, schedule, prompt: tag }, tag);
    return dice.pick([
      ...[post, post, post, move, move, decide, decide],
      () => this.call('bot.send', { team: this.#homes.get(bot), agent: bot, text: tag }, tag),
      () => this.call('room.post', { team, room: 'hall', text: tag }, tag),
      () => this.call('state.put', { team, key: 'k', value: tag }, tag),
      () => this.call('task.create', { team, subject: tag }, tag),
      () => (this.hasBalance ? this.topUp(dice.between(1, 50_000), tag) : post()),
      () => routine(`in ${dice.between(1, 20)}s`),
      async () => {
        const saved = await routine('every 3s');
        await later();
        if (saved) await this.call('routine.delete', { team, agent, routine: saved.name });
      },
      async () => {
        const posted = await post();
        await world.sleep(dice.between(0, 1500));
        if (posted) await this.call('chain.stop', { team, chain: posted.chain });
      },
      async () => {
        await this.call('team.pause', { team });
        await later();
        await this.call('team.resume', { team });
      },
      () => this.call(dice.pick(['team.stop', 'team.rebuild']), { team }),
    ])();
  }
}
