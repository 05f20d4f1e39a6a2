import type { TeamDecision } from '../team.js';
import { brief } from './briefing.js';
import { record } from './course.js';
import { isPresent, type Mission, type Seat, type Work } from './mission.js';
import { partOf, readBackLine } from './prompts/work.js';
import { seatOf } from './seat-events.js';
import { askForAck, contributors, isLoopOpen, seatMember } from './seats.js';
import { LEAD } from './vocabulary.js';
import { mirror } from './work/moves.js';

const MOST_READ = 20;

/** In a rerun only those come back who have something to do again. */
function isNeeded(m: Mission, seat: Seat): boolean {
  if (m.run.number === 1 || seat.role === 'monitor' || seat.ready.length > 0) return true;
  return m.pool.length > 0 && !contributors(m).some(isPresent);
}

/** Creates the members that are needed, and has each read its part back to the lead. */
export function convene(d: TeamDecision, m: Mission): void {
  for (const seat of m.seats.values()) {
    if (seat.status === 'absent' && isNeeded(m, seat)) {
      seatMember(d, m, seat, m.mode === 'fanout' ? 'active' : 'reading');
      for (const work of seat.works) mirror(d, work);
    }
    if (seat.status === 'reading' && !isLoopOpen(d.state, seat.readBack)) askForReadBack(d, m, seat);
  }
}

function askForReadBack(d: TeamDecision, m: Mission, seat: Seat): void {
  const works: Work[] = [];
  for (const work of seat.works) if (works.push(work) === MOST_READ) break;
  const news = brief(d, m, seat, works);
  const ask = askForAck(d, seatOf(m, LEAD), seat, partOf(seat), (message) => [...news, readBackLine(seat, message)]);
  record(d, 'mission.seated', { agent: seat.name, status: 'reading', read_back: ask });
}
