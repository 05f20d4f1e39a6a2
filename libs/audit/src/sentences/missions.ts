import {
  action,
  aside,
  because,
  count,
  cut,
  doer,
  lasting,
  MUSTER,
  quote,
  trouble,
  type Sentences,
} from './phrases.js';

const all = (names: string[]): string => cut(names.join(', '), 300);

const course: Sentences = {
  'mission_start.requested': () => aside('asks for a mission'),
  'mission_revise.requested': () => aside('asks for a revision'),
  'mission_say.requested': () => aside('has something to tell the lead'),
  'mission_overrule.requested': () => aside('overrules the triage'),
  'mission_answer.requested': ({ go_on }) => aside(`says ${go_on ? 'go on' : 'stop'}`),
  'mission_stop.requested': () => action('stops the mission'),
  'mission.started': ({ goal }) => action(`starts a mission: ${quote(goal)}`),
  'mission.revised': ({ feedback }) => action(`starts a revision: ${quote(feedback)}`),
  'mission.entered': ({ phase }) =>
    action(phase === 'ended' ? 'closes the mission' : `begins the ${phase} phase`, MUSTER),
  'mission.noted': ({ text }) => aside(`notes ${quote(text)}`, MUSTER),
  'mission.opened': ({ base }) => aside(`has prepared the workspace${base ? `, at commit ${base}` : ''}`, MUSTER),
  'mission.triaged': ({ kind, mode, reason, by }) =>
    action(`sets ${all([kind, mode].filter((choice) => choice !== undefined))}${because(reason)}`, doer(by)),
  'mission.planned': () => action('lays down the plan', 'lead'),
  'mission.plan_returned': ({ problem }) => action(`sends the plan back${because(problem)}`, MUSTER),
  'mission.baselined': ({ failures }) =>
    action(`records the baseline, with ${count(failures.length, 'failing command')}`, MUSTER),
  'mission.said': () => aside('keeps that for the lead', MUSTER),
  'mission.heard': ({ messages }) => aside(`has read ${count(messages, 'message')} of the person`, 'lead'),
  'mission.clocked': ({ until }, { time }) =>
    aside(until ? `winds the clock for ${lasting(time, until)}` : 'stops the clock', MUSTER),
  'mission.patrolled': ({ until }, { time }) =>
    aside(until ? `looks for stalls in ${lasting(time, until)}` : 'stops looking for stalls', MUSTER),
  'mission.asked': ({ question }) => trouble(`asks ${quote(question)}`, MUSTER),
  'mission.answered': ({ go_on }) => action(go_on ? 'lets the mission go on' : 'lets the mission end'),
  'mission.gated': ({ blocking }) =>
    blocking.length > 0
      ? trouble(`finds ${all(blocking)} failing at the gate`, MUSTER)
      : action("finds the gate's commands passing", MUSTER),
  'mission.judged': ({ by, items }) =>
    action(`finds ${items.filter(({ met }) => met).length} of ${count(items.length, 'rubric item')} met`, by),
  'mission.integrated': ({ summary }) => action(`puts the result together: ${quote(summary)}`, 'lead'),
  'mission.scored': () => aside('has computed the scorecard', MUSTER),
  'mission.debriefed': ({ keep_or_change }) => action(`gives the debrief: ${quote(keep_or_change)}`, 'lead'),
  'mission.halted': ({ ending, reason }) => trouble(`halts the mission as ${ending}${because(reason)}`, MUSTER),
  'mission.concluded': ({ branch, files }) => aside(`delivers ${branch ?? count(files.length, 'file')}`, MUSTER),
  'mission.ended': ({ status }) => (status === 'done' ? action : trouble)(`ends the mission: ${status}`, MUSTER),
};

const STANDING = {
  absent: 'leaves the mission',
  reading: 'is to read its part back',
  active: 'is ready for work',
  failed: 'is out of the mission',
};

const seats: Sentences = {
  'mission.cast': ({ name, role, strong }) =>
    aside(`is cast as ${role}${strong ? `, with the strong model${because(strong)}` : ''}`, name),
  'mission.seated': ({ agent, status, reason }) =>
    (status === 'failed' ? trouble : aside)(STANDING[status] + because(reason), agent),
  'mission.placed': ({ agent, folder }) => aside(`works in ${folder}`, agent),
  'mission.owed': ({ agent, duties }) => aside(`owes ${all(duties) || 'no step'}`, agent),
  'mission.briefed': ({ agent, seen }) =>
    aside(`is shown ${all(seen.map(([name]) => name)) || 'the latest verdicts'}`, agent),
  'mission.forgot': ({ agent }) => aside('is to be shown the shared mental model again', agent),
  'mission.reminded': ({ agent }) => trouble('is reminded of a step that it owes', agent),
  'mission.struck': ({ agent, reason }) => trouble(`has a failure counted against it${because(reason)}`, agent),
  'mission.watched': ({ agent, quiet }) => aside(quiet ? 'has made no progress' : 'is making progress', agent),
  'mission.shutdown_requested': ({ agent }) => aside('is asked to shut down', agent),
  'mission.shutdown_answered': ({ agent, note }) => aside(`agrees to shut down${because(note)}`, agent),
};

const work: Sentences = {
  'mission.task_defined': ({ name, subject }) => aside(`defines ${name}: ${quote(subject)}`, 'lead'),
  'mission.task_moved': ({ task, stage, why }) => aside(`moves ${task} to ${stage}${because(why)}`, MUSTER),
  'mission.task_noted': ({ task, why }) => action(`adds to ${task}${because(why)}`, 'lead'),
  'mission.handed_off': ({ task, asks }) => aside(`opens ${count(asks.length, 'hand-off')} for ${task}`, MUSTER),
  'mission.worktree_cut': ({ task, folder }) => aside(`has made the worktree ${folder} for ${task}`, MUSTER),
  'mission.submitted': ({ task, by, summary }) => action(`hands in ${task}: ${quote(summary)}`, by),
  'mission.collected': ({ task, paths }) => aside(`takes ${count(paths.length, 'changed file')} from ${task}`, MUSTER),
  'mission.merged': ({ tasks, head }) => action(`merges ${all(tasks)} as ${head.slice(0, 12)}`, MUSTER),
  'mission.recheck_due': ({ task }) => aside(`has ${task} checked again`, MUSTER),
  'mission.verdict': ({ task, verdict, by, evidence }) =>
    (verdict === 'OK' ? action : trouble)(`gives ${task} ${verdict}${because(evidence)}`, by),
  'mission.round_ended': ({ round, done, total }) =>
    action(`ends round ${round}, with ${done} of ${total} done`, MUSTER),
  'mission.stalled': ({ task, agent }) => trouble(`has stalled on ${task}`, agent),
  'mission.backed_up': ({ task, from, to = 'whoever is idle' }) =>
    action(`takes ${task} from ${from} and gives it to ${to}`, MUSTER),
  'mission.flagged': ({ kind, by, text }) => action(`raises ${kind}: ${quote(text)}`, by),
  'mission.flag_answered': ({ flag, by, answer }) => action(`answers flag ${flag}: ${quote(answer)}`, by),
  'mission.contradicted': ({ by, topic }) =>
    action(`records results that contradict each other on ${quote(topic)}`, by),
  'mission.decided': ({ text }) => aside(`logs the decision ${quote(text)}`, MUSTER),
  'mission.ruled': () => aside('sets the style rules or the decision rights', 'lead'),
  'mission.contracted': ({ contract, version }) =>
    action(`writes version ${version} of the contract ${contract}`, 'lead'),
  'mission.concerned': ({ text }) => aside(`asks the lead to reassess${because(text)}`, MUSTER),
  'mission.replanned': ({ reason, changed }) =>
    action(`${changed.length > 0 ? `changes ${all(changed)}` : 'keeps the plan'}${because(reason)}`, 'lead'),
};

export const missionSentences: Sentences = { ...course, ...seats, ...work };
