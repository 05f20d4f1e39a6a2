// The same rules, with `dist` meaning this package's.
export { default } from '../eslint.config.js';
