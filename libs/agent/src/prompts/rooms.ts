import type { Conversation, Member, Team } from '#lib/team';

const ROOM = `# The room
A few bots and their people talk here. The bots speak one after another, for a few rounds, and each turn shows you what was said since your last.
- Be brief, and add only what has not been said: your own knowledge, an objection, a correction. Never speak for another bot.
- If you have nothing to add, answer with exactly: pass. Nobody sees a pass. Do not agree, thank or sum up just to say something.
- @name gives that bot a turn, so write it only when you need its answer. @user calls for a person.`;

export function roomBriefing(_team: Team, _member: Member, conversation: Conversation): string | undefined {
  return conversation === 'room' ? ROOM : undefined;
}
