import { Field, flag, integer, matching, name, oneOf, Optional, text, time, wait } from '../fields.js';
import { operation } from '../operation.js';
import { Done, OfTeam, Page, PageRequest, TeamPageRequest } from '../shapes.js';

export const RUN_STATUSES = ['running', 'waiting', 'answered', 'input_required', 'failed', 'stopped'] as const;
export type PeerRunStatus = (typeof RUN_STATUSES)[number];

const identifier = text({ min: 1, max: 256 });
const WAIT = 'Hold the answer for up to this many seconds, until the run has ended.';

export class OfPeer {
  @Field(name) name!: string;
}

export class AddPeer extends OfPeer {
  @Field(text({ min: 1, max: 2000 }), "The agent's address, or that of its card.") url!: string;
  @Optional(matching(/^[!-~]{1,8000}$/, 'must be ASCII with no spaces'), 'Stored encrypted, and never shown again.')
  key?: string;
}

export class PeerView {
  @Field(text()) name!: string;
  @Field(text()) url!: string;
  @Field(flag) has_key!: boolean;
  @Field(time) created_at!: string;
}

export class AddedPeer extends PeerView {
  @Optional(text(), 'The name on its agent card.') agent?: string;
  @Optional(text(), 'Why its card could not be read. The peer is saved all the same.') problem?: string;
}

export class PeerPage extends Page {
  @Field([PeerView]) items!: PeerView[];
}

export class StartPeerRun extends OfPeer {
  @Field(text({ min: 1 })) text!: string;
  @Optional(name, 'Runs that name the same one share a context. Default: a new one.') conversation?: string;
}

export class OfPeerRun extends OfPeer {
  @Field(identifier) run!: string;
}

export class GetPeerRun extends OfPeerRun {
  @Optional(wait, WAIT) wait?: number;
}

export class PeerRun {
  @Optional(text(), 'Left out if the peer answered at once, with no task.') run?: string;
  @Field(oneOf(RUN_STATUSES), '`waiting`: for a person on the side that runs it.') status!: PeerRunStatus;
  @Field(text(), 'The answer, or why there is none.') text!: string;
}

export class Expose extends OfTeam {
  @Field(name, 'Whom it is for. Their messages come from `peer:NAME`.') peer!: string;
  @Optional(name, 'The one bot to expose. Default: the whole team, with its state and tasks.') agent?: string;
  @Optional(flag, 'The agents may read and write their memory for this peer.') memory?: boolean;
  @Optional(flag, 'The agents may use their own tools for this peer, and with them their workspace.') tools?: boolean;
  @Optional(integer({ min: 1, max: 600 }), 'Tasks a minute, and tasks open at once. Default 20.') rate?: number;
}

export class ExposureView {
  @Field(text()) id!: string;
  @Field(text()) peer!: string;
  @Field(text()) team!: string;
  @Optional(text()) agent?: string;
  @Field(text(), 'What its agent card says.') description!: string;
  @Field(flag) memory!: boolean;
  @Field(flag) tools!: boolean;
  @Field(integer()) rate!: number;
  @Field(text(), "Where it is served, after the server's address.") path!: string;
}

export class NewExposure extends ExposureView {
  @Field(text(), 'For the peer. It is shown only now.') key!: string;
}

export class ExposurePage extends Page {
  @Field([ExposureView]) items!: ExposureView[];
}

export class OfExposure extends OfTeam {
  @Field(name, "The exposure's ID.") exposure!: string;
}

export class StartExposedTask extends OfExposure {
  @Field(identifier, 'The same ID gives the same task again.') message_id!: string;
  @Field(text({ min: 1 })) text!: string;
  @Optional(identifier, 'Tasks with the same one share a conversation. Default: a new one.') context?: string;
  @Optional(integer({ min: 1 }), 'How often the work has been handed on. Default 1.') depth?: number;
}

export class OfExposedTask extends OfExposure {
  @Field(identifier) task!: string;
}

export class GetExposedTask extends OfExposedTask {
  @Optional(wait, WAIT) wait?: number;
}

export class ExposedTask {
  @Field(text()) task!: string;
  @Field(text()) context!: string;
  @Field(oneOf(RUN_STATUSES)) status!: PeerRunStatus;
  @Field(text(), 'The answer, or why there is none.') text!: string;
}

const RUNS = '/v1/peers/{name}/runs';
const EXPOSURES = '/v1/teams/{team}/exposures';
const TASKS = `${EXPOSURES}/{exposure}/tasks`;

export const peerOperations = {
  'peer.add': operation({
    summary: 'Add an A2A agent as a peer, or change its address or key.',
    http: 'PUT /v1/peers/{name}',
    role: 'owner',
    scope: 'account',
    input: AddPeer,
    output: AddedPeer,
  }),
  'peer.list': operation({
    summary: "List the account's peers.",
    http: 'GET /v1/peers',
    role: 'viewer',
    scope: 'account',
    input: PageRequest,
    output: PeerPage,
  }),
  'peer.remove': operation({
    summary: 'Forget a peer and its key.',
    http: 'DELETE /v1/peers/{name}',
    role: 'owner',
    scope: 'account',
    input: OfPeer,
    output: Done,
  }),
  'peer.run': operation({
    summary: 'Give a peer a task. It answers once the peer has taken it.',
    http: `POST ${RUNS}`,
    role: 'service',
    scope: 'account',
    input: StartPeerRun,
    output: PeerRun,
  }),
  'peer.status': operation({
    summary: 'Ask a peer how a run stands.',
    http: `GET ${RUNS}/{run}`,
    role: 'service',
    scope: 'account',
    input: GetPeerRun,
    output: PeerRun,
  }),
  'peer.stop': operation({
    summary: 'Ask a peer to stop a run.',
    http: `POST ${RUNS}/{run}/stop`,
    role: 'service',
    scope: 'account',
    input: OfPeerRun,
    output: PeerRun,
  }),
  'exposure.create': operation({
    summary: 'Let one peer give tasks to a bot or a team over A2A, and make its key.',
    http: `POST ${EXPOSURES}`,
    role: 'owner',
    scope: 'team',
    input: Expose,
    output: NewExposure,
  }),
  'exposure.list': operation({
    summary: 'List what of a team is exposed, and to whom.',
    http: `GET ${EXPOSURES}`,
    role: 'viewer',
    scope: 'team',
    input: TeamPageRequest,
    output: ExposurePage,
  }),
  'exposure.get': operation({
    summary: 'Describe an exposure.',
    http: `GET ${EXPOSURES}/{exposure}`,
    role: 'viewer',
    scope: 'team',
    input: OfExposure,
    output: ExposureView,
  }),
  'exposure.delete': operation({
    summary: 'End an exposure. Its key stops working, and its open tasks are stopped.',
    http: `DELETE ${EXPOSURES}/{exposure}`,
    role: 'owner',
    scope: 'team',
    input: OfExposure,
    output: Done,
  }),
  'exposure.send': operation({
    summary: "Start a task as the exposure's peer would over A2A.",
    http: `POST ${TASKS}`,
    role: 'owner',
    scope: 'team',
    input: StartExposedTask,
    output: ExposedTask,
  }),
  'exposure.task': operation({
    summary: 'Give a task as its peer sees it.',
    http: `GET ${TASKS}/{task}`,
    role: 'viewer',
    scope: 'team',
    input: GetExposedTask,
    output: ExposedTask,
  }),
  'exposure.cancel': operation({
    summary: "Stop a peer's task.",
    http: `POST ${TASKS}/{task}/cancel`,
    role: 'service',
    scope: 'team',
    input: OfExposedTask,
    output: ExposedTask,
  }),
};
