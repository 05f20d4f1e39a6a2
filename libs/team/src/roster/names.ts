export const DEFAULT_TEAM = 'default';
export const USER = 'user';
export const EVERYONE = ['all', 'everyone'];

/** The form in which names are compared: NFC, without case. */
export function fold(name: string): string {
  if (/^[ -~]*$/.test(name)) return name.toLowerCase();
  // Going through upper case makes ß equal to ss; the last step does the same for the two small sigmas.
  return name.toUpperCase().toLowerCase().normalize('NFC').replaceAll('ς', 'σ');
}

/** Why this cannot be the name of a team or a member, if there is a reason. */
export function nameProblem(name: string): string | undefined {
  if (name.length === 0 || name.length > 64) return 'must have 1 to 64 characters';
  if (name !== name.trim()) return 'must not begin or end with a space';
  if (/[@＠/:\p{Cc}\p{Cs}\p{Zl}\p{Zp}]/u.test(name)) return 'must not contain "@", "/", ":" or control characters';
  if (name === '.' || name === '..') return 'cannot be put in a URL';
  return undefined;
}

export function memberNameProblem(name: string): string | undefined {
  return [USER, ...EVERYONE].includes(fold(name)) ? 'is reserved' : nameProblem(name);
}
