import { check, definitionFrom, TeamFile, type Replay } from '#lib/api';
import { Refusal, type LogEvent } from '#lib/rules';
import { teamRules, type Budget, type Limits, type Settings, type Team, type TeamEvent } from '#lib/team';
import type { Log } from './log.js';
import { replay, type WhatIf } from './replay.js';

/** Reads `limits.depth=2,budget.daily_tokens=5000` with the checks and units of a team file. */
function parseSettings(written: string): (settings: Settings) => Settings {
  const given = { limits: new Map<string, unknown>(), budget: new Map<string, unknown>() };
  for (const setting of written.split(',')) {
    const [, section, key = '', value = ''] = /^\s*(limits|budget)\.(\w+)\s*=\s*(\S.*?)\s*$/.exec(setting) ?? [];
    if (section !== 'limits' && section !== 'budget') {
      const message = `Cannot set ${JSON.stringify(setting)}. Write limits.NAME=VALUE or budget.NAME=VALUE, such as limits.depth=2.`;
      throw new Refusal('invalid', message);
    }
    given[section].set(key, /^\d+$/.test(value) ? Number(value) : value);
  }
  const file = { name: 'what-if', limits: Object.fromEntries(given.limits), budget: Object.fromEntries(given.budget) };
  const wanted = definitionFrom(check(TeamFile, file)).settings;
  const limits = Object.fromEntries([...given.limits.keys()].map((key) => [key, wanted.limits[key as keyof Limits]]));
  return (settings) => ({
    ...settings,
    limits: { ...settings.limits, ...limits },
    ...Object.fromEntries([...given.budget.keys()].map((key) => [key, wanted[key as keyof Budget]])),
  });
}

/** As if the team had had these settings all along, whatever was applied. */
function withSettings(written: string): WhatIf<Team> {
  const bend = parseSettings(written);
  let real: Settings | undefined;
  let bent: Settings | undefined;
  return {
    decide(team, input, decide) {
      if (team.settings !== bent) [real, bent] = [team.settings, bend(team.settings)];
      // These two log the settings, or what differs from them, so they must see the real ones.
      team.settings = input.type === 'team.applied' || input.type === 'team.forked' ? (real as Settings) : bent;
      return decide();
    },
    essence(logged): LogEvent {
      const event = logged as TeamEvent;
      if (event.type === 'team.configured') return { ...event, data: bend(event.data) };
      const startsCooldown =
        event.type === 'cooldown.ended' || (event.type === 'mention.recorded' && event.data.outcome === 'woken');
      return startsCooldown ? { ...event, data: { ...event.data, until: undefined } } : event;
    },
  };
}

export async function replayTeam(log: Log, settings?: string): Promise<Replay> {
  return replay(log, teamRules, settings === undefined ? undefined : withSettings(settings));
}
