import { readContacts, type Contact } from '#lib/projections';
import { Refusal, RUNTIME } from '#lib/rules';
import { DEFAULT_BOT, DEFAULT_TEAM, FATHER, fold, nameProblem } from '#lib/team';
import { Feature } from '../feature.js';
import { teamStream } from '../handlers/context.js';

/** Thousands of teams may have a member of one name. */
const MOST_NAMESAKES = 10;

export class Bots extends Feature {
  /** Writes down the account's default team if nobody has asked for it yet, so that its bots are listed. */
  async ensureDefaultTeam(account: string): Promise<void> {
    if ((await this.botsNamed(account, DEFAULT_BOT, DEFAULT_TEAM)).length > 0) return;
    const principal = { account, name: RUNTIME, role: 'viewer' } as const;
    await this.parts.perform('team.get', { team: DEFAULT_TEAM }, { principal });
  }

  /** Where `team/name` or a bare name is. A bare name is sought in `near`, then in the default team, then anywhere. */
  async resolve(account: string, address: string, near = DEFAULT_TEAM): Promise<{ team: string; agent: string }> {
    const [name = '', team, ...more] = address.split('/').reverse();
    if (more.length > 0 || nameProblem(name))
      throw new Refusal('invalid', `${JSON.stringify(address)} is not an address. Write name or team/name.`);
    if ([DEFAULT_BOT, FATHER].includes(fold(name))) await this.ensureDefaultTeam(account);
    for (const likely of team === undefined ? new Set([near, DEFAULT_TEAM]) : [team]) {
      const [found] = await this.botsNamed(account, name, likely);
      if (found) return { team: found.team, agent: found.name };
    }
    const places = await this.botsNamed(account, name);
    const only = team === undefined && places.length === 1 ? places[0] : undefined;
    if (only) return { team: only.team, agent: only.name };

    const addresses = places.map((place) => `${place.team}/${place.name}`);
    const others =
      addresses.slice(0, MOST_NAMESAKES).sort().join(', ') + (places.length > MOST_NAMESAKES ? ' and more' : '');
    if (team === undefined && places.length > 1)
      throw new Refusal('invalid', `Several agents are named ${JSON.stringify(name)}. Say which: ${others}.`);
    const [named] = await readContacts(this.parts.store, {
      account,
      kind: 'team',
      stream: teamStream(account, name).id,
      limit: 1,
    });
    if (named && team === undefined)
      throw new Refusal(
        'not_found',
        `${named.name} is a team. Name one of its members, or write to it with: muster chat post.`,
      );
    const hint = places.length > 0 ? `There is ${others}.` : 'List the agents with: muster agent list.';
    throw new Refusal('not_found', `No agent ${JSON.stringify(address)}. ${hint}`);
  }

  private async botsNamed(account: string, name: string, team?: string): Promise<Contact[]> {
    await this.parts.runtime.recovered(account);
    const stream = team === undefined ? undefined : teamStream(account, team).id;
    return readContacts(this.parts.store, { account, kind: 'bot', name, stream, limit: MOST_NAMESAKES + 1 });
  }
}
