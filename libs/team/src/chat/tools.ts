import { listed } from '#lib/json';
import { Refusal, type Seq } from '#lib/rules';
import { asksTo } from '../asks/asks.js';
import { flag, id, object, teamTool, text, type ToolSpec } from '../tools/tool.js';
import type { Turn } from '../turns/events.js';
import { wakes } from './events.js';
import { explain } from './outcomes.js';
import { draft, post, requireFit, type Wishes } from './posting.js';

export const chatSend = teamTool<{ text: string; end_turn?: boolean } & Wishes>({
  name: 'team_chat_send',
  toolset: 'chat',
  description:
    'Post to the team chat. Only a member named as @name is woken. You never wait: an answer wakes you later.',
  parameters: object(['text'], {
    text: text(),
    in_reply_to: id('The id of the message that you answer. Also @name its author.'),
    response_required: flag('You need an answer, and are woken even if none comes.'),
    ack_required: flag('The recipient must restate the request for you to verify.'),
    end_turn: flag(
      'End your turn once this is sent. Only for a hand-off: give an answer or a result as your closing text.',
    ),
  }),
  run(d, turn, { text, end_turn, in_reply_to, response_required, ack_required }) {
    requireFit(d.state, text);
    const answering = in_reply_to ? asksTo(turn.chain, turn.member).filter((ask) => ask.message === in_reply_to) : [];
    const message = draft(d, turn, text, answering);
    const { verdicts } = message;
    const missed = verdicts.filter(({ outcome }) => !wakes(outcome));
    if ((response_required || ack_required) && (missed.length > 0 || verdicts.length === 0)) {
      const why = missed.map((verdict) => explain(d.state, turn, verdict, d.now)).join(' ');
      throw new Refusal('invalid', `Nothing was posted. ${why || 'Name the member who must respond, as @name.'}`);
    }

    const wishes = {
      in_reply_to,
      response_required: response_required || undefined,
      ack_required: ack_required || undefined,
    };
    const lines = [`Posted as message ${post(d, turn, message, wishes)}.`];
    for (const verdict of verdicts) lines.push(explain(d.state, turn, verdict, d.now));
    if (verdicts.length === 0) {
      lines.push(in_reply_to ? 'Nobody was woken: in_reply_to wakes only with the @name.' : 'Nobody was woken.');
    }
    if (missed.length === verdicts.length) lines.push(...stillWaiting(turn));
    if (message.namesUser) lines.push('A person was asked to look.');
    if (response_required)
      lines.push('The answer will wake you. Note the wait with task_create if it helps, and go on.');
    return { result: lines.join(' '), ends_turn: (end_turn && missed.length === 0) || undefined };
  },
});

/** A model that has posted its answer where it woke nobody would otherwise think itself done, and close in silence. */
function stillWaiting({ chain, member }: Turn): string[] {
  const askers = new Set(asksTo(chain, member).flatMap(({ shown, from }) => (shown ? from.name : [])));
  return askers.size > 0 ? [`This did not reach ${listed(askers)}. If it is your answer, close with it.`] : [];
}

export interface ChatReadArguments {
  before?: Seq;
  limit?: number;
}

/** It reads history, which the rules do not hold, so it is a call like any outside tool's. */
export const chatRead: ToolSpec = {
  name: 'team_chat_read',
  toolset: 'chat',
  description: 'Read the latest messages of this thread, including those that did not wake you.',
  parameters: object([], {
    before: id('Read the messages before this id.'),
    limit: { type: 'integer', minimum: 1, maximum: 100, description: 'Default 20.' },
  }),
};
