import { BUILT_IN_TOOLS, COMPOSER, DEFAULT_TOOLSETS } from '#lib/team';

/** Muster's own outside tools, by toolset. A team file is checked against them where no server runs. */
export const OWN_OUTSIDE_TOOLS = {
  files: ['file_read', 'file_write', 'file_edit', 'file_list', 'file_search'],
  web: ['web_fetch', 'web_search'],
  terminal: ['terminal'],
  skills: ['skill_read'],
  computer: ['computer_use', 'browser'],
};

/** What already has a meaning in a member's `tools`. Another tool of such a name would never be the one that runs. */
export const RESERVED_NAMES: readonly string[] = [
  ...BUILT_IN_TOOLS.map(({ name }) => name),
  ...DEFAULT_TOOLSETS,
  ...Object.entries(OWN_OUTSIDE_TOOLS).flat(2),
  'routines',
  COMPOSER,
];
