import type { AccountInputs } from '#lib/account';
import type { missionOperations } from '#lib/api';
import { readMissions, readPlaybook, readPlaybookHistory, readProposals } from '#lib/projections';
import { iso } from '#lib/rules';
import { requireMission } from '#lib/team';
import { actorOf } from '../access/roles.js';
import { startMission } from '../missions/starting.js';
import { missionView, statusOf } from '../missions/view.js';
import { freshKey, submitTo } from '../submission.js';
import { accountStream } from '../toolbox.js';
import { DONE, type AccountContext, type Handlers } from './context.js';
import { numberAfter, opaque, page, positionAfter } from './paging.js';

async function changePlaybook<Type extends keyof AccountInputs>(
  { parts, principal }: AccountContext,
  type: Type,
  data: AccountInputs[Type],
): Promise<typeof DONE> {
  const input = { type, data, actor: actorOf(principal), request: freshKey() };
  await submitTo(parts.cluster, accountStream(principal.account), input);
  return DONE;
}

export const missionHandlers: Handlers<typeof missionOperations> = {
  'mission.start': startMission,

  'mission.list'(request, { parts, principal }) {
    const before = positionAfter(request.after, [Number.MAX_SAFE_INTEGER, '']);
    return page(
      request,
      (limit) => readMissions(parts.store, principal.account, before, limit),
      ({ started_at, stream }) => opaque([started_at, stream]),
      ({ stream, started_at, ...line }) => ({ ...line, started_at: iso(started_at) }),
    );
  },

  async 'mission.get'({ wait = 0 }, team) {
    const { state } = team.host;
    const isRunning = (): boolean =>
      state.mission.current !== undefined && statusOf(state, requireMission(state)) === 'running';
    if (wait > 0 && isRunning()) await team.until(wait, () => !isRunning());
    return team.read(missionView);
  },

  'mission.say': ({ text }, team) => team.change('mission_say.requested', { text }).then(() => DONE),
  'mission.overrule': ({ kind, mode }, team) =>
    team.change('mission_overrule.requested', { kind, mode }).then(() => DONE),
  'mission.answer': ({ go_on }, team) => team.change('mission_answer.requested', { go_on }).then(() => DONE),
  'mission.stop': (_, team) => team.change('mission_stop.requested', {}).then(() => DONE),
  'mission.revise': ({ feedback }, team) =>
    team.change('mission_revise.requested', { feedback, traceparent: team.caller.traceparent }).then(() => DONE),

  async 'playbook.get'(_, { parts: { store }, principal }) {
    const { id } = accountStream(principal.account);
    const [{ version, lessons }, proposals] = await Promise.all([readPlaybook(store, id), readProposals(store, id)]);
    return { version, lessons, proposals: proposals.map(({ time, ...rest }) => ({ ...rest, proposed_at: iso(time) })) };
  },

  'playbook.decide': ({ id, decision, lessons }, context) =>
    changePlaybook(context, 'playbook_decision.requested', { id, decision, lessons }),
  'playbook.set': ({ lessons, expected_version }, context) =>
    changePlaybook(context, 'playbook_change.requested', { lessons, expected_version }),

  'playbook.history': (request, { parts, principal }) =>
    page(
      request,
      (limit) =>
        readPlaybookHistory(parts.store, accountStream(principal.account).id, numberAfter(request.after) ?? 0, limit),
      ({ version }) => version,
      ({ time, ...version }) => ({ ...version, time: iso(time) }),
    ),
};
