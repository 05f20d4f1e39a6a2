export const call = (name, args = {}) => ({ name, args });

/** The JSON on each line of a prompt that begins with the label. */
export function shown(text, label) {
  return [...text.matchAll(new RegExp(`^(?:\\[muster\\] )?${label}: (.*)$`, 'gm'))].map(([, json]) => JSON.parse(json));
}

/** The steps that a turn's opening asks for, each once. They are read from the words that a model would read. */
function stepsIn(text) {
  const steps = [...text.matchAll(/^(?:\[muster\] )?Step: ([\w-]+)\. (.*)$/gm)].map(([, step, line]) => ({
    step,
    task: /(?:Do|Check) "([^"]+)"/.exec(line)?.[1],
    message: Number(/(?:message|flag) (\d+)/.exec(line)?.[1]),
    isPlain: /close with/i.test(line),
    mustClaim: line.includes('task_claim'),
  }));
  return [...new Map(steps.map((one) => [`${one.step} ${one.task} ${one.message}`, one])).values()];
}

const RESTATEMENT = 'I will do my part as the contracts describe it.';

function restate({ message, isPlain }) {
  return isPlain ? RESTATEMENT : call('ack_send', { message, restatement: RESTATEMENT });
}

export function submit({ task, mustClaim }, result = {}, ...work) {
  const submission = call('task_submit', { task, summary: `Made ${task}.`, text: `The text of ${task}.`, ...result });
  return [...(mustClaim ? [call('task_claim')] : []), ...work, submission];
}

export function verdict({ task }, verdict = 'OK', broken = undefined, evidence = `Read ${task}.`) {
  return call('task_verdict', { task, verdict, evidence, ...(broken && { broken }) });
}

export const replan = (changes = {}) => call('mission_replan', { reason: 'Thought it over.', ...changes });

const DUTIFUL = {
  triage: (_, { triage }) =>
    call('mission_triage', { kind: 'document', interdependence: 'high', reason: 'They must fit.', ...triage }),
  plan: (_, { plan }) => call('mission_plan', plan),
  'read-back': restate,
  'hand-off': restate,
  verify: ({ message, from }) => call('ack_verify', { message, from }),
  task: (asked) => (asked.isPlain ? `The text of ${asked.task}.` : submit(asked)),
  review: (asked) => verdict(asked),
  replan: () => replan(),
  flag: ({ message }) => call('flag_answer', { flag: message, answer: 'Keep to the contract.' }),
  judge: (_, { rubricItems = 21 }) =>
    call('mission_judge', {
      items: Array.from({ length: rubricItems }, (_, at) => ({ item: at + 1, met: true, evidence: 'It is.' })),
    }),
  integrate: () => call('mission_deliver', { summary: 'All of it is there.' }),
  debrief: () =>
    call('mission_debrief', {
      goal: 'The goal.',
      happened: 'It went well.',
      why: 'No difference.',
      keep_or_change: 'Keep it.',
    }),
  shutdown: ({ isPlain }) => (isPlain ? 'Goodbye.' : call('shutdown_response')),
};

/**
 * Scripted members, who take every step that they are asked for in their turn's first answer. `script` gives the plan,
 * and may give a step other behaviour: a function that returns calls, a closing text, or undefined for the usual.
 */
export function players(script) {
  const times = new Map();
  return ({ agent, step, wakes }, text) => {
    if (step > 0) return '[SILENT]';
    const acks = wakes.flatMap(({ reason, message, from }) => {
      if (reason === 'ack' || reason === 'verification_due') return { step: 'verify', message, from };
      if (reason !== 'ack_due' && reason !== 'ack_corrected') return [];
      return { step: 'read-back', message, isPlain: script.isPlain };
    });
    let hasReplanned = false;
    const answers = [...acks, ...stepsIn(text)].flatMap((asked) => {
      // One replan answers every concern.
      if (asked.step === 'replan' && hasReplanned) return [];
      hasReplanned ||= asked.step === 'replan';
      const key = `${asked.step} ${asked.task}`;
      const time = times.set(key, (times.get(key) ?? 0) + 1).get(key);
      const situation = { ...asked, agent, text, time };
      const own = typeof script.steps?.[asked.step] === 'function' ? script.steps[asked.step](situation) : undefined;
      return own ?? DUTIFUL[asked.step](situation, script);
    });
    const calls = answers.filter((answer) => typeof answer !== 'string');
    return calls.length > 0 ? calls : (answers[0] ?? '[SILENT]');
  };
}

/** Two writers, the second of whom builds on the first. */
export const GUIDE = {
  done: 'A guide in two parts.',
  rubric: ['It reads as one text.'],
  contracts: [{ name: 'outline', text: 'First the basics, then the details.' }],
  members: [
    { name: 'ann', role: 'Writes the basics.' },
    { name: 'bob', role: 'Writes the details.' },
  ],
  tasks: [
    { name: 'basics', subject: 'Write the basics', owner: 'ann', contracts: ['outline'] },
    { name: 'details', subject: 'Write the details', owner: 'bob', after: ['basics'] },
  ],
};
