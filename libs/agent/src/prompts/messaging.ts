import type { Conversation, Member, Team } from '#lib/team';

export function messagingBriefing(_team: Team, _member: Member, _conversation: Conversation): string | undefined {
  return undefined;
}
