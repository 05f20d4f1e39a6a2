import { Field, id, integer, oneOf, Optional, text, time } from '../../fields.js';
import { operation } from '../../operation.js';
import { Done, Nothing, Page, PageRequest } from '../../shapes.js';

const lesson = text({ min: 1, max: 1000 });

export class PlaybookProposal {
  @Field(id) id!: number;
  @Field(text()) mission!: string;
  @Field([text()]) lessons!: string[];
  @Field(time) proposed_at!: string;
}

export class PlaybookView {
  @Field(integer(), '0 until it is first changed.') version!: number;
  @Field([text()], 'What the lead of every new mission is told.') lessons!: string[];
  @Field([PlaybookProposal], 'Changes that wait for a person.') proposals!: PlaybookProposal[];
}

export class DecideProposal {
  @Field(id) id!: number;
  @Field(oneOf(['accept', 'reject'])) decision!: 'accept' | 'reject';
  @Optional([lesson], 'Accept these instead of the proposed ones.') lessons?: string[];
}

export class SetPlaybook {
  @Field([lesson], 'All of its lessons.') lessons!: string[];
  @Optional(integer(), 'Only if the playbook is at this version. Over HTTP, also `If-Match`.')
  expected_version?: number;
}

export class PlaybookVersion {
  @Field(integer()) version!: number;
  @Field([text()]) lessons!: string[];
  @Field(text()) by!: string;
  @Optional(text(), 'The mission that proposed the change.') mission?: string;
  @Field(time) time!: string;
}

export class PlaybookHistory extends Page {
  @Field([PlaybookVersion]) items!: PlaybookVersion[];
}

export const playbookOperations = {
  'playbook.get': operation({
    summary: "Show the account's playbook, and the changes that missions have proposed.",
    http: 'GET /v1/playbook',
    role: 'viewer',
    scope: 'account',
    input: Nothing,
    output: PlaybookView,
  }),
  'playbook.decide': operation({
    summary: 'Accept or reject a proposed change to the playbook.',
    http: 'POST /v1/playbook/proposals/{id}',
    role: 'member',
    scope: 'account',
    input: DecideProposal,
    output: Done,
  }),
  'playbook.set': operation({
    summary: "Replace the playbook's lessons.",
    http: 'PUT /v1/playbook',
    role: 'member',
    scope: 'account',
    input: SetPlaybook,
    output: Done,
  }),
  'playbook.history': operation({
    summary: 'List the versions of the playbook, oldest first.',
    http: 'GET /v1/playbook/history',
    role: 'viewer',
    scope: 'account',
    input: PageRequest,
    output: PlaybookHistory,
  }),
};
