export { Crew, type CrewOptions } from './crew.js';
export type { Token } from './live-tokens.js';
export { requestDigest, systemOf } from './prompts/front.js';
export { summaryDigest, summaryRequest } from './prompts/summary.js';
export type { ReadEvents } from './sources.js';
export { Transcript } from './transcript.js';
export { stampParts } from './answers.js';
export { frontOf } from './prompts/front.js';
export { callKey, outputText } from './using-tools.js';
