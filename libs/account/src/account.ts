import {
  Decision,
  emptyMail,
  evolveLetters,
  requireNewLetter,
  requireSentLetter,
  type Address,
  type EventOf,
  type Evolvers,
  type InputOf,
  type Instant,
  type LetterEvents,
  type LetterInputs,
  type Mail,
  type Rules,
  type Seq,
} from '#lib/rules';
import {
  evolveTools,
  offerTool,
  trustFromGate,
  trustTool,
  withdrawTool,
  type ServiceTool,
  type ToolEvents,
  type ToolInputs,
} from './service-tools.js';

/** What an account's teams share. It is a stream of its own, which they reach by letter. */
export interface Account {
  seq: Seq;
  time: Instant;
  tools: Map<string, ServiceTool>;
  mail: Mail;
}

/** What a team can write to its account. */
export interface LetterToAccount {
  type: 'trust_tool';
  tool: string;
  version: Seq;
  by: string;
}

export interface AccountInputs extends ToolInputs, LetterInputs<LetterToAccount> {}
export interface AccountEvents extends ToolEvents, LetterEvents<never, LetterToAccount> {}
export type AccountInput<Type extends keyof AccountInputs = keyof AccountInputs> = InputOf<AccountInputs, Type>;
export type AccountEvent<Type extends keyof AccountEvents = keyof AccountEvents> = EventOf<AccountEvents, Type>;

/** Each account has one such stream. */
export const ACCOUNT: Address = { kind: 'account', name: '' };

const evolvers: Evolvers<Account, AccountEvents> = { ...evolveTools, ...evolveLetters };

const handlers: { [T in keyof AccountInputs]: (d: Decision<Account, AccountEvents>, data: AccountInputs[T]) => void } =
  {
    'tool_offer.requested': offerTool,
    'tool_withdrawal.requested': withdrawTool,
    'tool_trust.requested': trustTool,
    'letter.delivered': (d, receipt) => requireSentLetter(d.state.mail, receipt),
    'letter.received'(d, letter) {
      requireNewLetter(d.state.mail, letter);
      trustFromGate(d, letter.body);
    },
  };

function evolve<Type extends keyof AccountEvents>(account: Account, event: AccountEvent<Type>): void {
  account.seq = event.seq;
  account.time = event.time;
  evolvers[event.type](account, event.data, event);
}

function decide<Type extends keyof AccountInputs>(
  account: Account,
  input: AccountInput<Type>,
  now: Instant,
): AccountEvent[] {
  const d = new Decision<Account, AccountEvents>(accountRules, account, input, now);
  return d.run(() => handlers[input.type](d, input.data));
}

export const accountRules: Rules<Account, AccountInputs, AccountEvents> = {
  kind: ACCOUNT.kind,
  version: 1,
  snapshotVersion: 1,
  initial: () => ({ seq: 0, time: 0, tools: new Map(), mail: emptyMail() }),
  evolve,
  decide,
  name: () => ACCOUNT.name,
  outbox: ({ mail }) => mail.outbox,
  deadline: () => undefined,
  recovery: () => undefined,
};
