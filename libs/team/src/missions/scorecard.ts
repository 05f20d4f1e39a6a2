import type { Instant, Seq } from '#lib/rules';
import type { TeamEvent } from '../events.js';

export interface Scorecard {
  acks_required: number;
  acks_verified: number;
  ack_delay_ms: number;
  drifts_found: number;
  drifts_fixed: number;
  stalls: number;
  backups: number;
  replans: number;
  contract_changes: number;
  gate_attempts: number;
  members: { name: string; model_calls: number; tokens: number; cost: number }[];
}

/** Counts a mission's events, which it is given in order. */
export class Scorer {
  private readonly card: Omit<Scorecard, 'members' | 'ack_delay_ms'> = {
    acks_required: 0,
    acks_verified: 0,
    drifts_found: 0,
    drifts_fixed: 0,
    stalls: 0,
    backups: 0,
    replans: 0,
    contract_changes: 0,
    gate_attempts: 0,
  };
  private readonly members = new Map<string, Scorecard['members'][number]>();
  private readonly unacknowledged = new Map<Seq, Instant>();
  private readonly delay = { sum: 0, count: 0 };
  /** By task. */
  private readonly unfixed = new Map<string, number>();

  add({ type, data, seq, time }: TeamEvent): void {
    const { card } = this;
    if (type === 'ask.opened' && data.ack_required) {
      card.acks_required++;
      this.unacknowledged.set(seq, time);
    }
    if (type === 'ack.sent') this.acknowledged(data.ask, time);
    if (type === 'ack.verified' && data.correction === undefined) card.acks_verified++;
    if (type === 'mission.verdict') this.judged(data.task, data.verdict);
    if (type === 'mission.stalled') card.stalls++;
    if (type === 'mission.backed_up') card.backups++;
    if (type === 'mission.replanned') card.replans++;
    if (type === 'mission.contracted' && data.version > 1) card.contract_changes++;
    if (type === 'mission.entered' && data.phase === 'gate') card.gate_attempts++;
    if (type === 'model.answered') {
      const { input, cached, output } = data.usage;
      this.spent(data.agent, 1, input + cached + output, data.cost);
    }
    if (type === 'usage.assumed') this.spent(data.agent, 0, data.tokens, data.cost);
    if (type === 'tool.charged')
      this.spent(data.agent, 0, data.usage ? data.usage.input + data.usage.output : 0, data.cost);
  }

  get scorecard(): Scorecard {
    const { sum, count } = this.delay;
    return { ...this.card, ack_delay_ms: count && Math.round(sum / count), members: [...this.members.values()] };
  }

  private acknowledged(ask: Seq, time: Instant): void {
    const since = this.unacknowledged.get(ask);
    if (since === undefined) return;
    this.unacknowledged.delete(ask);
    this.delay.sum += time - since;
    this.delay.count++;
  }

  private judged(task: string, verdict: string): void {
    const open = this.unfixed.get(task) ?? 0;
    if (verdict === 'DRIFT') this.card.drifts_found++;
    if (verdict === 'OK') this.card.drifts_fixed += open;
    if (verdict !== 'BLOCKED') this.unfixed.set(task, verdict === 'OK' ? 0 : open + 1);
  }

  private spent(name: string, calls: number, tokens: number, cost = 0): void {
    const member = this.members.get(name) ?? { name, model_calls: 0, tokens: 0, cost: 0 };
    member.model_calls += calls;
    member.tokens += tokens;
    member.cost += cost;
    this.members.set(name, member);
  }
}
