import { Refusal } from '#lib/rules';
import { cap } from '../roster/members.js';
import type { Team } from '../team.js';
import type { Turn } from '../turns/events.js';
import { object, teamTool, text, type TeamTool } from '../tools/tool.js';

const SOUL = `You are a helper with one task, and you end when you have answered. Nobody can answer a question of yours, so make sensible assumptions and name them. Your closing text is all that is kept of your work: put the whole result in it. If you could not finish, say how far you got and what stopped you.`;

interface Spawn {
  task: string;
  tools?: string[];
}

function requireRoom(team: Team, { chain }: Turn, { tools }: Spawn): void {
  const { mentions } = team.settings.limits;
  if (tools?.some((tool) => tool === subSpawn.toolset || tool === subSpawn.name))
    throw new Refusal('invalid', 'A helper cannot have your own tools.');
  if ([...team.helpers.open.values()].filter((helper) => helper.chain === chain.id).length >= mentions)
    throw new Refusal('over_limit', `${mentions} helpers are at work on this already. Wait for an answer first.`);
  if (team.members.size >= cap(team, 'members'))
    throw new Refusal('over_limit', `A team has at most ${cap(team, 'members')} members, helpers included.`);
}

const subSpawn: TeamTool = teamTool<Spawn>({
  name: 'sub_spawn',
  toolset: 'composer',
  gated: true,
  description:
    'Start a helper for one task. It sees nothing but the task, and ends when it has answered. You do not wait: end your turn, and its answer wakes you.',
  parameters: object(['task'], {
    task: text('All that the helper needs to know, and what its answer should look like.', 50_000),
    tools: {
      type: 'array',
      items: text(undefined, 64),
      maxItems: 20,
      description: 'Tools or toolsets from tool_list. Default: none.',
    },
  }),
  check: requireRoom,
  run(d, turn, request) {
    const team = d.state;
    const [{ member, chain, depth }, { task, tools }] = [turn, request];
    requireRoom(team, turn, request);
    // Numbered by the log, so that no two helpers ever share a name.
    let name = `helper-${team.seq}`;
    while (team.members.has(name)) name += '+';
    const { model, fallback } = member.profile;
    const limits = { without: ['memory'], bot_protocol: false, helper: true as const };
    d.emit('member.added', { name, title: 'Helper', soul: SOUL, model, fallback, tools, ...limits }, chain.id);
    d.emit('helper.spawned', { agent: name, parent: member.name, depth, task }, chain.id);
    const instruction = `${member.name} gives you this task: ${JSON.stringify(task)}`;
    const wake = { agent: name, reason: 'helper', from: member.name, depth: depth + 1, text: task } as const;
    d.emit('wake.queued', { ...wake, instruction }, chain.id);
    return { result: `${name} is at work. Its answer will wake you.` };
  },
});

export const HELPER_TOOLS: TeamTool[] = [subSpawn];
