import type { Json } from '#lib/json';
import { MAX_KEY_LENGTH } from '#lib/team';
import { Field, flag, id, integer, json, Optional, text, thread, time } from '../fields.js';
import { operation } from '../operation.js';
import { Done, OfTeam, Page, TeamPageRequest } from '../shapes.js';

const key = text({ min: 1, max: MAX_KEY_LENGTH });
const THREAD = 'For a key that belongs to one thread.';

export class OfKey extends OfTeam {
  @Field(key) key!: string;
  @Optional(thread, THREAD) thread?: string;
}

export class DeleteState extends OfKey {
  @Optional(integer(), 'Only if the key is at this version; 0 if it must not exist. Over HTTP, also `If-Match`.')
  expected_version?: number;
}

export class WriteState extends DeleteState {
  @Field(json) value!: Json;
}

export class StateLine {
  @Field(text()) key!: string;
  @Optional(text()) thread?: string;
  @Field(id) version!: number;
  @Field(text(), 'A member, or `user`.') by!: string;
}

export class StateValue extends StateLine {
  @Field(json) value!: Json;
}

export class StatePage extends Page {
  @Field([StateLine]) items!: StateLine[];
}

export class ListVersions extends TeamPageRequest {
  @Field(key) key!: string;
  @Optional(thread, THREAD) thread?: string;
  @Optional(flag, 'Default: oldest first.') newest_first?: boolean;
}

export class StateVersion extends StateValue {
  @Field(id) seq!: number;
  @Field(time) time!: string;
  @Optional(flag, 'This version was deleted here.') deleted?: boolean;
}

export class VersionPage extends Page {
  @Field([StateVersion]) items!: StateVersion[];
}

export const stateOperations = {
  'state.list': operation({
    summary: "List the keys of a team's state.",
    http: 'GET /v1/teams/{team}/state',
    role: 'viewer',
    scope: 'team',
    input: TeamPageRequest,
    output: StatePage,
  }),
  'state.get': operation({
    summary: "Read a key's latest value.",
    http: 'GET /v1/teams/{team}/state/{key}',
    role: 'viewer',
    scope: 'team',
    input: OfKey,
    output: StateValue,
  }),
  'state.put': operation({
    summary: 'Write a key, which raises its version by one.',
    http: 'PUT /v1/teams/{team}/state/{key}',
    role: 'member',
    scope: 'team',
    input: WriteState,
    output: StateValue,
  }),
  'state.delete': operation({
    summary: 'Delete a key. Its earlier versions stay readable.',
    http: 'DELETE /v1/teams/{team}/state/{key}',
    role: 'member',
    scope: 'team',
    input: DeleteState,
    output: Done,
  }),
  'state.history': operation({
    summary: 'List every version of a key.',
    http: 'GET /v1/teams/{team}/state/{key}/versions',
    role: 'viewer',
    scope: 'team',
    input: ListVersions,
    output: VersionPage,
  }),
};
