import type { Section } from '../section.js';

export const bots: Section = { title: 'bots', run: () => Promise.reject(new Error('Not written yet.')) };
