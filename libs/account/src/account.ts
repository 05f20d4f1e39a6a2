import {
  Decision,
  emptyMail,
  evolveLetters,
  known,
  requireNewLetter,
  requireSentLetter,
  type Address,
  type EventOf,
  type Evolvers,
  type InputOf,
  type Instant,
  type Letter,
  type LetterEvents,
  type LetterInputs,
  type Mail,
  type Rules,
  type Seq,
} from '#lib/rules';
import {
  credits,
  emptyCreditBook,
  evolveCredit,
  type CreditBook,
  type CreditEvents,
  type CreditInputs,
  type CreditRequest,
} from './credits.js';
import {
  playbook,
  emptyPlaybookBook,
  evolvePlaybook,
  type PlaybookBook,
  type PlaybookEvents,
  type PlaybookInputs,
  type PlaybookRequest,
} from './playbook.js';
import {
  evolveTools,
  toolInputs,
  trustFromGate,
  type ServiceTool,
  type ToolEvents,
  type ToolInputs,
  type TrustLetter,
} from './service-tools.js';

/** What an account's teams share. It is a stream of its own, which they reach by letter. */
export interface Account {
  seq: Seq;
  time: Instant;
  tools: Map<string, ServiceTool>;
  credits: CreditBook;
  playbook: PlaybookBook;
  mail: Mail;
}

/** What a team can write to its account. */
export type LetterToAccount = TrustLetter | CreditRequest | PlaybookRequest;

export type AccountDecision = Decision<Account, AccountEvents>;

type InputRules<Inputs> = { [T in keyof Inputs]: (d: AccountDecision, data: Inputs[T]) => void };

export interface AccountCapability<Inputs = object> {
  inputs: InputRules<Inputs>;
  /** By type. A refusal sends the letter back. */
  letters?: {
    [T in LetterToAccount['type']]?: (d: AccountDecision, body: Extract<LetterToAccount, { type: T }>) => void;
  };
  /** A letter of the account's was taken, or `refused` for that reason. */
  receipt?(d: AccountDecision, letter: Letter, refused: string | undefined): void;
}

export interface AccountInputs extends ToolInputs, CreditInputs, PlaybookInputs, LetterInputs<LetterToAccount> {}
export interface AccountEvents
  extends ToolEvents, CreditEvents, PlaybookEvents, LetterEvents<{ type: string }, LetterToAccount> {}
export type AccountInput<Type extends keyof AccountInputs = keyof AccountInputs> = InputOf<AccountInputs, Type>;
export type AccountEvent<Type extends keyof AccountEvents = keyof AccountEvents> = EventOf<AccountEvents, Type>;

/** Each account has one such stream. */
export const ACCOUNT: Address = { kind: 'account', name: '' };

const evolvers: Evolvers<Account, AccountEvents> = {
  ...evolveTools,
  ...evolveCredit,
  ...evolvePlaybook,
  ...evolveLetters,
};

const letters: AccountCapability['letters'] = { trust_tool: trustFromGate, ...credits.letters, ...playbook.letters };

const handlers: InputRules<AccountInputs> = {
  ...credits.inputs,
  ...playbook.inputs,
  ...toolInputs,
  'letter.delivered'(d, receipt) {
    const letter = requireSentLetter(d.state.mail, receipt);
    credits.receipt?.(d, letter, receipt.refused);
  },
  'letter.declined': (d, letter) => requireNewLetter(d.state.mail, letter),
  'letter.received'(d, letter) {
    requireNewLetter(d.state.mail, letter);
    known(letters[letter.body.type], 'letter')(d, letter.body as never);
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
  version: 2,
  snapshotVersion: 2,
  initial: () => ({
    seq: 0,
    time: 0,
    tools: new Map(),
    credits: emptyCreditBook(),
    playbook: emptyPlaybookBook(),
    mail: emptyMail(),
  }),
  evolve,
  decide,
  name: () => ACCOUNT.name,
  outbox: ({ mail }) => mail.outbox,
  deadline: () => undefined,
  recovery: () => undefined,
};
