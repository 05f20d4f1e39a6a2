import { basename } from 'node:path';
import Sequencer from '@jest/test-sequencer';

/** These are short files that take long. */
const SLOW = /^(install|simulation|crashes|missions-crashes|cluster.*|screens.*|console.*|cli.*)\.test\.ts$/;

/** In a fresh clone Jest knows no timings and starts with the longest files, which would leave these to run alone at the end. */
export default class SlowestFirst extends Sequencer {
  async sort(tests) {
    const isSlow = ({ path }) => Number(SLOW.test(basename(path)));
    return (await super.sort(tests)).sort((a, b) => isSlow(b) - isSlow(a));
  }
}
