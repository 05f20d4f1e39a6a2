import { edgesOf } from '../roster/definition.js';
import { crew, given, person, request } from '../testing/index.js';

const joins = (name, more = {}) => request('agent_create.requested', { profile: { name }, ...more });
const leaves = (agent) => request('agent_delete.requested', { agent });
const names = ({ team }) => [...team.members.keys()];
const edges = ({ team }) => edgesOf(team)?.map(({ from, to }) => `${from}>${to}`);
const skill = (instructions) => ({ name: 'tone', description: 'How we write', instructions });

describe('a member who joins later', () => {
  it('is connected both ways, unless the team lists its edges', () => {
    expect(edges(given(crew(), joins('dee')))).toBeUndefined();
    const listed = given(
      crew({ edges: ['ann>bob'] }),
      joins('dee'),
      joins('eve', { edges: [{ from: 'eve', to: 'ann' }] }),
    );
    expect(edges(listed)).toEqual(['ann>bob', 'eve>ann']);
  });

  it('is the entry of a team that was empty, until it leaves', () => {
    const story = given(crew({ agents: [] }), joins('dee'));
    expect(story.when(person.says('Hello')).woken).toEqual(['dee']);
    expect(story.when(leaves('dee')).ending.status).toBe('stopped');
    expect(story.team.settings.entry).toBeUndefined();
  });

  it.each([
    [joins('ANN'), 'already has a member named "ann"'],
    [joins('user'), 'is reserved'],
    [joins('dee', { edges: [{ from: 'dee', to: 'zed' }] }), '"zed" is not a member'],
    [joins('dee', { memory: [{ name: 'all', text: 'x'.repeat(32_001) }] }), 'The memory of dee holds'],
    [joins('dee', { skills: [skill('Loud')] }), 'another skill named "tone"'],
  ])('is refused with the cause (%#)', (change, why) => {
    expect(() => given(crew({ skills: [skill('Quiet')] }), change)).toThrow(why);
  });
});

it("takes away the skills that it brought when it leaves, and none of the file's", () => {
  const house = { ...skill('Ours'), name: 'house' };
  const comes = (text) => joins('dee', { profile: { name: 'dee', tools: ['skills'] }, skills: [skill(text)] });
  const story = given(crew({ name: 'default', skills: [house] }), comes('Quiet'), leaves('dee'), comes('Loud'));
  story.when(crew({ name: 'default', skills: [house] }));
  expect(story.team.settings.skills).toEqual([house, skill('Loud')]);
});

describe('applying a team file', () => {
  it('keeps the members of a team that was made for the user', () => {
    const story = given();
    const [{ data }] = given(crew()).log;
    story.when(request('team.applied', { ...data, only_new: true }), crew({ agents: ['dee'] }));
    expect(names(story)).toEqual(['ann', 'bob', 'cy', 'dee']);
  });

  it('keeps a member that no file listed, with its edges and skills', () => {
    const story = given(crew({ edges: [] }));
    const own = ['ann', 'cy'].map((to) => ({ from: 'dee', to }));
    story.when(joins('dee', { profile: { name: 'dee', skills: ['tone'] }, skills: [skill('Quiet')], edges: own }));
    story.when(crew({ agents: ['ann', 'bob'], edges: ['ann>bob'] }));
    expect(names(story)).toEqual(['ann', 'bob', 'dee']);
    expect(edges(story)).toEqual(['dee>ann', 'ann>bob']);
    expect(story.team.settings.skills).toEqual([skill('Quiet')]);
    expect(story.when(crew({ agents: ['ann', 'bob'], edges: ['ann>bob'] })).events).toHaveLength(1);
  });

  it('takes over a member that it lists, and can then remove it', () => {
    const story = given(crew({ agents: ['ann'] }), joins('dee'), crew({ agents: ['ann', 'dee'] }));
    expect(story.when(crew({ agents: ['ann'] })).of('member.removed')).toEqual([{ name: 'dee' }]);
  });

  it("does not take a newcomer for the file's earlier member of that name", () => {
    expect(names(given(crew(), leaves('cy'), joins('cy'), crew({ agents: ['ann'] })))).toEqual(['ann', 'cy']);
  });

  it('counts the members that it keeps against the limit', () => {
    const caps = { members: 2 };
    const story = given(crew({ agents: ['ann'], caps }), joins('dee'));
    expect(() => story.when(crew({ agents: ['ann', 'bob'], caps }))).toThrow('at most 2 members');
  });

  it('removes nobody from the default team, and makes nobody else Agent Father', () => {
    const story = given(
      crew({
        name: 'default',
        agents: [
          { name: 'ann', father: true },
          { name: 'Father', model: 'scripted' },
        ],
      }),
    );
    story.when(crew({ name: 'default', agents: [] }));
    const profiles = [...story.team.members.values()].map(({ profile }) => [profile.name, profile.father]);
    expect(profiles).toEqual([
      ['ann', undefined],
      ['Father', true],
      ['default', undefined],
    ]);
    expect(
      given(crew({ agents: [{ name: 'father', father: true }] })).team.members.get('father').profile.father,
    ).toBeUndefined();
  });
});

it('lists all edges once one is taken away or labelled', () => {
  const change = (what) => request('edges_change.requested', what);
  const story = given(crew({ agents: ['ann', 'bob'] }), change({ add: { from: 'ann', to: 'bob' } }));
  expect(edges(story)).toBeUndefined();
  story.when(
    change({ remove: { from: 'BOB', to: 'ann' } }),
    change({ add: { from: 'ann', to: 'bob', label: 'review' } }),
  );
  expect(edgesOf(story.team)).toEqual([{ from: 'ann', to: 'bob', label: 'review' }]);
  expect(() => story.when(change({ edges: [{ from: 'ann', to: 'ann' }] }))).toThrow('cannot wake itself');
});
