import type { JsonObject } from '#lib/json';
import type { Member } from '#lib/team';

const NO_MODEL =
  'I am playing a script, not thinking. Give me a model with "Connect a model" in the console, or "muster provider add".';

const PLAN = {
  name: 'writing',
  description: 'Plans, writes and reviews a short text.',
  entry: 'planner',
  agents: [
    {
      name: 'planner',
      description: 'Outlines a text, hands out the work and gives the final version',
      soul: 'For a new request, outline the text: its reader, its length and three to five points. Give the outline to the writer, then the draft and the outline to the reviewer. If the reviewer finds faults, send them to the writer, at most once. Then give the person the finished text and nothing else.',
    },
    {
      name: 'writer',
      description: 'Writes the text from an outline',
      soul: 'Write the text that the outline asks for, in plain words. Invent no figure, quotation or source: mark a gap with [check]. Answer with the text itself.',
    },
    {
      name: 'reviewer',
      description: 'Checks a draft against its outline',
      soul: 'Check the draft against the outline. Answer with at most five faults that matter, each with its fix, or say that it is ready. Do not rewrite it.',
    },
  ],
  edges: [
    { from: 'planner', to: 'writer', label: 'drafting' },
    { from: 'planner', to: 'reviewer', label: 'review' },
  ],
  script: [
    { agent: 'planner', from: 'user', say: '@writer Please draft this: {{text}}' },
    { agent: 'writer', say: 'Here is a scripted draft. With a model, I would write a real one.' },
    { agent: 'planner', from: 'writer', say: '@reviewer Please check this: {{text}}' },
    { agent: 'reviewer', say: 'It is ready.' },
    {
      agent: 'planner',
      from: 'reviewer',
      say: 'Drafted and reviewed, by script. With a model, the text would be here.',
    },
  ] as JsonObject[],
};

/** So that a newcomer with no key still sees a plan, its gate and a team at work. */
const RULES: JsonObject[] = [
  {
    from: 'user',
    contains: 'team',
    steps: [{ calls: [{ tool: 'team_create', arguments: PLAN }] }],
    say: `{{result}}\n\n${NO_MODEL} Until then I always propose this one team.`,
  },
  { from: 'user', say: `${NO_MODEL} To see how I work, say: Make me a team of a planner, a writer and a reviewer.` },
];

/** The script that a member's model plays if it is the scripted one. For Agent Father, the team's own rules come first. */
export function scriptFor(script: JsonObject[] | undefined, scope?: { member: Member }): JsonObject[] | undefined {
  const profile = scope?.member.profile;
  return profile?.father ? [...(script ?? []), ...RULES.map((rule) => ({ ...rule, agent: profile.name }))] : script;
}
