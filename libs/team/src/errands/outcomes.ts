import { Refusal } from '#lib/rules';
import { concludeErrand } from '../capabilities.js';
import type { TeamDecision } from '../team.js';
import type { Errand, ErrandInputs } from './events.js';

export function takeErrand(d: TeamDecision, returned: ErrandInputs['errand.returned']): void {
  const errand = d.state.errands.get(returned.errand);
  if (!errand) throw new Refusal('conflict', `Errand ${returned.errand} is no longer open.`);
  d.accept(errand.chain, errand.id);
  concludeErrand(d, errand, returned);
}

export function timeOutErrand(d: TeamDecision, errand: Errand): void {
  d.accept(errand.chain, errand.id);
  d.emit('errand.abandoned', { errand: errand.id, reason: 'timeout' }, errand.chain);
  concludeErrand(d, errand, { status: 'error', result: 'It ran out of time.' });
}
