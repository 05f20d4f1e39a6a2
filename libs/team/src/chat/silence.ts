const SILENCE = /^[*_`]*(?:\[SILENT\]|NO_REPLY)?[*_`.]*$/i;

/** Whether a trimmed text is empty or a silence token. */
export function isSilence(text: string): boolean {
  return text.length < 20 && SILENCE.test(text);
}
