import type { Section } from '../section.js';

export const screens: Section = { title: 'screens', run: () => Promise.reject(new Error('Not written yet.')) };
