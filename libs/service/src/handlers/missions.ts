import type { missionOperations } from '#lib/api';
import { Refusal } from '#lib/rules';
import type { Handlers, TeamContext } from './context.js';

const notYet = (): Promise<never> => Promise.reject(new Refusal('invalid', 'This server cannot run missions yet.'));
const onTeam = (_: object, team: TeamContext): Promise<never> => team.read(() => undefined).then(notYet);

export const missionHandlers: Handlers<typeof missionOperations> = {
  'mission.start': notYet,
  'mission.list': () => Promise.resolve({ items: [], next: null }),
  'mission.get': onTeam,
  'mission.say': onTeam,
  'mission.overrule': onTeam,
  'mission.answer': onTeam,
  'mission.revise': onTeam,
  'mission.stop': onTeam,
  'playbook.get': notYet,
  'playbook.decide': notYet,
  'playbook.set': notYet,
  'playbook.history': notYet,
};
