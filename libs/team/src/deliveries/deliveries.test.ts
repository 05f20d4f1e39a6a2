import fc from 'fast-check';
import { Refusal } from '#lib/rules';
import { DAY } from '../roster/limits.js';
import { after, agent, ann, bob, crew, HOUR, MINUTE, person, request, SECOND, tool } from '../testing/cast.js';
import { given } from '../testing/story.js';
import { readAddress } from './addresses.js';

const inChat = (name) => agent(name, `@bot/${name}`);
const [bobChat, cyChat, lee] = ['bob', 'cy', 'lee'].map(inChat);
/** The call, and the look-up that finds the address. */
const sends = (sender, to, text) => (story) => {
  sender.calls(tool('message_agent', { to, text }, { toolset: 'messaging', repeatable: true }))(story);
  sender.gets(JSON.stringify(readAddress(to, story.team.settings.name)))(story);
};
const receipt = ({ results }) => JSON.parse(results.at(-1).slice('ok: '.length));
const chatOf = ({ all }, name) =>
  all
    .of('message.posted')
    .flatMap(({ thread, author, text }) => (thread === `@bot/${name}` ? `${author}: ${text}` : []));

/** Carries every letter, twice, as a courier may that has lost an answer. */
function carry(...stories) {
  for (let sender; (sender = stories.find(({ team }) => team.mail.outbox.length > 0));) {
    const { id, time, to, body } = sender.team.mail.outbox[0];
    const nameOf = ({ log }) => log[0].data.settings.name;
    const receiver = stories.find((story) => nameOf(story) === to.name) ?? given();
    const attempt = () => {
      try {
        receiver.when(request('letter.received', { from: nameOf(sender), id, time, body }));
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        return error.details?.received ? undefined : error.message;
      }
    };
    attempt();
    sender.when(request('letter.delivered', { letter: id, refused: attempt() }));
  }
}

it("arrives in the Bot Chat, and the reply wakes the sender in the sender's chain", () => {
  const team = given(crew(), person.says('Ask bob'));
  expect(receipt(team.when(sends(ann, 'BOB', 'How many?')))).toMatchObject({
    status: 'queued',
    to: 'bob',
    delivery_id: expect.any(Number),
  });
  expect(team.when(ann.says('I have asked.')).ending).toBeUndefined();
  expect(team.when(bobChat.says('42')).wakes).toEqual(['ann: delivery_answer']);
  expect(chatOf(team, 'bob')).toEqual(['ann: How many?', 'bob: 42']);
  expect(team.when(ann.says('It is 42.')).ending).toMatchObject({
    status: 'settled',
    result: 'It is 42.',
    usage: { turns: 3 },
  });
});

it('notes a silent reply without a wake, and wakes the sender with a failure', () => {
  const sent = () => given(crew(), person.says('Go'), sends(ann, 'bob', 'FYI'), ann.isSilent);
  const silent = sent().when(bobChat.says('[SILENT]'));
  expect([silent.wakes, silent.of('delivery.ended')[0].status, silent.ending.status]).toEqual([
    [],
    'silent',
    'settled',
  ]);
  for (const mishap of [bobChat.fails('fatal'), person.stops('bob'), crew({ agents: ['ann'] })])
    expect(sent().when(mishap).wakes).toEqual(['ann: delivery_failed']);
});

it('stays open until the branch has settled, and gives its last word', () => {
  const team = given(crew(), person.says('Go'), sends(ann, 'bob', 'Q'), ann.isSilent, sends(bobChat, 'cy', 'Q2'));
  expect(team.when(bobChat.says('On it.')).wakes).toEqual([]);
  expect(team.when(sends(cyChat, 'ann', 'Q3')).results).toEqual([
    expect.stringMatching(/^error: Nothing was sent. Hand-offs go 3/),
  ]);
  expect(team.when(cyChat.says('7'), bobChat.says('Seven.')).wakes).toEqual([
    'bob: delivery_answer',
    'ann: delivery_answer',
  ]);
  expect(team.all.of('message.posted').at(-1)).toMatchObject({ author: 'bob', text: 'Seven.', thread: 'main' });
});

it("keeps a colleague's ask open while its recipient awaits a delivery", () => {
  const team = given(crew(), person.says('Go'), ann.says('@bob find out'), sends(bob, 'cy', 'Q'));
  expect(team.when(bob.isSilent, cyChat.says('7'), bob.says('Seven.')).wakes).toEqual([
    'bob: delivery_answer',
    'ann: answer',
  ]);
});

it('is not asked for its JSON while it awaits a delivery', () => {
  const team = given(crew(), person.says('Go', { output_schema: { type: 'integer' } }), sends(ann, 'bob', 'Q'));
  expect(team.when(ann.isSilent, bobChat.says('7'), ann.says('7')).ending).toMatchObject({
    status: 'settled',
    result: 7,
  });
  expect(team.all.of('turn.corrected')).toEqual([]);
});

it('gives the first ID for the same text while that is open, in the same thread', () => {
  const team = given(crew({ limits: { cooldown: 0 } }), person.says('Go'), person.says('Go', { thread: 'other' }));
  const idOf = (sender) => receipt(team.when(sends(sender, 'bob', 'Q'))).delivery_id;
  const first = idOf(ann);
  expect(idOf(ann)).toBe(first);
  expect(idOf(agent('ann', 'other'))).not.toBe(first);
  team.when(bobChat.says('A'));
  expect(idOf(ann)).not.toBe(first);
});

it.each([
  ['ann', 'That is your own address.'],
  ['cy', 'You have no edge to cy.'],
  ['dee', 'No member "dee" in crew. Members: ann, bob, cy.'],
])('gives no receipt for %s', (to, why) => {
  const sent = given(crew({ edges: ['ann>bob'] }), person.says('Go')).when(sends(ann, to, 'Q'));
  expect([sent.results, sent.of('delivery.queued')]).toEqual([[expect.stringContaining(why)], []]);
});

it('is not there without the bot protocol', () => {
  const team = given(crew({ agents: [{ name: 'ann', bot_protocol: false }, 'bob'] }), person.says('Go'));
  expect(team.when(ann.calls(tool('message_agent', { to: 'bob', text: 'Q' }))).results).toEqual([
    expect.stringContaining('You have no tool'),
  ]);
});

it('waits for the cooldown, and keeps the order of sending across threads', () => {
  const team = given(
    crew(),
    person.says('Go'),
    person.says('Go', { thread: 'other' }),
    sends(ann, 'bob', '1'),
    after(10 * SECOND),
  );
  expect(receipt(team.when(sends(ann, 'bob', '2'), sends(agent('ann', 'other'), 'bob', '3'))).note).toContain(
    'in 50 s',
  );
  expect(team.when(bobChat.isSilent, after(49 * SECOND)).woken).toEqual([]);
  team.when(after(SECOND), sends(ann, 'bob', '4'), bobChat.says('two'), bobChat.says('three'));
  expect(chatOf(team, 'bob')).toEqual(['ann: 1', 'ann: 2', 'ann: 3', 'bob: two', 'bob: three']);
  expect(team.when(after(MINUTE)).posts).toEqual(['4']);
});

it('has turns for ten recipients at once', () => {
  const others = Array.from({ length: 10 }, (_, n) => `bot${n}`);
  const calls = others.map((to) => tool('message_agent', { to, text: 'Q' }, { toolset: 'messaging' }));
  const team = given(crew({ agents: ['ann', ...others] }), person.says('Go'), ann.calls(...calls));
  expect(team.when(...others.map((name) => ann.gets(JSON.stringify({ name })))).woken).toEqual(others);
  const replies = others.flatMap((name) => [inChat(name).says('A'), ann.isSilent]);
  expect(team.when(ann.isSilent, ...replies).ending).toMatchObject({ status: 'settled', usage: { turns: 21 } });
});

it('has turns to go as deep as the team allows', () => {
  const names = ['ann', 'bob', 'cy', 'dee', 'eve'];
  const team = given(crew({ agents: names, limits: { depth: 5 } }), person.says('Go'));
  const selves = [ann, ...names.slice(1).map(inChat)];
  for (const [at, to] of names.slice(1).entries()) team.when(sends(selves[at], to, 'Q'), selves[at].isSilent);
  expect(team.when(...selves.reverse().map((self) => self.says('A'))).ending).toMatchObject({
    status: 'settled',
    result: 'A',
  });
});

it('ends a ping-pong as bounded', () => {
  const team = given(crew({ limits: { cooldown: 0 } }), person.says('Go'));
  for (let n = 0; n < 50 && team.team.chains.size > 0; n++)
    team.when(sends(ann, 'bob', `Q${n}`), ann.isSilent, bobChat.says('A'));
  expect(team.all.ending).toMatchObject({ status: 'bounded', usage: { turns: 26 } });
});

describe('to another team', () => {
  const sent = (more = {}) => {
    const desk = given(
      crew(),
      person.says('Go', { metadata: { ticket: 7 } }),
      sends(ann, 'ops/lee', 'Q'),
      ann.isSilent,
    );
    const ops = given(crew({ name: 'ops', agents: ['lee', 'cy'], ...more }));
    carry(desk, ops);
    return { desk, ops };
  };

  it('arrives once and is answered once, with the depth and the metadata', () => {
    const { desk, ops } = sent();
    expect(ops.all.of('chain.started')).toMatchObject([{ metadata: { ticket: 7 }, branch_of: { team: 'crew' } }]);
    expect(ops.all.of('turn.started')).toMatchObject([{ depth: 2 }]);
    ops.when(lee.says('A'));
    carry(desk, ops);
    expect([chatOf(ops, 'lee'), desk.all.wakes]).toEqual([['crew/ann: Q', 'lee: A'], ['ann: delivery_answer']]);
  });

  it.each([
    [
      'the chain',
      request('chain_stop.requested', { chain: given(crew(), person.says('Go')).team.chains.keys().next().value }),
    ],
    ['the sender', person.stops('ann')],
    ['the team', person.stops()],
    ['the sender, by removing it', crew({ agents: ['bob'] })],
    ['the team, by deleting it', request('team_delete.requested', {})],
  ])('is stopped to the end of its branch with %s', (_, stop) => {
    const { desk, ops } = sent();
    ops.when(sends(lee, 'cy', 'Q2'), lee.isSilent);
    expect(desk.when(stop).ending.status).toBe('stopped');
    carry(desk, ops);
    expect(ops.all.of('turn.ended').at(-1)).toMatchObject({ agent: 'cy', outcome: 'stopped' });
    expect([ops.team.chains.size, ops.team.deadlines, desk.team.deadlines, desk.all.wakes]).toEqual([0, [], [], []]);
  });

  it('fails if the recipient or its team is gone', () => {
    const failureOf = ({ all }) => all.of('wake.queued').map(({ text }) => text);
    expect(failureOf(sent({ agents: ['cy'] }).desk)).toEqual(['No member "lee" in ops. Members: cy.']);
    expect(failureOf(sent({ name: 'other' }).desk)).toEqual([expect.stringContaining('This team does not exist.')]);
    const { desk, ops } = sent();
    ops.when(request('team_delete.requested', {}));
    carry(desk, ops);
    expect(failureOf(desk)).toEqual(['The team ops was deleted.']);
  });

  it('fails at its deadline, and a reply that crosses that is dropped', () => {
    const { desk, ops } = sent();
    expect(desk.when(after(7 * DAY)).wakes).toEqual([]);
    ops.when(lee.says('Late'));
    desk.when(after(HOUR));
    carry(desk, ops);
    expect(desk.all.of('wake.queued')).toMatchObject([
      { reason: 'delivery_failed', text: 'ops/lee gave no answer within 169 h.' },
    ]);
  });

  it('is neither sent nor answered by a fork', () => {
    const { desk, ops } = sent();
    const fork = request('team.forked', { name: 'copy', from: 'x', at: 1 });
    desk.when(person.says('More'), sends(ann, 'ops/lee', 'Deferred'));
    expect(desk.when(fork, after(HOUR)).of('delivery.ended')).toMatchObject([
      { status: 'failed' },
      { status: 'failed' },
    ]);
    ops.when(fork, person.resumes(), lee.says('A'));
    expect([desk.team.mail.outbox, ops.team.mail.outbox]).toEqual([[], []]);
  });
});

it('ends once, and within the turns of its chain, whatever the bots of two teams do', () => {
  const to = fc.constantFrom('crew/ann', 'crew/bob', 'crew/cy', 'ops/lee', 'ops/max', 'peer:lab');
  const act = fc.oneof(
    { weight: 6, arbitrary: to },
    { weight: 4, arbitrary: fc.constantFrom('say', 'say', 'silence', 'post', 'post', 'wait', 'fail', 'stop') },
  );
  const limits = fc.record({
    chain_turns: fc.integer({ min: 1, max: 30 }),
    depth: fc.integer({ min: 2, max: 6 }),
    cooldown: fc.constantFrom(0, MINUTE),
  });
  let deepest = 0;
  const property = fc.property(
    limits,
    fc.array(fc.tuple(fc.nat(), act), { maxLength: 100, size: 'max' }),
    (limits, steps) => {
      const stories = [
        given(crew({ limits }), person.says('Go')),
        given(crew({ name: 'ops', agents: ['lee', 'max'], limits })),
      ];
      const pass = (duration) => stories.forEach((story) => story.when(after(duration)));
      for (const [n, [pick, what]] of steps.entries()) {
        const turns = stories.flatMap((story) => [...story.team.turns.values()].map((turn) => ({ story, turn })));
        const { story, turn } = turns[pick % turns.length] ?? {};
        const self = turn && agent(turn.member.name, turn.chain.thread);
        if (what === 'post') carry(...stories);
        else if (what === 'wait' || !turn) pass(MINUTE);
        else
          story.when(
            {
              say: self.says('Hm.'),
              silence: self.isSilent,
              fail: self.fails('fatal'),
              stop: person.stops(turn.member.name),
            }[what] ?? sends(self, what, `Q${n}`),
          );
      }
      for (let n = 0; n < 50 && stories.some(({ team }) => team.chains.size > 0); n++)
        pass(carry(...stories) ?? 2 * DAY);
      carry(...stories);
      const turns = stories.flatMap(({ all }) => all.of('turn.started'));
      deepest = Math.max(deepest, ...turns.map(({ depth }) => depth));
      expect(turns.length).toBeLessThanOrEqual(limits.chain_turns + 1);
      expect(turns.every(({ depth }) => depth <= limits.depth)).toBe(true);
      for (const { team, log, all } of stories) {
        expect([
          team.chains.size,
          team.deadlines.length,
          team.deliveries.open.size,
          team.deliveries.visits.size,
        ]).toEqual([0, 0, 0, 0]);
        const endings = all.of('delivery.ended');
        expect(endings.map(({ delivery }) => delivery).sort((a, b) => a - b)).toEqual(
          log.filter(({ type }) => type === 'delivery.queued').map(({ seq }) => seq),
        );
        expect(all.wakes.filter((wake) => wake.includes('delivery_'))).toHaveLength(
          endings.filter(({ status }) => ['answered', 'failed'].includes(status)).length,
        );
      }
    },
  );
  fc.assert(property, { seed: 6, numRuns: 300 });
  expect(deepest).toBeGreaterThan(3);
});
