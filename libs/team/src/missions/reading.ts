import { firstPart, listed } from '#lib/json';
import { Refusal } from '#lib/rules';
import type { Team } from '../team.js';
import { id, object, teamTool, text } from '../tools/tool.js';
import type { Mission } from './mission.js';
import { actorOf, forRoles } from './seats.js';
import { contractSection, DRAWN, findSection, SECTIONS } from './smm.js';

const PAGE = 50_000;

function textOf(team: Team, m: Mission, name: string): string | undefined {
  const work = m.named.get(name.replace(/^tasks\//, ''));
  const section = findSection(team, name) ?? (Object.hasOwn(DRAWN, name) ? DRAWN[name]?.(m) : undefined);
  if (section) return section.text;
  if (!work) return findSection(team, contractSection(name))?.text;
  const { spec, stage, owner, result, diff } = work;
  return JSON.stringify({ ...spec, stage, owner: owner?.name, ...result, diff });
}

export const missionRead = teamTool<{ name: string; offset?: number }>({
  name: 'mission_read',
  toolset: 'mission',
  offered: forRoles('lead', 'contributor', 'monitor'),
  description: "Read a section of the shared mental model, or a task's result.",
  parameters: object(['name'], {
    name: text(`One of ${[...SECTIONS, ...Object.keys(DRAWN)].join(', ')}; or contracts/NAME; or tasks/NAME.`),
    offset: { ...id('Where to go on in a long text.'), minimum: 0 },
  }),
  run({ state: team }, turn, { name, offset = 0 }) {
    const { m } = actorOf(team, turn);
    const whole = textOf(team, m, name) ?? (SECTIONS.includes(name) ? '' : undefined);
    if (whole === undefined)
      throw new Refusal(
        'not_found',
        `There is no ${JSON.stringify(name)}. Read task_map for the tasks. Contracts: ${listed(m.resting.keys())}.`,
      );
    const page = firstPart(whole.slice(offset), PAGE);
    const end = offset + page.length;
    return { result: end < whole.length ? `${page}\n(Go on with offset ${end}.)` : page || '(empty)' };
  },
});
