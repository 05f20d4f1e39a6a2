import { OPERATION_NAMES, type OperationName } from '../../../../dist/libs/api/src/index.js';

const REASONS: Record<string, OperationName[]> = {
  'It reads the whole installation, as an export does.': [
    'audit.rebuild',
    'backup.plan',
    'backup.read',
    'backup.files',
  ],
  'On the embedded store it writes the whole file anew, so that no trace is left.': ['team.erase'],
  "Its time is another program's.": [
    'model.check',
    'sandbox.check',
    'login.start',
    'login.finish',
    'credential.grant',
    'peer.run',
    'peer.status',
    'peer.stop',
  ],
  'The section `screens` times a desktop.': [
    ...([
      'screen.check',
      'screen.start',
      'screen.stop',
      'screen.take_over',
      'screen.hand_back',
      'screen.type',
    ] as const),
    ...(['screen_viewer.open', 'screen_viewer.read', 'screen_viewer.write', 'screen_viewer.close'] as const),
  ],
  '`call.take` runs it.': ['call.claim'],
  'It needs a mission that has got far, and decides one input, as `mission.say` and `playbook.set` do.': [
    'mission.answer',
    'mission.revise',
    'playbook.decide',
  ],
};

export const LEFT_OUT = new Set(Object.values(REASONS).flat());

export function requireEveryOperation(timed: Set<OperationName>): void {
  const missing = OPERATION_NAMES.filter((name) => !timed.has(name) && !LEFT_OUT.has(name));
  if (missing.length > 0)
    throw new Error(`In sections/width, add a case or a reason to leave it out for: ${missing.join(', ')}.`);
}
