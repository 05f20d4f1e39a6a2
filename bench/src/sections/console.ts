import type { Section } from '../section.js';

export const consolePages: Section = { title: 'console', run: () => Promise.reject(new Error('Not written yet.')) };
