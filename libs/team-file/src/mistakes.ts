/** Lines and columns count from 1. A file that cannot be opened has neither. */
export interface Place {
  file: string;
  line?: number;
  column?: number;
}

export interface Mistake extends Place {
  message: string;
}

/** A team file cannot be used. The message has a line for each mistake, in the form that editors can jump to. */
export class TeamFileError extends Error {
  override readonly name = 'TeamFileError';

  constructor(readonly mistakes: Mistake[]) {
    super(mistakes.map((m) => `${[m.file, m.line, m.column].filter(Boolean).join(':')}: ${m.message}`).join('\n'));
  }
}
