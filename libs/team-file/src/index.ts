export { TeamFileError } from './mistakes.js';
export { readTeamFile } from './read.js';
export { teamFileText } from './write.js';
export { readSource, readText } from './source.js';
export { Values } from './values.js';
export { readSkill } from './skill-folder.js';
