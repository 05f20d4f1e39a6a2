import { Decision } from './decision.js';
import { Refusal } from './refusal.js';

const rules = { version: 1, evolve: (state, { seq, time }) => Object.assign(state, { seq, time }) };
const deciding = (now = 20) => new Decision(rules, { seq: 4, time: 10 }, { type: 'asked', data: {}, actor: 'a' }, now);
const refuse = () => {
  throw new Refusal('invalid', 'No.');
};

it('logs the input first, and gives each event the nearest cause that was named', () => {
  const d = deciding();
  const events = d.run(() => {
    d.because(2, () => [d.emit('x', {}), d.emit('x', {}, null, 3)]);
    d.emit('x', {});
  });
  expect(events.map(({ seq, cause }) => `${seq}<${cause}`)).toEqual(['5<null', '6<2', '7<3', '8<5']);
});

it('does not let time run backwards', () => {
  expect(deciding(3).run(() => undefined)).toMatchObject([{ time: 10 }]);
});

it('passes a refusal on only while nothing has changed', () => {
  const d = deciding();
  expect(() => d.run(refuse)).toThrow(Refusal);
  expect(d.state.seq).toBe(4);
  expect(() => d.run(() => [d.accept(), refuse()])).toThrow('refused after it had emitted');
});
