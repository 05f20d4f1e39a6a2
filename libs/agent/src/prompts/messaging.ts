import { excerpt } from '#lib/json';
import { edgeLabel, has, isEquipped, messageAgent, type Conversation, type Member, type Team } from '#lib/team';

const APART = `# Other bots
- message_agent sends a message to a bot below, to one of another team (team/name) or to a peer (peer:name). A wrong address gets you the list of those that there are.
- The recipient sees only your message, so write your own, with all that it needs. Do that too when a person names a bot with @name.
- You get a receipt, not the reply. Say whom you asked and end your turn: the reply or a failure wakes you. Do not poll, and do not send it again.
- When a bot's message wakes you, your closing text is your reply. Do not answer with message_agent, and never just to thank.`;

/** The default team can hold hundreds of bots that have nothing to do with each other. */
const MOST_LISTED = 30;

export function messagingBriefing(team: Team, member: Member, conversation: Conversation): string | undefined {
  // The team chat lists the colleagues, and has @name for them.
  if (has(conversation, 'chat') || !isEquipped(team, member, messageAgent, conversation)) return undefined;
  const reachable = [...team.members.values()].filter(
    (other) =>
      other !== member &&
      !other.profile.father &&
      !other.profile.helper &&
      edgeLabel(team, member, other) !== undefined,
  );
  const roster = reachable.slice(0, MOST_LISTED).map(({ name, profile: { title, description } }) => {
    const role = [title, description].filter(Boolean).join('. ');
    return `- ${name}${role && `: ${excerpt(role, 160)}`}`;
  });
  const more = reachable.length > MOST_LISTED ? [`- and ${reachable.length - MOST_LISTED} more`] : [];
  return [
    APART,
    roster.length > 0 ? '\nThe bots beside you:' : '\nThere are no bots beside you.',
    ...roster,
    ...more,
  ].join('\n');
}
