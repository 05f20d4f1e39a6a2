import { measureSummary, requestDigest, summaryRequest, systemOf, Transcript } from '#lib/agent';
import type { RebuiltPrompt } from '#lib/api';
import { entriesOf } from '#lib/projections';
import { known, Refusal, type Seq } from '#lib/rules';
import { fold, teamRules, type TeamEvent, type Turn } from '#lib/team';
import { requireBlob } from './blobs.js';
import { eventAt, eventsBetween, stateAt, type Log } from './log.js';

/** The answer itself, or the one that directly led to the event, such as a message. */
async function answerBehind(log: Log, seq: Seq): Promise<TeamEvent<'model.answered'>> {
  const asked = await eventAt(log, seq);
  let event = asked;
  while (!event.input && event.cause !== null) event = await eventAt(log, event.cause);
  if (event.type === 'model.answered') return event;
  throw new Refusal(
    'invalid',
    `Event ${seq} (${asked.type}) is no model's answer. List the answers with: muster audit log --type model.answered.`,
  );
}

/** The member's latest summary in the turn's thread and the turns that it ended since, from a reading of the whole log. */
async function earlierTurns(log: Log, { member, chain, id }: Turn): Promise<TeamEvent[]> {
  let earlier: TeamEvent[] = [];
  for await (const events of eventsBetween(log, member.id, id)) {
    for (const event of events as TeamEvent[]) {
      if (event.type !== 'turn.ended' && event.type !== 'transcript.compacted' && event.type !== 'context.carried')
        continue;
      if (event.data.thread !== chain.thread || fold(event.data.agent) !== member.key) continue;
      if (event.type === 'turn.ended') earlier.push(event);
      else earlier = [event];
    }
  }
  return earlier;
}

export async function rebuildPrompt(log: Log, seq: Seq): Promise<RebuiltPrompt> {
  const answer = await answerBehind(log, seq);
  const team = await stateAt(log, teamRules, answer.seq - 1);
  const turn = known(team.turns.get(answer.data.turn), 'turn');
  if (turn.call?.kind === 'remote')
    throw new Refusal(
      'invalid',
      `Another program answered for ${answer.data.agent} in event ${answer.seq}, with a prompt of its own.`,
    );
  // The logged digest tells whether the index was right.
  const indexed = await log.transcript?.(turn.member, turn.chain.thread, turn.id);
  const quick = indexed && (await promptAfter(log, (await log.at(indexed)) as TeamEvent[], turn, answer));
  return quick?.matches ? quick : promptAfter(log, await earlierTurns(log, turn), turn, answer);
}

async function promptAfter(
  log: Log,
  earlier: TeamEvent[],
  turn: Turn,
  answer: TeamEvent<'model.answered'>,
): Promise<RebuiltPrompt> {
  const { agent, model, parts, request, record_bytes, call } = answer.data;
  const transcript = new Transcript({ at: (seqs) => log.at(seqs) as Promise<TeamEvent[]> });
  await transcript.extend([...entriesOf(earlier), ...turn.entries].filter((seq) => seq < call));
  const recorded = { seq: answer.seq, agent, model, answer: parts, digest: request };

  if (record_bytes !== undefined) {
    const summary = summaryRequest(transcript.messages, record_bytes);
    const matches = measureSummary(summary).digest === request;
    return { ...recorded, purpose: 'summary', ...summary, tools: [], matches };
  }
  const { front } = turn.member;
  const blobs = await Promise.all(front.map((name) => requireBlob(log, name, answer.seq)));
  const [protocol, profile, tools] = blobs.map((blob): unknown => JSON.parse(blob)) as [string, string, object[]];
  const matches = requestDigest(front, transcript.digest) === request;
  const { messages } = transcript;
  return { ...recorded, purpose: 'turn', system: systemOf(protocol, profile), tools, messages, matches };
}
