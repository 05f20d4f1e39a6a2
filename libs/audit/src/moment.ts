import { fileFrom, type MemberThen, type Moment, type Point } from '#lib/api';
import { copy, type JsonObject } from '#lib/json';
import { iso, type Instant } from '#lib/rules';
import { blockersOf, chainStatus, definitionOf, spentToday, teamRules } from '#lib/team';
import type { Member, Team, Turn } from '#lib/team';
import { locate, stateAt, type Log } from './log.js';
import { count } from './sentences.js';

function activity({ call, gate, hold, step }: Turn): string {
  if (gate) return `waiting for approval ${gate.id}`;
  if (call?.kind === 'tool' || call?.kind === 'service') return `running ${step?.calls[step.next]?.name}`;
  if (call?.kind === 'compaction') return 'summarising its transcript';
  if (call?.kind === 'remote') return call.lease ? 'working in another program' : 'waiting for its program';
  if (call) return 'thinking';
  if (hold === 'retry') return 'waiting to try the model again';
  if (hold === 'budget') return 'waiting for budget';
  return hold ?? 'between steps';
}

function memberThen(team: Team, member: Member): MemberThen {
  const doing = [...member.turns.values()].map(
    (turn) => `${activity(turn)} (turn ${turn.id}, chain ${turn.chain.id}, depth ${turn.depth})`,
  );
  return {
    name: member.name,
    model: member.profile.model ?? team.settings.model,
    doing: member.waiting > 0 ? [...doing, `${count(member.waiting, 'wake')} waiting`] : doing,
    paused: member.paused,
    profile: { ...member.profile },
    memory: Object.fromEntries([...member.notes].map(([name, { text }]) => [name, text])),
  };
}

function momentOf(team: Team, time: Instant): Moment {
  const { name, agents: _, ...settings } = fileFrom(definitionOf(team));
  return {
    name: team.born === 0 ? null : name,
    seq: team.seq,
    time: iso(time),
    paused: team.paused,
    settings: team.born === 0 ? {} : (settings as JsonObject),
    spent: spentToday(team, time),
    members: [...team.members.values()].map((member) => memberThen(team, member)),
    chains: [...team.chains.values()].map((chain) => ({
      id: chain.id,
      thread: chain.thread,
      status: chainStatus(team, chain),
      turns: chain.usage.turns,
    })),
    state: [...team.state.entries.values()].map(({ key, thread, version, by, value }) => ({
      key,
      thread,
      version,
      by,
      value,
    })),
    cooldowns: [...team.cooldowns.values()]
      .filter(({ until, deferred }) => until > time || deferred.length > 0)
      .map(({ from, to, thread, until, deferred }) => ({
        from: from.name,
        to: to.name,
        thread,
        until: iso(until),
        deferred: deferred.length,
      })),
    tasks: [...team.tasks.byId.values()].map((task) => ({
      id: task.id,
      subject: task.subject,
      status: task.status,
      owner: task.owner?.name,
      blocked_by: blockersOf(team, task),
    })),
    gates: [...team.gates.values()].map((gate) => ({
      id: gate.id,
      agent: gate.turn.member.name,
      tool: gate.tool,
      arguments: gate.arguments,
      expires_at: iso(gate.until),
    })),
  };
}

/** The team as it was then. */
export async function show(log: Log, point: Point | undefined): Promise<Moment> {
  const { seq, time } = await locate(log, point);
  return momentOf(await stateAt(log, teamRules, seq), time);
}

/** The team at two points. For two that are close, the log is folded once. */
export async function showBoth(log: Log, from: Point, to: Point | undefined): Promise<[Moment, Moment]> {
  const [first, second] = [await locate(log, from), await locate(log, to)];
  const team = await stateAt(log, teamRules, first.seq);
  const earlier = copy(momentOf(team, first.time));
  return [earlier, momentOf(await stateAt(log, teamRules, second.seq, team), second.time)];
}
