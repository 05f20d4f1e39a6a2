import type { Section } from '../section.js';

export const credits: Section = { title: 'credits', run: () => Promise.reject(new Error('Not written yet.')) };
