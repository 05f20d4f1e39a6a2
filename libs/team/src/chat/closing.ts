import type { Seq } from '#lib/rules';
import { asksTo } from '../asks/asks.js';
import { givesOutput, isLastChance, readOutput } from '../chains/output.js';
import type { TeamDecision } from '../team.js';
import type { Turn } from '../turns/events.js';
import type { Post } from './events.js';
import { draft, post, sizeProblem } from './posting.js';
import { isSilence } from './silence.js';

/** Posts a turn's closing text, or says what the model must put right first. */
export function postClosing(d: TeamDecision, turn: Turn, written: string): { closing?: Seq } | { problem: string } {
  const text = written.trim();
  const tooLong = sizeProblem(d.state, text);
  if (tooLong) return { problem: `${tooLong} Nothing was posted. Write a shorter one.` };

  const silent = isSilence(text);
  const earlier = turn.posts.find((candidate) => saysTheSame(candidate, text));
  const shown = asksTo(turn.chain, turn.member).filter((ask) => ask.shown);
  const message = silent || earlier ? undefined : draft(d, turn, text, shown);

  if (givesOutput(turn)) {
    const output = readOutput(turn, text);
    if ('value' in output) {
      // An @ inside the JSON is data.
      const closing = earlier?.id ?? post(d, turn, { text, verdicts: [], namesUser: false }, {});
      d.emit('output.accepted', output, turn.chain.id, closing);
      return { closing };
    }
    if (isLastChance(turn) && !message?.verdicts.some(({ depth }) => depth !== undefined)) {
      return { problem: `Your closing text must be only JSON that matches the output schema, but ${output.problem}.` };
    }
  }
  return { closing: message ? post(d, turn, message, {}) : silent ? undefined : earlier?.id };
}

/** Models often send "@editor 42" by tool and then close with "42". */
function saysTheSame({ text }: Post, closing: string): boolean {
  const posted = text.trim();
  if (!posted.endsWith(closing)) return false;
  const lead = posted.slice(0, posted.length - closing.length);
  return (
    lead === '' ||
    (/\s$/.test(lead) &&
      lead
        .trim()
        .split(/\s+/)
        .every((word) => /^[@＠]/.test(word)))
  );
}
