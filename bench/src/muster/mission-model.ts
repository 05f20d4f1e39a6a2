import type { Message, Model, ModelPart, ModelRequest } from '../../../dist/libs/models/src/index.js';
import { randomText } from '../workload.js';

type Answer = string | [name: string, args: object];

const RESTATEMENT = 'I will write my sections as the outline says.';
const FRONT_TOKENS = 3000;
const TOKENS_PER_MESSAGE = 150;

/** Each task builds on one of another member, so every task crosses a boundary. */
function planFor(tasks: number, members: number, areIndependent: boolean): object {
  return {
    done: 'Every section is written.',
    rubric: ['It reads as one text.'],
    contracts: [{ name: 'outline', text: randomText() }],
    members: Array.from({ length: members }, (_, at) => ({ name: `writer${at}`, role: 'Writes sections.' })),
    tasks: Array.from({ length: tasks }, (_, at) => {
      const [row, place] = [Math.floor(at / members), at % members];
      const after = row === 0 || areIndependent ? [] : [`s${(row - 1) * members + ((place + 1) % members)}`];
      return { name: `s${at}`, subject: `Write section ${at}`, owner: `writer${place}`, contracts: ['outline'], after };
    }),
  };
}

function answersTo(step: string, line: string, plan: object): Answer[] {
  const task = /(?:Do|Check) "([^"]+)"/.exec(line)?.[1];
  const isPlain = /close with/i.test(line);
  switch (step) {
    case 'plan':
      return [['mission_plan', plan]];
    case 'read-back':
    case 'hand-off':
      return [
        isPlain
          ? RESTATEMENT
          : ['ack_send', { message: Number(/message (\d+)/.exec(line)?.[1]), restatement: RESTATEMENT }],
      ];
    case 'task': {
      const submission: Answer = isPlain
        ? randomText()
        : ['task_submit', { task, summary: 'Written.', text: randomText() }];
      return line.includes('task_claim') ? [['task_claim', {}], submission] : [submission];
    }
    case 'review':
      return [['task_verdict', { task, verdict: 'OK', evidence: 'It keeps to the outline.' }]];
    case 'judge':
      return [['mission_judge', { items: [1, 2].map((item) => ({ item, met: true, evidence: 'It does.' })) }]];
    case 'integrate':
      return [['mission_deliver', { summary: 'All sections.' }]];
    case 'debrief':
      return [['mission_debrief', { goal: 'A text.', happened: 'As planned.', why: 'None.', keep_or_change: 'Keep.' }]];
    case 'shutdown':
      return [isPlain ? 'Goodbye.' : ['shutdown_response', {}]];
    default:
      throw new Error(`The mission asks for a step that should not be needed: ${line}`);
  }
}

function textOf(message: Message | undefined): string {
  return message?.role === 'user'
    ? message.content.map((part) => (part.type === 'text' ? part.text : '')).join('\n')
    : '';
}

function answersFor({ messages, situation }: ModelRequest, plan: object): Answer[] {
  if (situation.purpose === 'summary') return [randomText()];
  if (situation.step > 0) return [];
  const steps = new Map(
    [...textOf(messages.at(-1)).matchAll(/Step: ([\w-]+)\. (.*)/g)].map(([, step = '', line = '']) => [line, step]),
  );
  return [
    ...situation.wakes.flatMap(({ reason, message, from }): Answer[] =>
      reason === 'ack' ? [['ack_verify', { message, from }]] : [],
    ),
    ...[...steps].flatMap(([line, step]) => answersTo(step, line, plan)),
  ];
}

/** Members who answer at once, and take every step that they are asked for in one answer. */
export function missionModel(tasks: number, members: number, areIndependent: boolean): Model {
  const plan = planFor(tasks, members, areIndependent);
  let calls = 0;
  const partOf = (answer: Answer): ModelPart =>
    typeof answer === 'string'
      ? { type: 'text', text: answer }
      : { type: 'tool', id: `call_${++calls}`, name: answer[0], arguments: JSON.stringify(answer[1]) };
  return {
    id: 'mission/instant',
    contextWindow: 200_000,
    maxOutput: 8192,
    answer(request) {
      const usage = { input: 300, cached: FRONT_TOKENS + TOKENS_PER_MESSAGE * request.messages.length, output: 200 };
      return Promise.resolve({ parts: answersFor(request, plan).map(partOf), usage });
    },
  };
}
