export { TeamFileError, type Mistake } from './mistakes.js';
export { readTeamFile } from './read.js';
export { teamFileText } from './write.js';
