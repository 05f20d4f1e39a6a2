import { inDollars } from '#lib/team';
import { aside, MUSTER, trouble, type Sentences } from './phrases.js';

export const creditSentences: Sentences = {
  'call.queued': () => aside("waits for one of the provider's slots"),
  'call.admitted': () => aside('got a slot at the provider'),
  'tool.charged': ({ agent, tool, cost, usage }) =>
    aside(
      `was charged ${inDollars(cost)}${usage ? ` and ${usage.input + usage.output} tokens` : ''} for ${tool}`,
      agent,
    ),
  'credit.borrowed': ({ amount }) => aside(`borrowed ${inDollars(amount)} of the account's balance`, MUSTER),
  'credit.recalled': () => aside('was asked to give back the credit that it is not using', MUSTER),
  'credit.refused': ({ balance }) => trouble(`heard that the balance is down to ${inDollars(balance)}`, MUSTER),
  'credit.lifted': () => aside('heard that the account is no longer held to a balance', MUSTER),
  'credit.reported': ({ spent, returned, wants }) =>
    aside(
      `reported ${inDollars(spent)} as spent and gave back ${inDollars(returned)}` +
        (wants > 0 ? `, and asked for ${inDollars(wants)}` : ''),
      MUSTER,
    ),
  'credit_report.scheduled': () => aside('will report its spending to the account', MUSTER),
  'credit_return.requested': () => aside('stopped work, to give back its credit', MUSTER),
};
