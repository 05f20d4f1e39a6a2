import { listed } from '#lib/json';
import { findBots, readContacts } from '#lib/projections';
import { Refusal, RUNTIME } from '#lib/rules';
import { DEFAULT_BOT, DEFAULT_TEAM, FATHER, fold, nameProblem } from '#lib/team';
import { Feature } from '../feature.js';
import { teamStream } from '../handlers/context.js';

export class Bots extends Feature {
  /** Writes down the account's default team if nobody has asked for it yet, so that its bots are listed. */
  async ensureDefaultTeam(account: string): Promise<void> {
    const places = await findBots(this.parts.store, account, DEFAULT_BOT);
    if (places.some(({ team }) => fold(team) === DEFAULT_TEAM)) return;
    const principal = { account, name: RUNTIME, role: 'viewer' } as const;
    await this.parts.perform('team.get', { team: DEFAULT_TEAM }, { principal });
  }

  /** Where `team/name` or a bare name is. A bare name is sought in `near`, then in the default team, then anywhere. */
  async resolve(account: string, address: string, near = DEFAULT_TEAM): Promise<{ team: string; agent: string }> {
    const [name = '', team, ...more] = address.split('/').reverse();
    if (more.length > 0 || nameProblem(name))
      throw new Refusal('invalid', `${JSON.stringify(address)} is not an address. Write name or team/name.`);
    if ([DEFAULT_BOT, FATHER].includes(fold(name))) await this.ensureDefaultTeam(account);
    const places = await findBots(this.parts.store, account, name);
    const within = (wanted: string): (typeof places)[number] | undefined =>
      places.find((place) => fold(place.team) === fold(wanted));
    const only = places.length === 1 ? places[0] : undefined;
    const found = team === undefined ? (within(near) ?? within(DEFAULT_TEAM) ?? only) : within(team);
    if (found) return found;

    const others = listed(places.map((place) => `${place.team}/${place.agent}`));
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
}
