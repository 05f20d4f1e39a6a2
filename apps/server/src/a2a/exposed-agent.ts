import {
  A2A_PROTOCOL_VERSION,
  AgentCard,
  Task,
  type CancelTaskRequest,
  type GetTaskRequest,
  type SendMessageRequest,
} from '@a2a-js/sdk';
import {
  ContentTypeNotSupportedError,
  ExtendedAgentCardNotConfiguredError,
  PushNotificationNotSupportedError,
  RequestMalformedError,
  TaskNotCancelableError,
  TaskNotFoundError,
  toJsonRpcError,
  UnsupportedOperationError,
  VersionNotSupportedError,
} from '@a2a-js/sdk/errors';
import { JsonRpcTransportHandler, ServerCallContext, type A2ARequestHandler } from '@a2a-js/sdk/server';
import type { Logger } from 'pino';
import { isRetryable, type ExposedTask, type PeerRunStatus } from '#lib/api';
import { Refusal } from '#lib/rules';
import { DEPTH_FIELD, hasEnded, textOfParts, type PeerAccess } from '#lib/service';
import { VERSION } from '../version.js';

const STATES: Record<PeerRunStatus, string> = {
  running: 'TASK_STATE_WORKING',
  waiting: 'TASK_STATE_WORKING',
  input_required: 'TASK_STATE_INPUT_REQUIRED',
  answered: 'TASK_STATE_COMPLETED',
  failed: 'TASK_STATE_FAILED',
  stopped: 'TASK_STATE_CANCELED',
};

/** Short, so that a request that waits does not hold up a shutdown. */
const WAIT_SECONDS = 2;

/** In JSON-RPC. */
const INTERNAL_ERROR = -32603;

function taskOf({ task, context, status, text }: ExposedTask): Task {
  const [parts, answered] = [[{ text }], status === 'answered'];
  const remark = { messageId: `${task}-${status}`, taskId: task, contextId: context, role: 'ROLE_AGENT', parts };
  return Task.fromJSON({
    id: task,
    contextId: context,
    status: { state: STATES[status], message: text && !answered ? remark : undefined },
    artifacts: text && answered ? [{ artifactId: 'answer', parts }] : [],
  });
}

function noStreaming(): never {
  throw new UnsupportedOperationError('This agent does not stream. Use SendMessage and GetTask.');
}

function noPushing(): never {
  throw new PushNotificationNotSupportedError();
}

/**
 * An exposed bot or team, for the length of one request. The SDK's own handler keeps running tasks in one process's
 * memory. Here a task is a chain in the team's log, so any node can answer for it, also after a restart.
 */
export class ExposedAgent implements A2ARequestHandler {
  /** What is told by an HTTP status, so that the caller knows to try again. */
  private setback: Refusal | undefined;

  constructor(
    private readonly access: PeerAccess,
    private readonly site: { origin: string; logger: Logger; mayWait(): boolean },
  ) {}

  get card(): object {
    const { team, agent: name = team, description, path } = this.access.exposure;
    const about = { name, description: description || name };
    return {
      ...about,
      version: VERSION,
      supportedInterfaces: [
        { url: this.site.origin + path, protocolBinding: 'JSONRPC', protocolVersion: A2A_PROTOCOL_VERSION },
      ],
      capabilities: { streaming: false, pushNotifications: false },
      securitySchemes: { key: { httpAuthSecurityScheme: { scheme: 'Bearer' } } },
      securityRequirements: [{ schemes: { key: { list: [] } } }],
      defaultInputModes: ['text/plain', 'application/json'],
      defaultOutputModes: ['text/plain'],
      skills: [{ id: 'answer', ...about, tags: ['chat'] }],
    };
  }

  async answer(body: unknown, requestedVersion: string | undefined): Promise<object> {
    if (requestedVersion !== A2A_PROTOCOL_VERSION) {
      const error = new VersionNotSupportedError(
        `Send the header "A2A-Version: ${A2A_PROTOCOL_VERSION}". No other version is served.`,
      );
      return { jsonrpc: '2.0', id: (body as { id?: unknown } | null)?.id ?? null, error: toJsonRpcError(error) };
    }
    const context = new ServerCallContext({ requestedVersion });
    const answer = await new JsonRpcTransportHandler(this).handle(body as Record<string, unknown>, context);
    if (this.setback) throw this.setback;
    // Our own failures are setbacks, so this is the SDK's reader, which stumbles over a field of the wrong type.
    if ('error' in answer && (answer.error as { code?: number } | undefined)?.code === INTERNAL_ERROR)
      return { ...answer, error: toJsonRpcError(new RequestMalformedError('A field of params has the wrong type.')) };
    return answer;
  }

  getAgentCard(): Promise<AgentCard> {
    return Promise.resolve(AgentCard.fromJSON(this.card));
  }

  async sendMessage({ message, configuration }: SendMessageRequest): Promise<Task> {
    if (!message) throw new RequestMalformedError('There is no message.');
    if (configuration?.taskPushNotificationConfig) noPushing();
    if (message.parts.some(({ content }) => content?.$case === 'raw' || content?.$case === 'url'))
      throw new ContentTypeNotSupportedError('This agent takes text and data, and no files.');
    if (message.taskId) {
      await this.call('exposure.task', { task: message.taskId });
      throw new UnsupportedOperationError('A task takes one message. Send the next with its contextId and no taskId.');
    }
    let task = await this.call('exposure.send', {
      message_id: message.messageId,
      context: message.contextId || undefined,
      text: textOfParts(message.parts.filter(({ content }) => content)),
      depth: message.metadata?.[DEPTH_FIELD] as number | undefined,
    });
    while (!configuration?.returnImmediately && !hasEnded(task) && this.site.mayWait())
      task = await this.call('exposure.task', { task: task.task, wait: WAIT_SECONDS });
    return taskOf(task);
  }

  async getTask({ id }: GetTaskRequest): Promise<Task> {
    return taskOf(await this.call('exposure.task', { task: id }));
  }

  async cancelTask({ id }: CancelTaskRequest): Promise<Task> {
    const task = await this.call('exposure.cancel', { task: id });
    if (task.status !== 'stopped') throw new TaskNotCancelableError('The task has already ended.');
    return taskOf(task);
  }

  listTasks(): never {
    throw new UnsupportedOperationError('This agent does not list its tasks. Ask for one by its ID.');
  }

  getAuthenticatedExtendedAgentCard(): never {
    throw new ExtendedAgentCardNotConfiguredError();
  }

  readonly sendMessageStream = noStreaming;
  readonly resubscribe = noStreaming;
  readonly createTaskPushNotificationConfig = noPushing;
  readonly getTaskPushNotificationConfig = noPushing;
  readonly listTaskPushNotificationConfigs = noPushing;
  readonly deleteTaskPushNotificationConfig = noPushing;

  private readonly call: PeerAccess['call'] = (name, input) =>
    this.access.call(name, input).catch((error: unknown) => {
      if (!(error instanceof Refusal) || error.code === 'internal' || error.code === 'damaged') {
        this.site.logger.error({ err: error }, "A peer's request failed.");
        throw (this.setback = new Refusal('internal', 'The server failed on this request.'));
      }
      if (isRetryable(error.code)) throw (this.setback = error);
      throw error.code === 'not_found' ? new TaskNotFoundError() : new RequestMalformedError(error.message);
    });
}
