import type { Section } from '../section.js';

export const missions: Section = { title: 'missions', run: () => Promise.reject(new Error('Not written yet.')) };
