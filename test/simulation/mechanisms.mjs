// What the promises rest on, each with the edits that take it out of the built server and the promise that must then break.
const mechanism = (breaks, ...edits) => ({ breaks, edits });

const ACKNOWLEDGED = 'nothing acknowledged is lost or doubled';
const ONE_WRITER = 'a stream has one writer';
const ATTEMPTS = 'an attempt is logged first, made once, and charged';
const UNSAFE = 'no unsafe tool runs twice unless a person allows it';
const LETTERS = 'a letter arrives once, in order, or is refused';
const WAITS = 'every wait ends, once';
const BALANCE = 'the balance covers the bill, and the books agree';
const READ_MODELS = 'read models equal a rebuild';
const HOST = 'libs/runtime/src/host.js';
const JOURNAL = 'libs/runtime/src/journal.js';
const SQLITE = 'libs/log/src/sqlite.js';

export const MECHANISMS = {
  'epoch-check': mechanism(ONE_WRITER, [SQLITE, 'epochOf.get(shard) === epoch', 'true']),
  'request-keys': mechanism(ACKNOWLEDGED, [HOST, 'input.request ? this.keys', 'false ? this.keys']),
  'keys-in-the-log': mechanism(ACKNOWLEDGED, [
    'libs/runtime/src/request-keys.js',
    'await this.findInLog(key)',
    'await null',
  ]),
  'wait-for-disk': mechanism(ACKNOWLEDGED, [HOST, 'if (seq <= this.released)', 'if (true)']),
  'one-commit': mechanism(
    'a team tool takes effect once, in the commit of its input',
    [JOURNAL, 'const events = this.pending;', 'const events = this.pending.splice(0, 3);'],
    [JOURNAL, 'this.pending = [];\n        this.listedAs', 'this.listedAs'],
  ),
  'letter-numbers': mechanism(LETTERS, ['libs/rules/src/letters.js', 'if (last && (time', 'if (false && (time']),
  'durable-letters': mechanism(LETTERS, [HOST, 'id <= this.released', 'true']),
  'letter-order': mechanism(LETTERS, ['libs/runtime/src/courier.js', 'this.busy.has(to.id)', 'false']),
  'lost-calls': mechanism(WAITS, [HOST, 'if (recovery)', 'if (false)']),
  'due-column': mechanism(WAITS, ['libs/runtime/src/runtime.js', '(rules.deadline(state)?.at ?? null)', 'null']),
  'unknown-outcome': mechanism(UNSAFE, ['libs/team/src/calls/failures.js', 'if (uncertain)', 'if (false)']),
  'uncertain-gate': mechanism(UNSAFE, ['libs/team/src/calls/tool-calls.js', 'team.uncertain.size > 0', 'false']),
  'assumed-usage': mechanism(ATTEMPTS, ['libs/team/src/calls/abandon.js', 'tokens > 0 && !unmade', 'false']),
  reservation: mechanism(BALANCE, [
    'libs/team/src/budgets/reservations.js',
    'return covers(room, need) ? need : undefined',
    'return need',
  ]),
  'lending-limit': mechanism(BALANCE, ['libs/account/src/credits.js', 'wants <= free', 'true']),
  checkpoint: mechanism(READ_MODELS, [
    SQLITE,
    '!moveCheckpoint.run(to, stream, from).changes',
    '!moveCheckpoint.run(to, stream, from)',
  ]),
  'move-receipt': mechanism('an agent is in exactly one team', [
    'libs/team/src/bots/moves.js',
    'if (refused === undefined)',
    'if (false)',
  ]),
  'pure-rules': mechanism('replay agrees', ['libs/team/src/calls/failures.js', '(d.now % 100)', 'Math.random() * 100']),
};
