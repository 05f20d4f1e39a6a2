import { excerpt, listed } from '#lib/json';
import { Refusal } from '#lib/rules';
import { id, object, teamTool, text } from '../../tools/tool.js';
import { announce, record } from '../course.js';
import { holderOf, stepDone } from '../duties.js';
import type { Claim, Mission } from '../mission.js';
import { claims } from '../planning/schemas.js';
import { quote } from '../prompts/planning.js';
import { findSeat } from '../seat-events.js';
import { actorOf, forRoles, wake } from '../seats.js';
import { contradictionLine, decide, writeQuestions } from '../smm.js';
import { FLAG_KINDS, LEAD, type FlagKind } from '../vocabulary.js';

const MOST_OPEN = 5;
const everyone = forRoles('lead', 'contributor', 'monitor');

function requireWorkPhase({ phase }: Mission): void {
  if (['kickoff', 'work', 'gate', 'integration'].includes(phase)) return;
  throw new Refusal(
    'conflict',
    `The mission is in its ${phase} phase, and takes none now. Take the step that you owe, or end your turn.`,
  );
}

export const flagRaise = teamTool<{ kind: FlagKind; text: string; topic?: string }>({
  name: 'flag_raise',
  toolset: 'mission',
  offered: forRoles('contributor', 'monitor'),
  description:
    'Say that you are unsure (FLAG-UNCERTAIN), that you disagree (DISSENT), or that a risk has come true (RISK). It is logged, and the mission cannot end until it is answered.',
  parameters: object(['kind', 'text'], {
    kind: { type: 'string', enum: [...FLAG_KINDS] },
    text: text('The point, and what you propose.', 2000),
    topic: text('A topic from the decision rights, whose holder answers. Otherwise the lead does.'),
  }),
  run(d, turn, { kind, text, topic }) {
    const { m, seat } = actorOf(d.state, turn);
    requireWorkPhase(m);
    if ([...m.openFlags].filter(({ by }) => by === seat.name).length >= MOST_OPEN)
      throw new Refusal('over_limit', `${MOST_OPEN} of your flags are open. End your turn: the answers wake you.`);
    const named = kind === 'RISK' ? undefined : findSeat(m, m.rights.get(topic?.toLowerCase() ?? '') ?? '');
    const holder = named && named !== seat && !named.plain ? named.name : LEAD;
    const flag = { id: m.flags.length + 1, kind, by: seat.name, holder, text };
    record(d, 'mission.flagged', flag);
    writeQuestions(d, m, seat.name);
    announce(d, `${kind} from ${seat.name}, for ${holder}: ${excerpt(text, 400)}`);
    if (kind === 'RISK')
      record(d, 'mission.concerned', { text: `${seat.name} says that a risk has come true: ${text}` });
    return { result: `Logged as flag ${flag.id}. ${holder} will answer, which wakes you. Go on with what you can.` };
  },
});

export const flagAnswer = teamTool<{ flag: number; answer: string }>({
  name: 'flag_answer',
  toolset: 'mission',
  offered: everyone,
  description: 'Answer a flag on a decision that you hold.',
  parameters: object(['flag', 'answer'], { flag: id(), answer: text('What holds from now on, and why.', 2000) }),
  run(d, turn, { flag: number, answer }) {
    const { m, seat } = actorOf(d.state, turn);
    const own = [...m.openFlags].filter((flag) => holderOf(m, flag) === seat);
    const flag = own.find(({ id }) => id === number);
    if (!flag)
      throw new Refusal(
        'conflict',
        `Flag ${number} is not yours to answer. Flags that wait for you: ${listed(own.map(({ id }) => String(id)))}.`,
      );
    record(d, 'mission.flag_answered', { flag: number, by: seat.name, answer });
    writeQuestions(d, m, seat.name);
    const raiser = findSeat(m, flag.by);
    // One who has handed its task in reads the answer with its next one.
    if (raiser?.status === 'active' && raiser.told.length > 0)
      wake(d, raiser, [`${seat.name} has answered your flag ${number}: ${quote(answer)}. Go on with your step.`]);
    return stepDone(d.state, m, seat, 'Answered.');
  },
});

export const contradictionRecord = teamTool<{ topic: string; sides: Claim[] }>({
  name: 'contradiction_record',
  toolset: 'mission',
  offered: everyone,
  description: 'Keep results that contradict each other, each with its source, rather than choose between them.',
  parameters: object(['topic', 'sides'], {
    topic: text(undefined, 200),
    sides: { ...claims, description: 'What each result says.', minItems: 2, maxItems: 5 },
  }),
  run(d, turn, { topic, sides }) {
    const { m, seat } = actorOf(d.state, turn);
    requireWorkPhase(m);
    record(d, 'mission.contradicted', { by: seat.name, topic, sides });
    if (m.kind === 'research')
      return { result: 'All sides are kept in the ledger. Say in your text that they disagree.' };
    decide(d, m, contradictionLine(topic, sides), seat.name);
    return { result: 'All sides are kept in the decisions.' };
  },
});
