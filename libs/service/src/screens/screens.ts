import { isDeepStrictEqual } from 'node:util';
import { scopeOf } from '#lib/agent';
import type { StreamRef } from '#lib/log';
import type { TeamHost } from '#lib/projections';
import { Refusal, type LogEvent, type Seq } from '#lib/rules';
import { Sandbox } from '#lib/sandbox';
import { Computer, Leftovers, requireReady, type Site } from '#lib/screens';
import { isOn, wholeFrom } from '#lib/settings';
import { findMember, hasComputer, needsApproval, screenSettingsOf, type Member } from '#lib/team';
import type { OutsideTool, ToolScope } from '#lib/tools';
import { FIRST_ACCOUNT } from '../access/roles.js';
import { Feature } from '../feature.js';
import { teamStream } from '../handlers/context.js';
import type { Parts } from '../parts.js';
import { hostsOf, TERMINAL } from '../workbench/tools/terminal.js';
import { browser } from './browser.js';
import { computerUse } from './computer-use.js';
import { Desk, HUMAN_HAS_CONTROL, type Choose } from './desk.js';
import { dropHomes, homeOf } from './homes.js';
import { isOnHost, placementProblem, requirePlacement } from './placement.js';
import type { Seat } from './seat.js';

const DEFAULT_MOST = 16;
const REVIEW = 500;

const CHANGES_HANDS = new Set(['screen.taken', 'screen.handed_back']);
const CHANGES_SETTINGS = new Set(['team.configured', 'team.deleted', 'member.changed', 'member.removed']);

/** It outlasts its team's time in memory, so it holds no part of the team's value. */
interface Entry {
  desk: Desk;
  stream: StreamRef;
  agent: string;
  /** How long the screen may be idle, in milliseconds. */
  patience: number;
}

function patienceOf({ team, member }: ToolScope): number {
  if (team.screens.held.has(member.id)) return Infinity;
  return screenSettingsOf(member).idle_stop_minutes * 60_000 || Infinity;
}

/** The screens of the teams that this node hosts. */
export class Screens extends Feature {
  private readonly entries = new Map<string, Map<Seq, Entry>>();
  private readonly made = new WeakMap<Member, { hosts: string; gated: boolean; tools: OutsideTool[] }>();
  private readonly proven = new Set<Sandbox>();
  private readonly host: Sandbox;
  private readonly most: number;
  private readonly isHostTrusted: boolean;
  private running = 0;
  private unwatch: (() => void) | undefined;
  private isClosed = false;

  constructor(parts: Parts) {
    super(parts);
    const { env } = parts.options;
    this.host = new Sandbox({ env: { ...env, MUSTER_SANDBOX: 'host' }, guard: parts.models.guard });
    this.most = wholeFrom(env, 'MUSTER_MAX_SCREENS') ?? DEFAULT_MOST;
    this.isHostTrusted = isOn(env, 'MUSTER_TRUST_HOST_SCREENS');
  }

  private get terminal(): Sandbox {
    return this.parts.features.workbench.sandbox;
  }

  override tools(scope: ToolScope): OutsideTool[] {
    if (!hasComputer(scope.member.profile)) return [];
    const hosts = this.isOnHost(scope) ? 'any address' : hostsOf(scope).join(', ') || 'no host yet';
    // The desktop has a terminal, which must be no way round the approval of commands.
    const gated = (this.isOnHost(scope) && !this.isHostTrusted) || needsApproval(scope.member, TERMINAL);
    let made = this.made.get(scope.member);
    if (made?.hosts !== hosts || made.gated !== gated) {
      const seat = this.seatOf(scope);
      this.made.set(
        scope.member,
        (made = { hosts, gated, tools: [{ ...computerUse(seat), gated }, browser(seat, hosts)] }),
      );
    }
    return made.tools;
  }

  /** Memory is left out, since it may be there by the time that it is needed. */
  override async problems(scope: ToolScope): Promise<string[]> {
    const { name, profile } = scope.member;
    if (!hasComputer(profile)) return [];
    const problem =
      placementProblem(scope, this.terminal) ??
      (await this.knownProblem(scope)) ??
      (!this.isOnHost(scope) &&
        hostsOf(scope).length === 0 &&
        'it can reach no site. List some under "hosts", or "*" for all public ones.');
    return problem ? [`${name} cannot use "computer": ${problem}`] : [];
  }

  isOnHost(scope: ToolScope): boolean {
    return isOnHost(scope, this.terminal);
  }

  /** Why the member's desktop could not start now. */
  problem(scope: ToolScope, overrides?: Partial<Site>): Promise<string | undefined> {
    return this.siteOf(scope)
      .then((site) => requireReady({ ...site, ...overrides }, false))
      .then(
        () => undefined,
        (error: Error) => error.message,
      );
  }

  deskOf(scope: ToolScope): Desk {
    const { account, stream, team, member } = scope;
    const entries = this.entries.get(stream) ?? new Map<Seq, Entry>();
    const desk = entries.get(member.id)?.desk ?? new Desk();
    const entry = {
      desk,
      stream: teamStream(account, team.settings.name),
      agent: member.name,
      patience: patienceOf(scope),
    };
    this.entries.set(stream, entries.set(member.id, entry));
    return desk;
  }

  startComputer(scope: ToolScope, choose: Choose): Promise<Computer> {
    requirePlacement(scope, this.terminal);
    return this.deskOf(scope).start(choose, async (headless) => {
      if (!this.unwatch || this.isClosed)
        throw new Refusal('conflict', 'A screen lasts only while a server runs. Start one: muster serve');
      const site = await this.siteOf(scope);
      if (this.running >= this.most)
        throw new Refusal('over_limit', `This node has its ${this.most} screens (MUSTER_MAX_SCREENS). Stop one first.`);
      this.running++;
      const starting = Computer.start(site, headless, this.leftovers());
      void starting.then(({ ended }) => ended, String).then(() => this.running--);
      return starting;
    });
  }

  override async start(): Promise<void> {
    const unsubscribe = this.parts.runtime.subscribe((stream, events) => this.hear(stream, events));
    const timer = setInterval(() => this.stopUnwanted(), REVIEW).unref();
    this.unwatch = () => (unsubscribe(), clearInterval(timer));
    if (this.parts.features.workbench.workspaces.root) await this.leftovers().clearAbandoned();
  }

  override async erased({ id }: StreamRef): Promise<void> {
    const entries = [...(this.entries.get(id)?.values() ?? [])];
    this.entries.delete(id);
    await Promise.all(entries.map(({ desk }) => desk.stop()));
  }

  override async close(): Promise<void> {
    this.isClosed = true;
    this.unwatch?.();
    await Promise.all(this.all().map(({ desk }) => desk.stop()));
  }

  /** A place that has had all the programs is not tried again each time that a member is shown. */
  private async knownProblem(scope: ToolScope): Promise<string | undefined> {
    const { sandbox } = this.termsOf(scope);
    const problem = this.proven.has(sandbox) ? undefined : await this.problem(scope, { leastMemory: 0 });
    if (!problem) this.proven.add(sandbox);
    return problem;
  }

  private all(): Entry[] {
    return [...this.entries.values()].flatMap((entries) => [...entries.values()]);
  }

  private leftovers(): Leftovers {
    return new Leftovers(this.parts.features.workbench.workspaces.root ?? '');
  }

  private seatOf(scope: ToolScope): Seat {
    const { team, member } = scope;
    return {
      mayStart: () => !this.isOnHost(scope) || screenSettingsOf(member).auto_start,
      running: () => this.deskOf(scope).computer,
      use: (signal, choose, action) => {
        if (team.screens.held.has(member.id)) throw new Error(HUMAN_HAS_CONTROL);
        return this.deskOf(scope).use('bot', signal, async (cut) => {
          const computer = await this.startComputer(scope, choose);
          cut.throwIfAborted();
          return action(computer, cut);
        });
      },
    };
  }

  private async siteOf(scope: ToolScope): Promise<Site> {
    const { workbench } = this.parts.features;
    requirePlacement(scope, this.terminal);
    const home = await workbench.privateFolderOf(scope, homeOf(scope.member));
    const site = { ...this.termsOf(scope), home, leastMemory: screenSettingsOf(scope.member).min_free_memory_mb };
    if (this.isOnHost(scope)) return site;
    const workplace = await workbench.workplaceOf(scope);
    await workplace.make();
    return { ...site, workspace: workplace.path };
  }

  /** What a running screen cannot change. */
  private termsOf(scope: ToolScope): Pick<Site, 'sandbox' | 'geometry' | 'hosts' | 'unguarded'> {
    const [sandbox, hosts] = this.isOnHost(scope) ? [this.host, []] : [this.terminal, hostsOf(scope)];
    const unguarded = scope.account === FIRST_ACCOUNT && !hosts.includes('*');
    return { sandbox, hosts, unguarded, geometry: screenSettingsOf(scope.member).geometry };
  }

  private hear(stream: StreamRef, events: LogEvent[]): void {
    if (!events.some(({ type }) => CHANGES_HANDS.has(type) || CHANGES_SETTINGS.has(type))) return;
    const host: TeamHost | undefined = this.parts.runtime.loaded(stream);
    if (!host) return;
    const team = host.state;
    const entries = this.entries.get(stream.id) ?? new Map<Seq, Entry>();
    const leaving: Promise<void>[] = [];
    for (const [id, entry] of entries) {
      const member = findMember(team, entry.agent);
      if (member?.id === id) {
        this.review(entry, scopeOf(host, member), events);
      } else {
        entries.delete(id);
        leaving.push(entry.desk.stop());
      }
    }
    if (entries.size === 0) this.entries.delete(stream.id);
    if (events.some(({ type }) => type === 'member.removed' || type === 'team.deleted'))
      void Promise.all(leaving)
        .then(() => dropHomes(this.parts.features.workbench.workspaces.root, stream.id, team))
        .catch((err: unknown) => this.parts.logger.warn({ err }, "A removed agent's browser profile was not deleted."));
  }

  private review(entry: Entry, scope: ToolScope, events: LogEvent[]): void {
    const { desk } = entry;
    const { name, profile } = scope.member;
    entry.patience = patienceOf(scope);
    if (events.some(({ type, data }) => CHANGES_HANDS.has(type) && (data as { agent: string }).agent === name))
      desk.changeHands(scope.team.screens.held.has(scope.member.id) ? 'person' : 'bot');
    const isAllowed = hasComputer(profile) && !placementProblem(scope, this.terminal);
    const terms = this.termsOf(scope);
    void desk.stop((site) => !isAllowed || !isDeepStrictEqual({ ...site, ...terms }, site));
  }

  /** Stops the screens that are idle, and those of teams that have moved to another node. */
  private stopUnwanted(): void {
    for (const { desk, stream, patience } of this.all()) {
      if (!desk.computer) continue;
      if (desk.idleFor > patience || !this.parts.cluster.ownership.holds(stream.shard)) void desk.stop();
    }
  }
}
