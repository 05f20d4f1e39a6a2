import type { Section } from '../section.js';

export const tools: Section = { title: 'tools', run: () => Promise.reject(new Error('Not written yet.')) };
