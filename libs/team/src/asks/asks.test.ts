import { after, ann, bob, crew, cy, given, idOf, MINUTE, person, send, tool } from '../testing/index.js';

const start = person.says('go');
const oneWay = crew({ edges: ['ann>bob', 'bob>cy'] });
const asked = (wishes = {}) => given(oneWay, start, ann.calls(send('@bob find X', { end_turn: true, ...wishes })));
const reply = (team, text) => send(text, { in_reply_to: idOf(team, '@bob find X') });

it('carries an answer that names nobody back to the asker', () => {
  const team = given(oneWay, start, ann.says('@bob find X'));
  const step = team.when(bob.says('42'));
  expect(step.of('wake.queued')).toMatchObject([{ agent: 'ann', depth: 1, messages: [idOf(team, '42')] }]);
  expect(team.when(ann.says('It is 42.')).ending).toMatchObject({ status: 'settled', result: 'It is 42.' });
});

it('carries "on it" and then the result against a one-way edge', () => {
  const team = asked();
  expect(team.when(bob.calls(reply(team, '@ann on it')), ann.isSilent).mentions).toEqual(['ann: reply']);
  expect(team.when(bob.says('42')).wakes).toEqual(['ann: answer']);
});

it('wakes nobody for in_reply_to without the name, or the name without in_reply_to', () => {
  const team = asked();
  const step = team.when(bob.calls(reply(team, 'on it'), send('@ann on it')));
  expect(step.woken).toEqual([]);
  expect(step.results).toEqual([expect.stringContaining('only with the @name'), expect.stringContaining('no edge')]);
});

it('tells a recipient whose post woke nobody how to answer, and delivers the post that it closes with', () => {
  const team = asked();
  expect(team.when(bob.calls(send('42'))).results).toEqual([expect.stringContaining('did not reach ann')]);
  expect(team.when(bob.says('42')).of('wake.queued')).toMatchObject([{ agent: 'ann', messages: [idOf(team, '42')] }]);
});

it('lets the recipient ask back', () => {
  const team = asked();
  team.when(bob.says('@ann which region?'), ann.says('Europe'), bob.says('42'), ann.says('42 in Europe'));
  expect(team.all.woken).toEqual(['ann', 'bob', 'ann', 'bob', 'ann']);
  expect(team.all.ending.result).toBe('42 in Europe');
});

it('gets a revision to the asker after the cooldown', () => {
  const team = asked();
  expect(team.when(bob.says('draft'), ann.says('@bob shorter')).mentions).toEqual(['bob: deferred']);
  expect(team.when(after(MINUTE), bob.says('short draft')).wakes).toEqual(['ann: answer']);
});

it('answers two askers from one turn', () => {
  const team = given(crew(), person.pauses('bob'), person.says('@ann @cy'), ann.says('@bob a'), cy.says('@bob c'));
  expect(team.when(person.resumes('bob'), bob.says('both')).wakes.sort()).toEqual(['ann: answer', 'cy: answer']);
});

it.each([
  ['closing text', [bob.says('42')]],
  ['last post', [bob.calls(send('42')), bob.isSilent]],
])('delivers a %s once, however many asks of one asker it answers', (_, answer) => {
  const ask = send('@bob find X', { response_required: true, end_turn: true });
  const team = given(crew({ limits: { cooldown: 0 } }), start, ann.calls(ask, ask));
  expect(team.when(...answer).wakes).toEqual(['ann: answer']);
});

it('waits for the final answer when a third agent answers early', () => {
  const team = asked({ response_required: true });
  const early = team.when(bob.calls(send('@cy help')), cy.says('7'), bob.isSilent);
  expect(early.wakes).toEqual(['bob: answer']);
  expect(team.when(bob.says('42')).wakes).toEqual(['ann: answer']);
});

it.each(['@ann 42', '42'])('posts and wakes once when a reply is repeated as the closing text %j', (closing) => {
  const team = asked();
  const steps = team.when(bob.calls(reply(team, '@ann 42')), bob.says(closing), ann.isSilent);
  expect([steps.posts, steps.woken]).toEqual([['@ann 42'], ['ann']]);
});

it('closes quietly on silence, unless a response was required', () => {
  expect(asked().when(bob.isSilent).ending.status).toBe('settled');
  expect(asked({ response_required: true }).when(bob.isSilent).wakes).toEqual(['ann: failed']);
});

it("tells the asker why the recipient's turn failed, and of mentions that woke nobody", () => {
  const wakeAfter = (line) => asked().when(line).of('wake.queued');
  expect(wakeAfter(bob.fails('fatal'))).toMatchObject([{ reason: 'failed', text: 'The provider said no.' }]);
  expect(wakeAfter(bob.says('ask @dee'))).toMatchObject([{ missed: [{ to: 'dee', outcome: 'unknown' }] }]);
});

describe('an ACK', () => {
  const ack = (team, restatement = 'I will find X') =>
    tool('ack_send', { message: idOf(team, '@bob find X'), restatement });
  const verify = (team, more = {}) => tool('ack_verify', { message: idOf(team, '@bob find X'), ...more });

  it.each(['', 'OK', 'ok, got it!', '네', '👍'])('is not %j', (words) => {
    const team = asked({ ack_required: true });
    expect(team.when(bob.calls(ack(team, words))).results[0]).toContain('not a restatement');
  });

  it('is corrected, sent again and confirmed, which wakes a recipient that has not answered', () => {
    const team = asked({ ack_required: true });
    team.when(bob.calls(ack(team)), bob.isSilent, ann.calls(verify(team, { correction: 'X of 2026' })), ann.isSilent);
    team.when(bob.calls(ack(team)), bob.isSilent, ann.calls(verify(team)), ann.isSilent, bob.says('42'));
    expect(team.all.wakes).toEqual(['ann: ack', 'bob: ack_corrected', 'ann: ack', 'bob: ack_confirmed', 'ann: answer']);
  });

  it('holds the answer until it is confirmed', () => {
    const team = asked({ ack_required: true });
    expect(team.when(bob.calls(ack(team)), bob.says('42')).wakes).toEqual(['ann: ack']);
    expect(team.when(ann.calls(verify(team))).wakes).toEqual(['ann: answer']);
  });

  it('that is owed gets one reminder, and then the other side is told', () => {
    const [mute, team] = [asked({ ack_required: true }), asked({ ack_required: true })];
    expect(mute.when(bob.isSilent, bob.isSilent).wakes).toEqual(['bob: ack_due', 'ann: ack_missing']);
    team.when(bob.calls(ack(team)), bob.isSilent);
    expect(team.when(ann.isSilent, ann.isSilent).wakes).toEqual(['ann: verification_due', 'bob: verification_missing']);
  });

  it('cannot be verified by its own sender', () => {
    const team = asked({ ack_required: true });
    expect(team.when(bob.calls(ack(team), verify(team))).results[1]).toContain('You owe no verification');
  });
});
