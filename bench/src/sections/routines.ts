import type { Section } from '../section.js';

export const routines: Section = { title: 'routines', run: () => Promise.reject(new Error('Not written yet.')) };
