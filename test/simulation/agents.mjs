// The model and the outside tools. They act at random, and keep their own record of all that they were asked.
import { streamFor } from '#lib/log';
import { ModelError } from '#lib/models';
import { call, GUIDE, players } from '../../libs/team/src/missions/testing/players.ts';

/** The first of each team stays where it is, and has the routines. */
export const TEAMS = { red: ['ann', 'bob', 'cy'], green: ['dee', 'eli', 'fay'], blue: ['gus', 'hal', 'ida'] };
export const EVERYONE = Object.values(TEAMS).flat();
/** In dollars for a million tokens, and so in millionths of a dollar for one. */
export const PRICE = { input: 1, output: 2 };

const textOf = ({ content }) => (typeof content === 'string' ? content : content.map(({ text }) => text).join('\n'));

export class Agents {
  /** The share of calls that fail or hang. */
  trouble = 0;
  modelCalls = [];
  toolRuns = [];
  #tags = 0;
  #mission = players({ plan: GUIDE });

  constructor(world, database) {
    Object.assign(this, { world, database, dice: world.dice });
    this.model = { id: 'mock/model', contextWindow: 24_000, maxOutput: 500, answer: (asked) => this.answer(asked) };
    this.tools = [this.tool('send_email', false), this.tool('look_up', true)];
  }

  /** A word that occurs nowhere else, so that the checker can count its effects. */
  tag() {
    return `#${++this.#tags}#`;
  }

  /** How things stood when a call went out. */
  witness(stream, shard) {
    const { database, world } = this;
    return { stream, head: database.heads.get(stream), isOwner: database.isHeldBy(world.current, shard) };
  }

  async takeTime(signal, mayHang) {
    const { dice, world } = this;
    if (mayHang && dice.chance(this.trouble / 2)) await new Promise((end) => signal.addEventListener('abort', end));
    else await world.sleep(dice.pick([5, 100, 600, 2500]) * dice.next());
    signal.throwIfAborted();
  }

  tool(name, repeatable) {
    const run = async ({ tag }, { key, account, team, agent, thread, signal }) => {
      const { id, shard } = streamFor('team', account, team);
      this.toolRuns.push({ ...this.witness(id, shard), name, repeatable, tag, key, agent, thread });
      await this.takeTime(signal, true);
      return 'Done.';
    };
    return { name, description: name, parameters: { type: 'object' }, repeatable, timeout: 6000, run };
  }

  async answer({ situation, system, messages, tools, signal }) {
    const { dice } = this;
    const { stream, agent, thread, purpose } = situation;
    const team = [...Object.keys(TEAMS), 'quest'].map((name) => streamFor('team', 'main', name));
    // No provider bills more tokens than it was sent bytes, and a request for a summary can be short.
    const bytes = purpose === 'summary' ? system.length + messages[0].content[0].text.length : Infinity;
    const usage = { input: Math.min(bytes, dice.between(200, 1500)), cached: 0, output: dice.between(1, 500) };
    const cost = usage.input * PRICE.input + usage.output * PRICE.output;
    const made = { ...this.witness(stream, team.find(({ id }) => id === stream).shard), agent, thread, cost };
    this.modelCalls.push(made);
    const isOnMission = stream === team.at(-1).id;
    const said =
      purpose === 'summary'
        ? 'Much happened.'
        : isOnMission
          ? this.#mission(situation, textOf(messages.at(-1)))
          : this.improvise(situation, messages, tools);
    await this.takeTime(signal, !isOnMission);
    if (dice.chance(this.trouble)) {
      made.cost = 0;
      throw new ModelError(dice.pick(['retryable', 'retryable', 'fatal', 'context_full']), 'The provider said no.');
    }
    const parts = [said]
      .flat()
      .map((part) =>
        typeof part === 'string'
          ? { type: 'text', text: part }
          : { type: 'tool', id: this.tag(), name: part.name, arguments: JSON.stringify(part.args) },
      );
    return { parts, usage };
  }

  improvise({ step, agent }, messages, tools) {
    const { dice } = this;
    const mate = () => dice.pick(Object.values(TEAMS).find((names) => names.includes(agent)));
    const [asked, results] = messages.slice(-2).map(({ content }) => [content].flat());
    const unknown = results?.find(({ output }) => String(output?.value).startsWith('Outcome unknown'));
    if (unknown && dice.chance(0.7))
      return call(unknown.toolName, asked.find(({ toolCallId }) => toolCallId === unknown.toolCallId).input);
    if (dice.chance(0.35 + 0.25 * step))
      return dice.pick([`Done ${this.tag()}`, `Done ${this.tag()}`, `@${mate()} ${this.tag()}`, '[SILENT]']);
    const moves = [
      (tag) => call('team_state_write', { key: dice.pick(['k', '__proto__']), value: tag }),
      (tag) => call('task_create', { subject: tag }),
      (tag) => call('team_chat_send', { text: `@${mate()} ${tag}`, response_required: dice.chance(0.3) }),
      (tag) => call('message_agent', { to: dice.pick(EVERYONE), text: tag }),
      (tag) => call('message_agent', { to: dice.pick(EVERYONE), text: tag }),
      (tag) => call('send_email', { tag }),
      (tag) => call('send_email', { tag }),
      (tag) => call('look_up', { tag }),
      () => call('task_claim'),
      () => call('team_chat_read'),
    ];
    const calls = Array.from({ length: dice.between(1, 3) }, () => dice.pick(moves)(this.tag()));
    return calls.filter(({ name }, at) => at === 0 || tools.some((tool) => tool.name === name));
  }
}
