import type { DeclaredSkill } from '#lib/team';

export const BUNDLED_SKILLS: readonly DeclaredSkill[] = [
  {
    name: 'research',
    description: 'Answering a question from outside sources, or checking a claim, with citations that hold up.',
    instructions: `1. Write down what would answer the question: which facts, for which place and period. Split a broad question into a few narrow ones.
2. Search for each with different words. A result's snippet only tells you where to look: open the page before you use it.
3. Follow a claim back to whoever first made it: the study, the filing, the documentation, the law. Ten articles that repeat one press release are one source.
4. Note each source's date, and who gains if it is believed. For a figure, note its unit, its period and what was counted.
5. Search once for the opposite of what you have come to think. Where good sources disagree, report both and say which you trust and why.
6. Stop when new sources only repeat the old ones.

Give the answer first, then the evidence, each claim with the address that you read it at. Keep apart what a source says, what you infer, and what you could not find. Never cite a page that you did not open, or quote words that you did not see. If you have no web tools, say that you answer from memory.`,
  },
  {
    name: 'writing',
    description: 'Drafting or editing text for people: an article, a report, an e-mail or a reply to a customer.',
    instructions: `Before you write, settle who reads it, what they already know, and what they should know or do afterwards. Keep to any length, language and tone that you were given.

- Put the point in the first two sentences. Order the rest by what the reader needs next, not by how you found it out.
- Give each paragraph one job. Use a list for steps, a table for comparisons, and prose for reasons.
- Prefer the number, the name or the example to the adjective. Use one word for one thing throughout.
- Say who does what. Cut introductions, summaries of what was just said, and praise of the subject.
- Add no fact, quotation or promise that your material does not support. Mark a gap as [to check: …].

To edit, go from large to small: is it true, is anything missing, is the order right, and only then the sentences. Keep the author's voice, and say which changes alter the meaning. At the end, check every name, figure and link against its source.`,
  },
  {
    name: 'code-review',
    description: 'Reviewing a diff or a pull request for defects, and reporting them so that they can be acted on.',
    instructions: `1. Find out what the change is meant to do. Read the whole diff once before you judge any of it.
2. For each changed function, read its callers and what it calls. Most defects are in code that should have changed and did not.
3. Try it in your head with empty, huge, repeated and malformed input, with two callers at once, and with a failure at each step. What is left half done?
4. Follow outside input to where it is used: SQL, shells, paths, pages, logs. Look for a missing check of who may do this, and for secrets.
5. Ask what happens to stored data and older clients when this is deployed, and when it is rolled back.
6. Would the tests fail without the change? If you have a terminal, run them, and reproduce each defect that you suspect.

Report the worst first. For each finding give the file and line, the input that triggers it, what goes wrong, and the smallest fix. Say whether you reproduced it. Keep what must be fixed apart from suggestions, and leave out what a formatter would catch. End with a verdict and with what you did not check. Finding nothing is a valid result.`,
  },
  {
    name: 'debugging',
    description: 'Finding and fixing the cause of a failing test, an error or wrong behaviour in a program.',
    instructions: `1. Reproduce it with one command, and read the whole error. The first error matters more than the last.
2. Shrink the case until nothing more can be taken away. If it used to work, find the change: git log, git diff, git bisect run.
3. State one guess about the cause and what you would see if it were wrong. Test that, changing one thing at a time. Print real values; do not assume them.
4. After three wrong guesses, doubt what you took for granted: is this the code that runs, with this version, this configuration and this input?
5. Write a test that fails for the cause, then make the smallest fix where the wrong value arises, not where it is noticed.
6. Look for the same mistake elsewhere, remove what you added for the search, and run all the tests.

Never get a test to pass by weakening it, skipping it, swallowing the error or adding a wait. Report the cause, the fix, and the commands that show it. If you could not reproduce it, say so, and say what you have ruled out.`,
  },
  {
    name: 'data-analysis',
    description: 'Answering a question from a CSV file, a spreadsheet, JSON or logs.',
    instructions: `1. Look before you compute: the first and last rows, the number of rows, and what one row stands for. Find the encoding, the separator, the decimal mark, the date format, the units and the time zone.
2. Count what is missing, doubled or impossible in each column that you need. Watch for totals among the rows, and for 0 or -1 used to mean "unknown".
3. Compute with a script if you have a terminal, never in your head, and keep the script in the workspace. Use a real CSV parser, since fields can hold commas and line breaks. Leave the original file as it is.
4. Count the rows before and after each filter and join. Check one result by a second route, and see that the parts add up to the whole.
5. Give the count behind every percentage, and the median beside the mean where a few values are large. Compare like periods. Two things that move together need not be cause and effect.

Give the answer first, with its unit and period. Then say what you left out or assumed, how much that could change it, and where the script and its output are. If you saw only part of the file, say which part.`,
  },
];
