import { readPart } from '#lib/files';
import { excerpt } from '#lib/json';
import { costOf, ModelError, modelPrice, rateOf, type Model, type ModelRequest, type Price } from '#lib/models';
import { conversationOf, hasMoneyBudget, isSameRate, type TeamInput, type TeamInputs } from '#lib/team';
import { lookAhead, stampParts, wholeUsage } from './answers.js';
import type { Job, Perform } from './job.js';
import { requestDigest, type Front } from './prompts/front.js';
import { measureSummary, summaryRequest } from './prompts/summary.js';
import { tokensIn, type Transcript } from './transcript.js';

/** The share of the context window that a request may be estimated to fill. The rest allows for a wrong estimate. */
const FULL = 0.9;

/** A shorter wait for one of a provider's slots, in milliseconds, is not worth two events. */
const SHORT_WAIT = 500;

type Failure = Omit<TeamInputs['call.failed'], 'turn' | 'call'>;

interface Request extends Pick<ModelRequest, 'system' | 'tools' | 'messages'> {
  digest: string;
  /** No request has more tokens than this. */
  mostTokens: number;
  likelyTokens: number;
  recordBytes?: number;
}

function turnRequest(front: Front, transcript: Transcript): Request {
  const { counted, bytes, messages } = transcript;
  const all = front.bytes + bytes;
  // An endpoint that cuts a prompt without saying so also under-reports it, so its count is not trusted alone.
  const likelyTokens = counted ? Math.max(counted.tokens + tokensIn(bytes - counted.bytes), all / 6) : tokensIn(all);
  const { system, tools } = front;
  return {
    system,
    tools,
    messages,
    digest: requestDigest(front.digests, transcript.digest),
    mostTokens: all,
    likelyTokens,
  };
}

/** Each attempt after one that failed is given half as much of the transcript. */
function compactionRequest(model: Model, transcript: Transcript, retries: number): Request {
  const recordBytes = Math.max(1000, Math.floor(((model.contextWindow - model.maxOutput) * 2.4) / 2 ** retries) - 2000);
  const request = summaryRequest(transcript.messages, recordBytes);
  const { digest, bytes } = measureSummary(request);
  return { ...request, tools: [], digest, mostTokens: bytes, likelyTokens: 0, recordBytes };
}

/** Why the request must not be sent as it is, if there is a reason. */
function obstacle(
  job: Job,
  model: Model,
  request: Request,
  price: Price | undefined,
  prepaid: boolean,
): Failure | undefined {
  const room = model.contextWindow * FULL - model.maxOutput;
  if (request.likelyTokens > room) {
    const message = `It has about ${Math.round(request.likelyTokens)} tokens, and ${model.id} has room for ${Math.round(room)}.`;
    return { kind: 'context_full', message };
  }
  if (model.scripted) return undefined;
  const { call, turn, place } = job;
  if (!price && (prepaid || hasMoneyBudget(place.host.state, turn.member))) {
    const limit = prepaid ? "the account's balance" : 'a budget in dollars';
    const message = `${model.id} has no price, so it cannot be held to ${limit}. The operator can give it one, 0 if it is free: muster price set ${model.id} --input N --output N.`;
    return { kind: 'fatal', message };
  }
  const tokens = Math.min(request.mostTokens, model.contextWindow) + model.maxOutput;
  const rate = price && rateOf(price, model.maxOutput);
  // This is how the rules learn of a price and of a balance: the call starts again on those terms.
  if (tokens <= call.reserved && isSameRate(rate, call.rate) && (call.prepaid || !prepaid)) return undefined;
  const message = 'The request may cost more than was reserved for it.';
  return { kind: 'under_reserved', message, tokens, rate, prepaid: prepaid || undefined };
}

function failed({ turn, call, actor }: Job, failure: Failure): TeamInput {
  return { type: 'call.failed', actor, data: { turn: turn.id, call: call.id, ...failure } };
}

/** Calls the model once, for the turn's next step or for a summary of its transcript. */
export const think: Perform = async (job) => {
  const { place, desk, turn, call } = job;
  const { host } = place;
  const { account } = host.stream;
  let model: Model | undefined;
  let request: Request | undefined;
  try {
    model = await place.resolveModel({
      account,
      name: call.model,
      script: host.state.settings.script,
      scope: job.scope,
    });
    const front = await desk.frontFor(await place.toolbox(job.scope), conversationOf(turn.chain.thread));
    const transcript = await desk.transcriptFor(turn, call.id);
    request =
      call.kind === 'compaction' ? compactionRequest(model, transcript, turn.retries) : turnRequest(front, transcript);
    const terms = await place.terms(account);
    const price = model.scripted ? undefined : modelPrice(terms.prices, model.id);
    if (!job.isWanted) return undefined;
    const failure = obstacle(job, model, request, price, terms.prepaid);
    if (failure) return failed(job, failure);

    const answer = await model.answer(new LiveRequest(job, request, transcript));
    const parts = stampParts(answer, front, terms, model);
    const looking = lookAhead(parts, front, account);
    if (looking) await looking;
    const agent = turn.member.name;
    if (
      call.kind === 'model' &&
      turn.call === call &&
      front.digests.some((blob, at) => blob !== turn.member.front[at])
    ) {
      host.report({ type: 'prompt.changed', actor: job.actor, data: { agent, blobs: front.digests } }, front.blobs);
    }
    const usage = wholeUsage(answer.usage);
    const data = {
      turn: turn.id,
      call: call.id,
      agent,
      model: model.id,
      parts,
      usage,
      cost: price ? costOf(price, usage, answer.written ?? 0) : answer.cost,
      request: request.digest,
      record_bytes: request.recordBytes,
      cut_off: answer.cutOff || undefined,
      scripted: model.scripted || undefined,
    };
    // With no await since the check above, or another turn of the member could log its own front in between.
    host.report({ type: 'model.answered', actor: job.actor, data });
    return undefined;
  } catch (error) {
    if (!job.isWanted) return undefined;
    if (!(error instanceof ModelError))
      host.facilities.logger.error({ err: error }, 'A model call failed unexpectedly.');
    const { kind, message, facts } = error instanceof ModelError ? error : new ModelError('retryable', String(error));
    const tokens =
      facts.spent && model && request
        ? Math.min(call.reserved, tokensIn(request.mostTokens) + model.maxOutput)
        : undefined;
    return failed(job, {
      kind,
      message: excerpt(message, 1000),
      model: model?.id,
      retry_after: facts.retryAfter,
      tokens,
    });
  }
};

class LiveRequest implements ModelRequest {
  readonly system: string;
  readonly tools: ModelRequest['tools'];
  readonly messages: ModelRequest['messages'];
  readonly situation: ModelRequest['situation'];

  constructor(
    private readonly job: Job,
    request: Request,
    { wakes }: Transcript,
  ) {
    const { place, turn, call } = job;
    ({ system: this.system, tools: this.tools, messages: this.messages } = request);
    const purpose = call.kind === 'compaction' ? 'summary' : 'turn';
    this.situation = {
      stream: place.host.stream.id,
      agent: turn.member.name,
      thread: turn.chain.thread,
      purpose,
      step: turn.steps,
      wakes,
    };
  }

  get signal(): AbortSignal {
    return this.job.signal;
  }

  readonly readPart = (digest: string): Promise<string | undefined> => {
    const { facilities, stream } = this.job.place.host;
    return readPart(facilities.store, stream.id, digest);
  };

  queued(): () => Promise<void> | undefined {
    const { job } = this;
    const { host } = job.place;
    const data = { turn: job.turn.id, call: job.call.id };
    const timer = setTimeout(
      () => job.isWanted && host.report({ type: 'call.queued', actor: job.actor, data }),
      SHORT_WAIT,
    );
    const admit = async (): Promise<void> => {
      // Until this is durable, a crash would take the call for one that was never made.
      host.report({ type: 'call.admitted', actor: job.actor, data });
      await host.durable(host.state.seq);
      if (!job.isWanted) throw new ModelError('retryable', 'The call was given up while it waited.');
    };
    return () => {
      clearTimeout(timer);
      return job.call.unmade ? admit() : undefined;
    };
  }

  readonly onText = (text: string): void => {
    const { place, turn, call } = this.job;
    if (call.kind !== 'model') return;
    place.tokens.add({ after: place.host.visible, chain: turn.chain.id, call: call.id, agent: turn.member.name, text });
  };
}
