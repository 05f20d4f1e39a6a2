import { missionRead } from './reading.js';
import { submit } from './testing/players.js';
import { Rehearsal } from './testing/rehearsal.js';

it('says where to go on when a single character is left', () => {
  const mission = new Rehearsal({ steps: { task: (asked) => submit(asked, { text: 'a'.repeat(60_000) }) } });
  mission.play(({ team }) => mission.mission.named.get('basics')?.result && team.turns.size > 0);
  const [turn] = mission.team.turns.values();
  const read = (offset) => missionRead.run({ state: mission.team }, turn, { name: 'tasks/basics', offset }).result;
  const length = 50_000 + read(50_000).length;

  expect(read(length - 50_000).slice(-3)).toMatch(/}$/);
  expect(read(length - 50_001).slice(50_000)).toBe(`\n(Go on with offset ${length - 1}.)`);
  expect(read(length - 1)).toBe('}');
});
