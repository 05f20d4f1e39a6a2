import { call } from './harness/mock-model.js';
import { driverFor, serve } from './harness/server.js';
import { eventually } from './harness/waiting.js';

const REQUEST = 'Make me a team of a planner, a writer and a reviewer';
const COMPOSER_TOOLS = [
  ...['sub_spawn', 'team_list', 'team_read', 'tool_list'],
  ...['team_create', 'team_agent_create', 'team_agent_equip', 'team_key_delete', 'mission_start'],
];

const planned = (name, rest = {}) => ({ name, description: `The ${name}`, soul: `You are the ${name}.`, ...rest });
const PLAN = {
  name: 'writing',
  description: 'Writes things',
  agents: [planned('planner'), planned('writer', { tools: ['print'], approve: ['print'] }), planned('reviewer')],
  edges: [{ from: 'planner', to: 'writer', label: 'drafting' }],
};
const print = { name: 'print', description: 'Prints a page.', parameters: { type: 'object' }, run: () => 'printed' };

function lastResult({ messages }) {
  return messages.findLast(({ role }) => role === 'tool').content.at(-1).output.value;
}

/** For a mock model: makes the call that a message spells out as JSON, and closes with its result. */
function obey({ step, wake }, request) {
  if (step > 0) return lastResult(request);
  return wake.text.startsWith('["') ? [call(...JSON.parse(wake.text))] : `heard: ${wake.text}`;
}

function withFather(muster) {
  const say = async (text, to = {}) =>
    (await muster.call('bot.send', { team: 'default', agent: 'father', text, ...to })).chain;
  const gate = () => eventually(async () => (await muster.call('approval.list', {})).items[0]);
  const decide = async (decision, rest = {}) =>
    muster.call('approval.decide', { team: 'default', id: (await gate()).id, decision, ...rest });
  const outcome = (chain, team = 'default') => muster.call('chain.get', { team, chain, wait: 60 });
  const order = (...toolCall) => say(JSON.stringify(toolCall));
  return {
    ...muster,
    ...{ say, gate, decide, outcome, order },
    ask: async (...toolCall) => (await outcome(await order(...toolCall))).result,
    async allowed(...toolCall) {
      const chain = await order(...toolCall);
      await decide('allow');
      return (await outcome(chain)).result;
    },
    teams: async () => (await muster.call('team.list', {})).items.map(({ name }) => name),
    members: async (team) => (await muster.call('team.get', { team })).members.map(({ name }) => name),
  };
}

async function father(settings = {}) {
  return withFather(await serve({ behave: obey, env: { MUSTER_MODEL: 'mock/model' }, tools: [print], ...settings }));
}

describe('a plan for a team', () => {
  it('creates nothing before approval, nothing after a denial, and all of it after one approval', async () => {
    const muster = await father({
      behave: ({ step }, request) => (step === 0 ? [call('team_create', PLAN)] : lastResult(request)),
    });
    const first = await muster.say(REQUEST);
    expect(await muster.gate()).toMatchObject({ agent: 'father', tool: 'team_create', arguments: PLAN });
    expect(await muster.teams()).toEqual(['default']);
    await muster.decide('deny', { reason: 'Too many.' });
    expect(await muster.outcome(first)).toMatchObject({ status: 'settled', result: 'Not allowed. Too many.' });
    expect(await muster.teams()).toEqual(['default']);

    const second = await muster.say(REQUEST);
    await muster.decide('allow');
    expect((await muster.outcome(second)).result).toContain('Created the team writing: planner, writer, reviewer.');
    expect(await muster.call('team.export', { team: 'writing' })).toMatchObject(PLAN);
    expect(await muster.events('default', 'approval.requested')).toHaveLength(2);
    expect(muster.requests[0].system).toContain('You are Agent Father.');
  });

  it('is created as the person edited it, and an edit gets no more than a plan can hold', async () => {
    const muster = await father();
    const edited = async (changes) => {
      const chain = await muster.order('team_create', PLAN);
      await muster.decide('allow', { arguments: { ...PLAN, ...changes } });
      return (await muster.outcome(chain)).result;
    };
    expect(await edited({ hosts: ['example.com'] })).toContain('hosts is not a known key');
    await edited({ name: 'edited' });
    expect(await muster.teams()).toEqual(['default', 'edited']);
  });

  it('goes back to the model, and to no person, if it is bound to fail', async () => {
    const muster = await father();
    const stray = { ...PLAN, edges: [{ from: 'planner', to: 'editor' }] };
    expect(await muster.ask('team_create', stray)).toContain('"editor" is not a member');
    expect(await muster.ask('team_create', { ...PLAN, budget: { daily_tokens: 1e12 } })).toContain('budget is not');
    await muster.team('Writing', ['mine']);
    for (const name of ['writing', 'default'])
      expect(await muster.ask('team_create', { ...PLAN, name })).toContain('There is already a team');
    const add = (team) => muster.ask('team_agent_create', { team, agent: planned('Mine') });
    expect(await add('writing')).toContain('already has a member named "mine"');
    expect(await add('reading')).toContain('No team "reading"');
    expect(await muster.ask('team_agent_equip', { team: 'writing', agent: 'yours', tools: ['web'] })).toContain(
      'No member "yours"',
    );
    expect(await muster.events('default', 'approval.requested')).toEqual([]);
  });

  it('never overwrites a team, also not one that was made while the plan waited', async () => {
    const muster = await father();
    const chain = await muster.order('team_create', PLAN);
    await muster.gate();
    await muster.team('Writing', ['mine']);
    await muster.decide('allow');
    expect((await muster.outcome(chain)).result).toContain('There is already a team');
    expect(await muster.members('writing')).toEqual(['mine']);
  });
});

it('adds and equips a member and deletes a key, each only once a person has allowed it', async () => {
  const muster = await father();
  await muster.team('desk', [{ name: 'clerk', tools: ['web'], soul: 'Stays.' }], { edges: [] });
  await muster.call('state.put', { team: 'desk', key: 'stale', value: 1 });
  const edges = [{ from: 'clerk', to: 'checker' }];
  const calls = [
    ['team_agent_create', { team: 'desk', agent: planned('checker'), edges }],
    ['team_agent_equip', { team: 'desk', agent: 'clerk', tools: ['print'], approve: ['print'] }],
    ['team_key_delete', { team: 'desk', key: 'stale' }],
    ['mission_start', { goal: 'Count to three' }],
  ];
  const before = await muster.events('desk');
  for (const toolCall of calls) {
    const chain = await muster.order(...toolCall);
    await muster.decide('deny');
    await muster.outcome(chain);
  }
  expect(await muster.events('desk')).toEqual(before);
  expect(await muster.teams()).toEqual(['default', 'desk']);

  for (const toolCall of calls.slice(0, 3)) await muster.allowed(...toolCall);
  expect(await muster.call('team.export', { team: 'desk' })).toMatchObject({
    agents: [{ name: 'clerk', soul: 'Stays.', tools: ['web', 'print'], approve: ['print'] }, planned('checker')],
    edges,
  });
  expect((await muster.call('state.list', { team: 'desk' })).items).toEqual([]);
});

it('starts a mission once a person has allowed it', async () => {
  const muster = await father();
  const said = await muster.allowed('mission_start', { goal: 'Count to three' });
  const [, team] = /^Started the mission (\S+)\./.exec(said);
  expect(await muster.call('mission.get', { team })).toMatchObject({ goal: 'Count to three' });
});

it.each([
  ['team_create', PLAN, 'writing', 'team.created', 'Created the team writing'],
  ['team_agent_create', { team: 'desk', agent: planned('new') }, 'desk', 'member.added', 'Added new to desk'],
])(
  'does %s once, though the server goes down between the change and its result',
  async (tool, args, team, type, said) => {
    const before = await father();
    await before.team('desk', []);
    const { parts } = before.server.muster;
    const { perform } = parts;
    const changed = new Promise((resolve) => {
      parts.perform = (name, input, caller) =>
        perform(name, input, caller).then((output) => (caller.request ? new Promise(() => resolve(true)) : output));
    });
    const chain = await before.order(tool, args);
    await before.decide('allow');
    await changed;

    const after = withFather(await before.restart());
    expect((await after.outcome(chain)).result).toContain(said);
    expect(await after.events(team, type)).toHaveLength(1);
    expect((await after.events('default', 'call.started')).filter(({ data }) => data.tool === tool)).toHaveLength(2);
    expect(await after.events('default', 'approval.requested')).toHaveLength(1);
  },
);

it("sees its own account's teams and tools, and hands work to a member that exists", async () => {
  const muster = await father();
  await muster.team('desk', [planned('translator')]);
  const other = withFather(driverFor({ url: muster.url, ...(await muster.call('account.create', { name: 'other' })) }));

  expect(JSON.parse(await muster.ask('team_list', {})).teams).toContainEqual({
    name: 'desk',
    members: [{ name: 'translator', description: 'The translator' }],
  });
  expect(JSON.parse(await muster.ask('team_read', { team: 'desk' })).agents).toEqual([planned('translator')]);
  const { tools, skills } = JSON.parse(await muster.ask('tool_list', {}));
  const toolsets = tools.map(({ name }) => name);
  expect(toolsets).toEqual(expect.arrayContaining(['web', 'files', 'terminal', 'routines', 'print']));
  expect(toolsets).not.toContain('composer');
  expect(skills).not.toEqual([]);
  expect(await other.ask('team_list', {})).not.toContain('desk');
  expect(await other.ask('team_read', { team: 'desk' })).toContain('No team "desk"');

  expect(await muster.ask('message_agent', { to: 'desk/translator', text: 'Bonjour' })).toContain('heard: Bonjour');
});

it('gives no member a composer tool, by file, by name, by copy or by its own tools', async () => {
  const muster = await father();
  const greedy = { tools: ['composer', ...COMPOSER_TOOLS] };
  await muster.team('desk', [{ name: 'father', ...greedy }]);
  await muster.call('agent.create', { team: 'default', profile: { name: 'son', ...greedy }, introduce: false });
  for (const to of [{ team: 'desk' }, { agent: 'son' }]) {
    for (const toolCall of [['team_create', PLAN], ['sub_spawn', { task: 'x' }], ['team_list']]) {
      const { result } = await muster.outcome(await muster.say(JSON.stringify(toolCall), to), to.team);
      expect(result).toContain(`You have no tool "${toolCall[0]}"`);
    }
  }
  const offered = () => muster.requests.flatMap(({ tools }) => tools.map(({ name }) => name));
  expect(offered().filter((name) => COMPOSER_TOOLS.includes(name))).toEqual([]);

  await expect(muster.team('other', [{ name: 'x', father: true }])).rejects.toMatchObject({ code: 'invalid' });
  await expect(
    muster.call('agent.create', { team: 'desk', profile: { name: 'twin' }, clone: 'default/father' }),
  ).rejects.toMatchObject({ code: 'invalid' });
  for (const toolCall of [
    ['team_create', { ...PLAN, agents: [planned('planner'), planned('writer', { tools: ['composer'] })] }],
    ['team_agent_create', { team: 'desk', agent: planned('x', { tools: ['sub_spawn'] }) }],
    ['team_agent_equip', { team: 'desk', agent: 'father', tools: ['team_create'] }],
  ])
    expect(await muster.ask(...toolCall)).toContain('which only Agent Father can have');
  expect(offered()).toEqual(expect.arrayContaining(COMPOSER_TOOLS));
  expect((await muster.call('approval.list', {})).items).toEqual([]);
});

describe('a helper', () => {
  it('has only the tools that were approved, ends, and wakes Agent Father with its answer', async () => {
    const muster = await father();
    const chain = await muster.order('sub_spawn', { task: '["print"]', tools: ['print', 'terminal'] });
    await muster.gate();
    expect(await muster.members('default')).toEqual(['default', 'father']);
    await muster.decide('allow', { arguments: { task: '["print"]', tools: ['print', 'team_list'] } });

    expect(await muster.outcome(chain)).toMatchObject({ status: 'settled', result: 'heard: printed' });
    const { tools, messages } = muster.requests.find(({ agent }) => agent.startsWith('helper'));
    expect(tools.map(({ name }) => name)).toEqual(['print']);
    expect(JSON.stringify(messages)).not.toContain('terminal');
    expect(await muster.members('default')).toEqual(['default', 'father']);
  });

  it('reports its failure', async () => {
    const muster = await father({
      behave: (situation, request) => (situation.agent === 'father' ? obey(situation, request) : [call('nothing')]),
    });
    expect(await muster.allowed('sub_spawn', { task: 'Try' })).toContain('heard: The same call to nothing failed');
  });

  it('goes on after a restart, and is gone when its chain is stopped', async () => {
    const behave = (situation, request) =>
      situation.agent === 'father' ? obey(situation, request) : new Promise(() => {});
    const before = await father({ behave });
    const chain = await before.order('sub_spawn', { task: 'Think for ever' });
    await before.decide('allow');
    const isAtWork = ({ requests }) => requests.some(({ agent }) => agent.startsWith('helper'));
    await eventually(() => isAtWork(before));
    const after = withFather(await before.restart());
    await eventually(() => isAtWork(after));
    await after.call('chain.stop', { team: 'default', chain });
    expect(await after.outcome(chain)).toMatchObject({ status: 'stopped' });
    expect(await after.events('default', 'member.removed')).toHaveLength(1);
    expect(await after.members('default')).toEqual(['default', 'father']);
  });
});

describe('with no model', () => {
  it('says that it plays a script, and builds a team that runs', async () => {
    const muster = await father({ env: {}, providers: {} });
    expect((await muster.outcome(await muster.say('Hello'))).result).toContain(REQUEST);
    const chain = await muster.say(REQUEST);
    await muster.decide('allow');
    expect((await muster.outcome(chain)).result).toMatch(/^Created the team writing.*\n\nI am playing a script/);
    expect(await muster.run('writing', 'A poem')).toMatchObject({ status: 'settled', usage: { turns: 5 } });
  });

  it("plays the default team's own script first", async () => {
    const muster = await father({ env: {}, providers: {} });
    const script = [
      { agent: 'father', contains: 'team', steps: [{ calls: [{ tool: 'team_list' }] }], say: '{{result}}' },
    ];
    await muster.call('team.apply', { name: 'default', agents: [{ name: 'father' }], script });
    expect(JSON.parse((await muster.outcome(await muster.say(REQUEST))).result).teams).toHaveLength(1);
  });
});
