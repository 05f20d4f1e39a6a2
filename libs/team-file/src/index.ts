export { TeamFileError, type Mistake } from './mistakes.js';
export { readTeamFile } from './read.js';
export { teamFileText } from './write.js';
export { readSource } from './source.js';
export { Values } from './values.js';
export { readSkillFolder, writeSkillFolder } from './skill-folder.js';
