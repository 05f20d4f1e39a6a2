/** A variable of the environment is wrong. The message names it. */
export class SettingError extends Error {
  override readonly name = 'SettingError';
}
