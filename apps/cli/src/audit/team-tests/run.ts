import { randomBytes } from 'node:crypto';
import { setImmediate as nextTick } from 'node:timers/promises';
import { pino } from 'pino';
import { parseDuration, type TeamFile, type TimelineEntry } from '#lib/api';
import { listed } from '#lib/json';
import { SCRIPTED } from '#lib/models';
import type { TeamHost } from '#lib/projections';
import { Refusal, type Seq } from '#lib/rules';
import { VirtualClock } from '#lib/runtime';
import { FIRST_ACCOUNT, Muster, newToken, teamStream } from '#lib/service';
import { MAIN_THREAD, teamRules, type Problem } from '#lib/team';
import { unmet, type Outcome } from './expectations.js';
import { added, disarmed, recorded, stubbed } from './stand-ins.js';
import type { Step, TeamTest } from './test-file.js';

/** Every test begins at the same time, so that it gives the same log on every run. */
const START = Date.UTC(2030, 0, 1, 9);

export interface Verdict {
  /** Paths lead from the test to what failed. */
  problems: Problem[];
  /** What happened in the step that failed. */
  events: TimelineEntry[];
}

/** One team on the real runtime, with a store in memory and a clock that only `wait` moves. */
class Rehearsal {
  private chain: Seq | undefined;
  private thread = MAIN_THREAD;
  private seen = 0;

  constructor(
    private readonly muster: Muster,
    private readonly clock: VirtualClock,
    private readonly team: string,
  ) {}

  async take({ post, to, thread = MAIN_THREAD, metadata, output_schema, wait, allow, deny }: Step): Promise<Outcome> {
    const { muster, team } = this;
    this.seen = (await this.quiet()).visible;
    if (post !== undefined) {
      this.chain = (await muster.call('message.post', { team, text: post, to, thread, metadata, output_schema })).chain;
      this.thread = thread;
    } else if (wait !== undefined) {
      await this.waitUntil(this.clock.now() + parseDuration(wait));
    } else {
      const gates = [...(await this.quiet()).state.gates.values()];
      const id = gates.find(({ tool }) => tool === (allow ?? deny))?.id;
      const open = listed(gates.map(({ tool }) => tool));
      if (!id) throw new Refusal('not_found', `No call of ${allow ?? deny} waits for approval. Waiting: ${open}.`);
      await muster.call('approval.decide', { team, id, decision: allow ? 'allow' : 'deny' });
    }
    await this.quiet();
    return this.outcome();
  }

  /** Resolves when nothing more happens without time passing or a person acting. */
  private async quiet(): Promise<TeamHost> {
    for (;;) {
      const host: TeamHost = await this.muster.parts.runtime.host(teamStream(FIRST_ACCOUNT, this.team));
      await nextTick();
      this.clock.advance(0);
      if (host.isIdle) return host;
    }
  }

  /** It stops at each deadline, so that what follows from one happens at its own time. */
  private async waitUntil(end: number): Promise<void> {
    while (this.clock.now() < end) {
      const next = teamRules.deadline((await this.quiet()).state)?.at ?? end;
      this.clock.advance(Math.min(next, end) - this.clock.now());
    }
  }

  private async outcome(): Promise<Outcome> {
    const { muster, team, chain } = this;
    const events: TimelineEntry[] = [];
    for (let after: Seq | null = this.seen; after !== null;) {
      const page: { items: TimelineEntry[]; next: Seq | null } = await muster.call('audit.log', {
        team,
        after,
        limit: 1000,
      });
      events.push(...page.items);
      after = page.next;
    }
    const { state } = await muster.call('audit.show', { team });
    // A key of the thread hides the team's key of the same name.
    const visible = [undefined, this.thread].flatMap((thread) => state.filter((entry) => entry.thread === thread));
    return {
      chain: chain === undefined ? undefined : await muster.call('chain.get', { team, chain }),
      state: new Map(visible.map(({ key, value }) => [key, value])),
      events,
    };
  }
}

/** Whatever the file names, no real model, tool or remote member takes part. */
function standingIn(file: TeamFile, model: string, script = file.script): TeamFile {
  const agents = file.agents?.map((agent) => ({ ...agent, model: undefined, fallback: undefined, remote: undefined }));
  return { ...file, model, fallback: undefined, mcp: undefined, script, agents };
}

/** Stops at the first step that does not go as expected. */
export async function runTest(team: TeamFile, test: TeamTest): Promise<Verdict> {
  const recording = test.recording === undefined ? undefined : await recorded(test.recording);
  const tools = [...(recording?.tools ?? []), ...(test.tools ?? []).map(stubbed)];
  const clock = new VirtualClock(START);
  const muster = await Muster.open({
    store: { file: ':memory:' },
    secret: randomBytes(32).toString('base64url'),
    token: newToken(),
    env: {},
    tools: added(tools),
    standIn: (tool) => disarmed(tool, tools),
    providers: recording && { recorded: () => recording.model },
    logger: pino({ level: 'error' }, process.stderr),
    grace: 0,
    clock,
  });
  try {
    await muster.call('team.apply', standingIn(team, recording?.model.id ?? SCRIPTED, test.script));
    const rehearsal = new Rehearsal(muster, clock, team.name);
    for (const [at, step] of test.steps.entries()) {
      const outcome = await rehearsal.take(step).catch((error: unknown) => {
        if (error instanceof Refusal) return error;
        throw error;
      });
      if (outcome instanceof Refusal)
        return { problems: [{ path: ['steps', at], message: outcome.message }], events: [] };
      const problems = unmet(step.expect ?? {}, outcome).map(({ path, message }) => ({
        path: ['steps', at, 'expect', ...path],
        message,
      }));
      if (problems.length > 0) return { problems, events: outcome.events };
    }
    return { problems: [], events: [] };
  } finally {
    await muster.close();
  }
}
