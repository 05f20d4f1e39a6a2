import { Optional, text } from '../fields.js';

export class ScreenFile {
  @Optional(text()) geometry?: string;
}
