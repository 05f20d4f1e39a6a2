import {
  after,
  ann,
  bob,
  crew,
  given,
  idOf,
  MINUTE,
  person,
  request,
  restart,
  SECOND,
  send,
  tool,
} from '../testing/index.js';

const start = person.says('go');
const atWork = (file = {}) => given(crew({ agents: [{ name: 'ann', tools: ['ops'] }, 'bob'], ...file }), start);
const mail = tool('mail', {}, {});
const look = tool('look', {}, { repeatable: true });

describe('an outside tool', () => {
  it('is started once, however slow', () => {
    const steps = atWork().when(ann.calls(mail), after(10 * MINUTE), ann.gets('sent'));
    expect(steps.of('call.started').map(({ kind }) => kind)).toEqual(['tool', 'model']);
  });

  it.each([
    ['a restart', restart],
    ['its time limit', after(20 * MINUTE)],
  ])('has an unknown outcome after %s, and the same call then waits at a gate', (_, mishap) => {
    const team = atWork();
    const steps = team.when(ann.calls(mail, send('sent')), mishap);
    expect(steps.results).toEqual([expect.stringMatching(/^unknown/), expect.stringMatching(/^skipped/)]);
    expect(team.when(ann.calls(mail)).of('approval.requested')[0].warning).toContain('unknown whether');
  });

  it('has an unknown outcome when it is stopped', () => {
    expect(atWork().when(ann.calls(mail), person.stops()).results[0]).toMatch(/^unknown/);
  });

  it('runs again after a restart if that is safe, or if it was never begun', () => {
    const [safe, unmade] = [atWork(), atWork()];
    safe.when(ann.calls(look));
    unmade.when(ann.calls(mail));
    unmade.when(request('calls.returned', { turns: [...unmade.team.turns.keys()] }));
    expect(safe.when(restart).of('call.started')).toMatchObject([{ tool: 'look', attempt: 2 }]);
    expect(unmade.when(restart).of('call.started')).toMatchObject([{ tool: 'mail', attempt: 1 }]);
  });

  it("cannot be ended by a model's result, nor a model call by a tool's", () => {
    const team = atWork();
    expect(() => team.when(ann.gets('sent'))).toThrow('not a tool call');
    team.when(ann.calls(mail));
    expect(() => team.when(ann.fails('retryable'))).toThrow('not a model call');
  });
});

describe('a turn', () => {
  it('tells the model of an unknown tool, bad arguments and an answer that was cut off', () => {
    const steps = atWork().when(
      ann.calls(tool('task_create'), tool('__proto__')),
      ann.says('@bob a', { cut_off: true }),
    );
    expect(steps.results).toEqual([expect.stringContaining("'subject'"), expect.stringContaining('You have no tool')]);
    expect([steps.of('turn.corrected').length, steps.posts]).toEqual([1, []]);
  });

  it('fails when the same call fails three times running', () => {
    const claim = ann.calls(tool('task_claim'));
    const team = atWork();
    expect(team.when(claim, claim, ann.calls(tool('task_list')), claim, claim).ending).toBeUndefined();
    expect(team.when(claim).ending.reason).toBe(
      'The same call to task_claim failed 3 times: No task is free to claim.',
    );
  });

  it('fails after three restarts without progress', () => {
    const team = atWork();
    expect(team.when(restart, restart, ann.calls(tool('task_list')), restart, restart).ending).toBeUndefined();
    expect(team.when(restart).ending.reason).toContain('restarted 3 times');
  });

  it('is cut short after 40 steps', () => {
    const steps = atWork().when(...Array(40).fill(ann.calls(tool('task_list'))));
    expect(steps.posts).toEqual(['The turn of ann was cut short. It reached the limit of 40 steps.']);
  });
});

describe('a model call', () => {
  it('is retried with backoff, no sooner than Retry-After, then by the fallback, and then fails', () => {
    const team = atWork({ model: 'a/main', fallback: 'b/spare', limits: { retries: 2 } });
    const fails = ann.fails('retryable');
    const waitAfter = (failure) => team.when(failure).of('turn.held')[0].until - team.now;
    expect(waitAfter(ann.fails('retryable', { retry_after: 30 * SECOND }))).toBe(30 * SECOND);
    team.when(after(30 * SECOND));
    expect(waitAfter(fails)).toBe(2 * SECOND);
    team.when(after(MINUTE), fails, fails, after(MINUTE), fails, after(MINUTE), fails);
    expect(team.all.of('call.started').map(({ model }) => model[0])).toEqual([...'aaabbb']);
    expect(team.all.ending.reason).toBe('The model failed 3 times. The provider said no.');
  });

  it.each([
    ['times out', after(15 * MINUTE + SECOND)],
    ['is lost', restart],
  ])('that %s is charged and made again, and its late answer refused', (_, mishap) => {
    const team = atWork();
    const [{ id: turn, call }] = team.team.turns.values();
    const steps = team.when(mishap);
    expect(steps.of('usage.assumed')).toMatchObject([{ tokens: call.reserved }]);
    expect(steps.of('call.started')).toMatchObject([{ attempt: 2 }]);
    expect(() => team.when(ann.says('late'), request('model.answered', { turn, call: call.id }))).toThrow(
      'no longer open',
    );
  });
});

describe('compaction', () => {
  it('restates tasks, notes, and the open asks of every chain in the thread', () => {
    const team = atWork();
    const keep = [
      tool('task_create', { subject: 'wait', owner: 'ann' }),
      tool('memory_write', { name: 'n', text: 't' }),
    ];
    team.when(ann.calls(...keep), ann.says('@bob find X'), start);
    const message = idOf(team, '@bob find X');
    const factsOf = (it) => team.when(it.fails('context_full'), it.says('summary')).of('transcript.compacted')[0];
    expect(factsOf(ann)).toMatchObject({
      tasks: [{ subject: 'wait' }],
      notes: [expect.any(Number)],
      awaits: [{ agent: 'bob', message }],
    });
    expect(factsOf(bob).owes).toEqual([{ agent: 'ann', message }]);
  });

  it('fails the turn when even the summary does not fit', () => {
    const steps = atWork().when(ann.fails('context_full'), ann.says('summary'), ann.fails('context_full'));
    expect(steps.ending.reason).toContain('even as a summary');
  });
});
