import { known, Refusal, type Seq } from '#lib/rules';
import type { Profile } from '../roster/events.js';
import { findMember, memberOf } from '../roster/members.js';
import { addMember, changeMember, removeMember, setEdges } from '../roster/membership.js';
import type { Team, TeamDecision } from '../team.js';
import type { ToolSpec } from '../tools/tool.js';
import type { Turn } from '../turns/events.js';
import { record } from './course.js';
import { isPresent, missionOf, type Mission, type Role, type Seat } from './mission.js';
import { soulOf } from './prompts/souls.js';
import { findSeat, seatOf } from './seat-events.js';
import { LEAD, MONITOR } from './vocabulary.js';

const BOARD_TOOLS = ['task_create', 'task_update'];
/** What the lead or the monitor wrote in a checkout would reach no branch, and they would think that it had. */
const WRITING_TOOLS = ['file_write', 'file_edit'];

export function profileOf(m: Mission, role: Role): Profile {
  const { name, description, tools, strong, plain, remote } = role;
  const claims = role.role === 'contributor' && m.mode !== 'fanout';
  return {
    name,
    description,
    soul: soulOf(m, role),
    model: strong === undefined ? 'standard' : 'strong',
    tools: tools.length > 0 ? tools : undefined,
    without: plain
      ? ['chat', 'state', 'tasks', 'memory']
      : [
          'memory',
          ...BOARD_TOOLS,
          ...(claims ? [] : ['task_claim']),
          ...(role.role === 'contributor' ? [] : WRITING_TOOLS),
        ],
    approve: role.role === 'lead' && !m.charter.yes ? ['mission_plan'] : undefined,
    remote,
    bot_protocol: false,
  };
}

/** In `mediated` mode everything goes through the lead. */
function connect(d: TeamDecision, m: Mission): void {
  if (m.mode !== 'mediated') return;
  const others = [...m.seats.values()].filter(({ name, role }) => role !== 'lead' && findMember(d.state, name));
  const edges = others.flatMap(({ name }) => [
    { from: LEAD, to: name },
    { from: name, to: LEAD },
  ]);
  setEdges(d, edges);
}

export function seatMember(d: TeamDecision, m: Mission, seat: Seat, status: 'reading' | 'active'): void {
  record(d, 'mission.seated', { agent: seat.name, status });
  // A person may have given the team a member of this name.
  const namesake = findMember(d.state, seat.name);
  if (namesake) changeMember(d, namesake, profileOf(m, seat));
  else addMember(d, profileOf(m, seat));
  place(d, seat, m.desk);
  connect(d, m);
}

export function unseat(d: TeamDecision, seat: Seat, status: 'absent' | 'failed', reason: string): void {
  const member = findMember(d.state, seat.name);
  record(d, 'mission.seated', { agent: seat.name, status, reason });
  if (member) removeMember(d, member, reason);
}

/** Roots the member's file tools and terminal in the folder. */
export function place(d: TeamDecision, { name: agent }: Seat, folder: string | undefined): void {
  if (folder !== undefined && memberOf(d.state, agent).workplace?.folder !== folder)
    record(d, 'mission.placed', { agent, folder });
}

export function wake(d: TeamDecision, { name: agent }: Seat, lines: string[], messages: Seq[] = []): Seq {
  const shown = messages.length > 0 ? { messages, about: messages[0] } : {};
  return record(d, 'wake.queued', {
    agent,
    reason: 'mission',
    depth: 1,
    instruction: lines.join('\n'),
    free: true,
    ...shown,
  });
}

/** Opens a closed loop that no model had to ask for: `to` restates the text, and `from` verifies that. Gives the ask. */
export function askForAck(d: TeamDecision, from: Seat, to: Seat, text: string, lines: (id: Seq) => string[]): Seq {
  const { thread } = known(d.state.chains.get(missionOf(d.state).run.chain), 'chain');
  const message = record(d, 'message.posted', { author: from.name, text, thread });
  const ask = { from: from.name, to: to.name, ack_required: true, ack_only: true } as const;
  return record(d, 'ask.opened', ask, wake(d, to, lines(message), [message]));
}

export function isLoopOpen(team: Team, ask: Seq | undefined): boolean {
  return team.asks.get(ask ?? 0)?.ack !== undefined;
}

export function contributors(m: Mission): Seat[] {
  return [...m.seats.values()].filter(({ role }) => role === 'contributor');
}

/** Who judges: the monitor while there is one, and otherwise the lead. Neither ever has a task. */
export function checkerOf(m: Mission): Seat {
  const monitor = m.seats.get(MONITOR);
  return monitor && monitor.status !== 'failed' ? monitor : seatOf(m, LEAD);
}

export function checksEachTask({ mode }: Mission): boolean {
  return mode === 'full' || mode === 'mediated';
}

/** For a tool's `offered`. It rests only on what is fixed before the member is created, as the prompt's front must. */
export function forRoles(...roles: Role['role'][]): NonNullable<ToolSpec['offered']> {
  return ({ mission: { current: m } }, member, conversation) => {
    const seat = m?.seats.get(member.key);
    return seat !== undefined && conversation === 'team' && !seat.plain && roles.includes(seat.role);
  };
}

export function actorOf(team: Team, { member }: Turn): { m: Mission; seat: Seat } {
  const m = missionOf(team);
  const seat = findSeat(m, member.key);
  if (!seat || !isPresent(seat)) throw new Refusal('forbidden', 'You are not part of this mission. End your turn.');
  return { m, seat };
}
