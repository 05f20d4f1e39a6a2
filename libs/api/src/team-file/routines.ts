import { MAX_PROMPT_LENGTH } from '#lib/team';
import { Field, flag, name, Optional, text } from '../fields.js';

export const routinePrompt = text({ min: 1, max: MAX_PROMPT_LENGTH });
export const schedule = text({ min: 1, max: 200 });
export const timeZone = text({ min: 1, max: 64 });
export const SCHEDULE = 'Five-field cron, `every 2h`, `weekdays at 9am`, `in 30m` or an ISO time.';
export const TIME_ZONE = 'An IANA name, such as `Europe/Berlin`. Default: `UTC`.';

export class RoutineFile {
  @Field(name, "Unique among its agent's routines.") name!: string;
  @Field(name, 'The member who gets the prompt.') agent!: string;
  @Field(schedule, SCHEDULE) schedule!: string;
  @Field(routinePrompt, 'What the agent is to do each time.') prompt!: string;
  @Optional(timeZone, TIME_ZONE) time_zone?: string;
  @Optional(flag, 'Left out: a routine that a person paused stays paused.') paused?: boolean;
}
