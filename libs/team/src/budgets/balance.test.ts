import assert from 'node:assert/strict';
import { deserialize, serialize } from 'node:v8';
import fc from 'fast-check';
import { accountRules } from '#lib/account';
import { Refusal } from '#lib/rules';
import { DAY } from '../roster/limits.js';
import { anyMove, anyTeam, Dice } from '../testing/chaos.js';
import { after, ann, crew, NOON, person, request, restart, SECOND, Story, tool } from '../testing/index.js';
import { hasLoan } from './borrowing.js';

const isCredit = ({ body }) => body.type.startsWith('credit_');
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

/** An account and its teams under the real rules. Letters move only when they are carried. */
class Economy {
  account = accountRules.initial();
  teams = new Map();
  log = [];
  /** What the logs say was charged to the balance. */
  charged = 0;
  now = NOON;

  team(name, state?) {
    const story = new Story(state);
    const decide = story.decide.bind(story);
    story.decide = (input) => {
      const wasPrepaid = story.team.turns.get(input.data.turn)?.call?.prepaid;
      const events = decide(input);
      for (const { type, data } of events) {
        if (type === 'model.answered' ? wasPrepaid : type !== 'call.failed' && data.prepaid)
          this.charged += data.cost ?? 0;
      }
      return events;
    };
    return this.teams.set(name, story).get(name);
  }

  in(name, ...happenings) {
    const story = this.teams.get(name) ?? this.team(name);
    Object.assign(story, { now: ++this.now, prepaid: this.account.credits.prepaid });
    try {
      return story.when(...happenings);
    } finally {
      this.now = story.now;
    }
  }

  tell(type, data) {
    this.log.push(...accountRules.decide(this.account, { type, data, actor: 'user:pat' }, ++this.now));
  }

  topUp(amount) {
    this.tell('top_up.requested', { amount });
  }

  /** The letters that a courier would take next: the oldest from each sender to each receiver. */
  get ready() {
    return [...this.teams].flatMap(([name, { team }]) => {
      const up = team.mail.outbox.find(isCredit);
      const down = this.account.mail.outbox.find(({ to }) => to.name === name);
      const toTeam = (type, data) => this.in(name, request(type, data));
      const toAccount = (type, data) => this.tell(type, data);
      return [
        ...(up ? [{ letter: up, from: name, receiver: toAccount, sender: toTeam }] : []),
        ...(down ? [{ letter: down, from: 'account', receiver: toTeam, sender: toAccount }] : []),
      ];
    });
  }

  carry({ letter: { id, time, body }, from, receiver, sender }, losesReceipt = false) {
    let refused;
    try {
      receiver('letter.received', { from, id, time, body });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      refused = error.details?.received ? undefined : error.message;
    }
    if (!losesReceipt) sender('letter.delivered', { letter: id, refused });
  }

  carryAll() {
    for (let rounds = 0; this.ready[0]; rounds++) {
      assert(rounds < 5000, 'The letters never end.');
      this.carry(this.ready[0]);
    }
  }

  erase(name) {
    const { team } = this.teams.get(name);
    if (hasLoan(team)) this.in(name, request('credit_return.requested', {}));
    for (let next; (next = this.ready.find(({ from }) => from === name));) this.carry(next);
    assert(!hasLoan(team));
    this.team(name);
  }

  fork(from, name) {
    this.team(name, deserialize(serialize(this.teams.get(from).team)));
    this.in(name, request('team.forked', { name, from, at: 0 }), person.resumes());
  }
}

const terms = { rate: { input: 1, output: 1, max_output: 100 }, prepaid: true };
const costing = (cost) => ({ cost, usage: { input: cost, cached: 0, output: 0 } });

function asking(balance, needs) {
  const economy = new Economy();
  economy.topUp(balance);
  for (const [name, tokens] of Object.entries(needs)) {
    economy.in(name, crew({ name }), person.says('go'), ann.needs(tokens, terms));
    economy.carryAll();
  }
  return economy;
}

const callOf = (economy, name) => [...economy.teams.get(name).team.turns.values()][0]?.call;
const markOf = (economy, name) => economy.teams.get(name).team.needsYou.get('')?.text;

it('recalls what another team is not using before it lets work wait', () => {
  const economy = asking(10_000, { a: 1000, b: 9000 });
  expect(economy.log.filter(({ type }) => type === 'allowance.recalled')[0].data).toEqual({ team: 'a' });
  expect([callOf(economy, 'a').cost, callOf(economy, 'b').cost]).toEqual([1000, 9000]);
});

it('needs nobody while running calls may give back enough, and says so when they did not', () => {
  const economy = asking(10_000, { a: 6000, b: 6000 });
  expect([callOf(economy, 'b'), markOf(economy, 'b')]).toEqual([undefined, undefined]);
  economy.in('a', ann.says('done', costing(5000)));
  economy.carryAll();
  expect(markOf(economy, 'b')).toMatch(/needs up to \$0\.006, and the account's balance is down to \$0\.005\./);
  economy.topUp(1000);
  economy.carryAll();
  expect([callOf(economy, 'b').cost, markOf(economy, 'b')]).toEqual([6000, undefined]);
});

it('fails work that no top-up has paid for in seven days, and then wants nothing', () => {
  const economy = asking(0, { a: 500 });
  expect(economy.in('a', after(7 * DAY)).ending).toMatchObject({ status: 'failed' });
  economy.carryAll();
  expect(economy.account.credits.borrowers.size).toBe(0);
});

it('lets waiting work go on when the balance is lifted', () => {
  const economy = asking(0, { a: 500 });
  economy.tell('balance_lift.requested', {});
  economy.carryAll();
  expect(callOf(economy, 'a')).toMatchObject({ prepaid: false });
});

it('charges a lost call and a lost tool as spent', () => {
  const economy = asking(10_000, { a: 1000 });
  economy.in('a', crew({ name: 'a', agents: [{ name: 'ann', tools: ['ops'] }] }));
  const deploy = tool('deploy', {}, { price: 700, prepaid: true });
  const lost = economy.in('a', restart, ann.says('', { ...costing(5), parts: [deploy] }), restart);
  expect([...lost.of('usage.assumed'), ...lost.of('tool.charged')].map(({ cost }) => cost)).toEqual([1000, 700]);
  expect(economy.in('a', ann.says('done', costing(5))).ending.usage.cost).toBe(1710);
  economy.in('a', after(2 * SECOND));
  economy.carryAll();
  expect(economy.account.credits).toMatchObject({ balance: 8290, lent: 0 });
});

it('books in full what a provider bills beyond the worst case, and then lends nothing', () => {
  const economy = asking(1000, { a: 1000 });
  economy.in('a', ann.says('done', costing(1500)), person.says('again'), ann.needs(200, terms));
  economy.carryAll();
  expect(economy.account.credits).toMatchObject({ balance: -500, lent: 0 });
  expect(markOf(economy, 'a')).toContain('down to $0.00');
});

it('takes back only what no team is holding', () => {
  const economy = asking(1000, { a: 600 });
  expect(() => economy.topUp(-401)).toThrow('Only $0.0004 can be taken back.');
  economy.topUp(-400);
  expect(economy.account.credits.balance).toBe(600);
});

const rolls = (length) => fc.array(fc.noBias(fc.nat(5039)), { minLength: length, maxLength: length });

it('neither loses, doubles nor overdraws credit, whatever happens to teams and letters', () => {
  const seen = new Set();
  const play = ([setting, moves]) => {
    const economy = new Economy();
    const { credits } = economy.account;
    const stories = () => [...economy.teams.values()];
    const added = () => sum(economy.log.map(({ type, data }) => (type === 'balance.topped_up' ? data.amount : 0)));
    const first = new Dice(setting);
    for (const name of ['a', 'b', 'c'])
      if (economy.in(name, anyTeam(first, name)).of('member.added').length > 0) economy.in(name, person.says('@all'));
    if (!first.oneIn(4)) economy.topUp(first.pick([0, 5000, 100_000]));

    for (const move of moves) {
      const dice = new Dice(move);
      const name = dice.pick([...economy.teams.keys()]);
      const story = economy.teams.get(name);
      const works = () => economy.in(name, () => story.when(anyMove(dice, story, name)));
      const carries = () => economy.ready[0] && economy.carry(dice.pick(economy.ready), dice.oneIn(5));
      const rare = [
        () => economy.topUp(dice.pick([1000, 30_000, -2000])),
        () => economy.topUp(100_000),
        () => dice.oneIn(3) && economy.tell('balance_lift.requested', {}),
        () => economy.in(name, request('team_delete.requested', {})),
        () => economy.erase(name),
        () => story.team.born > 0 && economy.fork(name, `fork${economy.teams.size}`),
      ];
      try {
        dice.pick([...Array(5).fill(works), ...Array(7).fill(carries), () => dice.pick(rare)()])();
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
      }
      const loans = stories().map(({ team }) => team.budget.loan);
      assert(loans.every(({ allowance, held }) => allowance >= held && held >= 0));
      assert(economy.charged + sum(loans.map(({ allowance }) => allowance)) <= added());
      assert(credits.lent >= 0 && credits.lent <= credits.balance);
    }

    // With money enough and the letters carried, no turn goes on waiting for the account.
    economy.topUp(1e9);
    economy.carryAll();
    for (const [name, story] of economy.teams) {
      assert.equal(story.team.budget.loan.asked, 0);
      if (story.team.born === 0) continue;
      economy.in(name, person.stops(), after(5 * SECOND));
    }
    economy.carryAll();
    assert.deepEqual([credits.balance, credits.lent, credits.borrowers.size], [added() - economy.charged, 0, 0]);
    for (const { type, data } of economy.log) seen.add(data.refused ? 'a refused letter' : type);
    for (const { type } of stories().flatMap(({ log }) => log)) seen.add(type);
  };
  const games = fc.tuple(rolls(41), fc.array(rolls(13), { minLength: 50, maxLength: 400, size: 'max' }));
  const [seed, numRuns] = [Number(process.env.RULES_SEED ?? 1), Number(process.env.RULES_RUNS ?? 100)];
  fc.assert(fc.property(games, play), { seed, numRuns, endOnFailure: true });
  const corners = ['allowance.recalled', 'credit.refused', 'credit.lifted', 'a refused letter', 'tool.charged'];
  expect([...corners, 'usage.assumed', 'team.forked'].filter((corner) => !seen.has(corner))).toEqual([]);
});
