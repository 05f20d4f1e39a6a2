import { Badge } from '@mantine/core';
import type { ReactNode } from 'react';
import type { MissionTask, MissionView } from '#lib/client';
import { t, type Phrase } from '../language/language.js';

type Word = [Phrase, colour: string];

const STATUSES: Record<MissionView['status'], Word> = {
  running: ['Running', 'brand'],
  waiting: ['Needs you', 'yellow'],
  done: ['Completed', 'green'],
  partial: ['Partly done', 'yellow'],
  failed: ['Failed', 'red'],
  stopped: ['Stopped', 'gray'],
};

const STAGES: Record<MissionTask['stage'], Word> = {
  waiting: ['Pending', 'gray'],
  reserved: ['Pending', 'gray'],
  offered: ['Pending', 'gray'],
  working: ['In progress', 'brand'],
  submitted: ['In review', 'brand'],
  merging: ['In review', 'brand'],
  review: ['In review', 'brand'],
  held: ['Waits for a new plan', 'yellow'],
  verified: ['Verified', 'green'],
  dropped: ['Cancelled', 'gray'],
};

export const STEPS: Phrase[] = ['Triage', 'Plan', 'Kickoff', 'Work', 'Gate', 'Debrief'];

/** The place of each phase among the steps that a person is shown. */
export const STEP_OF: Record<MissionView['phase'], number> = {
  context: 0,
  triage: 0,
  plan: 1,
  baseline: 1,
  revision: 1,
  kickoff: 2,
  work: 3,
  gate: 4,
  integration: 4,
  debrief: 5,
  shutdown: 5,
  delivery: 5,
  ended: 6,
};

export const KINDS: Record<NonNullable<MissionView['kind']>, Phrase> = {
  code: 'Code and design',
  research: 'Research',
  document: 'Document',
  creative: 'Creative',
  marketing: 'Marketing',
};

export const MODES: Record<NonNullable<MissionView['mode']>, Phrase> = {
  fanout: 'Side by side',
  light: 'Light protocol',
  full: 'Full protocol',
  mediated: 'Through the lead',
};

export const options = (words: Record<string, Phrase>): { value: string; label: string }[] =>
  Object.entries(words).map(([value, label]) => ({ value, label: t(label) }));

const badge = ([phrase, colour]: Word): ReactNode => <Badge color={colour}>{t(phrase)}</Badge>;

export const MissionStatus = ({ status }: Pick<MissionView, 'status'>): ReactNode => badge(STATUSES[status]);
export const Stage = ({ stage }: Pick<MissionTask, 'stage'>): ReactNode => badge(STAGES[stage]);
