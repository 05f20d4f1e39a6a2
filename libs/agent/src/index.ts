export { Crew, type CrewOptions } from './crew.js';
export type { Token } from './live-tokens.js';
export { frontOf, requestDigest, systemOf } from './prompts/front.js';
export { measureSummary, recordOf, summaryRequest } from './prompts/summary.js';
export { Transcript } from './transcript.js';
export { stampParts } from './answers.js';
export { callKey, outputText } from './using-tools.js';
export type { ErrandContext, RunErrand } from './errands.js';
export { scopeOf, type Job, type Lookup } from './job.js';
