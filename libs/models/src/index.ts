export { SettingError } from '#lib/network';
export { checkModel } from './checks.js';
export * from './choosing.js';
export * from './endpoints.js';
export * from './model.js';
export * from './prices.js';
export { assistantPart } from './prompt.js';
export { Provider, type Conditions } from './provider.js';
export * from './scripted.js';
