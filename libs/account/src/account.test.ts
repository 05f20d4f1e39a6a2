import { accountRules } from './account.js';

const lookup = { name: 'lookup', description: 'Finds an order.', parameters: { type: 'object' } };

function given() {
  const account = accountRules.initial();
  const when = (type, data) =>
    accountRules
      .decide(account, { type, data, actor: 'user:ana' }, 1000)
      .slice(1)
      .map((event) => event.type);
  when('tool_offer.requested', lookup);
  const letter = (id, time = 500) => ({
    from: 'a-team',
    id,
    time,
    body: { type: 'trust_tool', tool: 'lookup', version: 2, by: 'user:ana' },
  });
  return { account, when, letter };
}

it('keeps a tool trusted when it is offered again, and not when it has changed', () => {
  const { account, when } = given();
  when('tool_trust.requested', { name: 'lookup', trusted: true });

  expect(when('tool_offer.requested', { ...lookup })).toEqual([]);
  expect(account.tools.get('lookup').trusted).toBe(true);
  expect(when('tool_offer.requested', { ...lookup, repeatable: true })).toEqual(['tool.offered']);
  expect(account.tools.get('lookup').trusted).toBe(false);
});

it('does not trust a tool that changed while the letter was on its way', () => {
  const { when, letter } = given();
  when('tool_offer.requested', { ...lookup, description: 'Deletes an order.' });
  expect(when('letter.received', letter(7))).toEqual([]);
});

it('logs a letter once, however often it is carried', () => {
  const { account, when, letter } = given();
  expect(when('letter.received', letter(7))).toEqual(['tool.trusted']);
  when('tool_trust.requested', { name: 'lookup', trusted: false });

  expect(() => when('letter.received', letter(7))).toThrow('already received');
  expect(account.tools.get('lookup').trusted).toBe(false);
});

it('hears a sender that was erased and counts from the start again', () => {
  const { when, letter } = given();
  when('letter.received', letter(700));
  when('tool_trust.requested', { name: 'lookup', trusted: false });
  expect(when('letter.received', letter(7, 900))).toEqual(['tool.trusted']);
});

it('refuses a playbook that was written from an earlier version', () => {
  const { account, when } = given();
  const set = (lesson, expected_version) => when('playbook_change.requested', { lessons: [lesson], expected_version });
  set('Plan less.', 0);

  expect(() => set('Check more.', 0)).toThrow('is at version 1, and you expected 0');
  expect(account.playbook.lessons).toEqual(['Plan less.']);
  expect([set('Check more.', 1), set('Ask early.')]).toEqual([['playbook.changed'], ['playbook.changed']]);
});
