import { scopeOf } from '#lib/agent';
import type { OfScreen, OfViewer, screenOperations } from '#lib/api';
import { Refusal } from '#lib/rules';
import type { Computer, Viewer } from '#lib/screens';
import { requireScreenOwner, screenSettingsOf, screenWaitsOf } from '#lib/team';
import type { ToolScope } from '#lib/tools';
import { isOperator } from '../access/roles.js';
import type { Desk } from '../screens/desk.js';
import { DONE, TeamContext, type Handlers } from './context.js';

const LONGEST_WAIT = 30;

function tokenOf({ caller }: TeamContext): string {
  return caller.principal.id ?? 'operator';
}

async function screenOf({ agent }: OfScreen, team: TeamContext): Promise<{ scope: ToolScope; desk: Desk }> {
  const scope = await team.read((state) => scopeOf(team.host, requireScreenOwner(state, agent)));
  return { scope, desk: team.parts.features.screens.deskOf(scope) };
}

/** A desktop on the host has a terminal as the server's user, who can read the operator's token. */
function mayControl(scope: ToolScope, { parts, caller }: TeamContext): boolean {
  return isOperator(caller.principal) || !parts.features.screens.isOnHost(scope);
}

/** A hold outlasts a change of placement, so it counts only where it could be taken. */
function holds(scope: ToolScope, team: TeamContext): boolean {
  return scope.team.screens.held.get(scope.member.id)?.token === tokenOf(team) && mayControl(scope, team);
}

function startDesktop(scope: ToolScope, team: TeamContext): Promise<Computer> {
  return team.parts.features.screens.startComputer(scope, () => {
    if (mayControl(scope, team)) return 'desktop';
    throw new Refusal(
      'forbidden',
      `The screen of ${scope.member.name} is on the server's host, where only the operator may start it or take it over.`,
    );
  });
}

function desktopOf({ desktop }: Desk, { agent }: OfScreen): Computer {
  if (desktop) return desktop;
  throw new Refusal('conflict', `The screen of ${agent} is off. Start it with: muster screen start`);
}

function viewerOf({ desktop }: Desk, request: OfViewer, team: TeamContext): Viewer {
  const viewer = desktop?.viewers.get(request.viewer);
  if (viewer?.token === tokenOf(team)) return viewer;
  throw new Refusal('not_found', 'That connection to the screen has ended. Open another.');
}

export const screenHandlers: Handlers<typeof screenOperations> = {
  async 'screen.get'(request, team) {
    const { scope, desk } = await screenOf(request, team);
    const { member } = scope;
    const { computer, desktop, isStarting } = desk;
    return team.read((state) => ({
      team: state.settings.name,
      agent: member.name,
      state: desktop ? 'running' : isStarting ? 'starting' : computer ? 'headless' : 'off',
      place: team.parts.features.screens.isOnHost(scope) ? 'host' : 'sandbox',
      geometry: screenSettingsOf(member).geometry,
      browser: computer?.hasBrowser ?? false,
      viewers: desktop?.viewers.size ?? 0,
      held_by: state.screens.held.get(member.id)?.by,
      yours: holds(scope, team),
      reserved: !mayControl(scope, team),
      requests: screenWaitsOf(state, member).flatMap(({ request }) => request ?? []),
      refused_hosts: [...(computer?.refused ?? [])],
    }));
  },

  async 'screen.check'(request, team) {
    const { scope, desk } = await screenOf(request, team);
    return { problem: desk.desktop ? undefined : await team.parts.features.screens.problem(scope) };
  },

  async 'screen.start'(request, team) {
    await startDesktop((await screenOf(request, team)).scope, team);
    return DONE;
  },

  async 'screen.stop'(request, team) {
    await (await screenOf(request, team)).desk.stop();
    return DONE;
  },

  async 'screen.take_over'(request, team) {
    const { scope, desk } = await screenOf(request, team);
    const { parts, caller } = team;
    // First, so that nobody holds a screen that cannot start.
    const computer = await startDesktop(scope, team);
    // That may have taken long enough for the team to be unloaded.
    const fresh = new TeamContext(caller, await parts.runtime.host(team.host.stream), request.team);
    await fresh.change('take_over.requested', {
      agent: request.agent,
      by: caller.principal.name,
      token: tokenOf(team),
    });
    await desk.showBrowser(computer).catch((err: unknown) => parts.logger.warn({ err }, 'A browser did not start.'));
    return DONE;
  },

  async 'screen.hand_back'({ agent, note }, team) {
    await team.change('hand_back.requested', { agent, by: team.caller.principal.name, note: note || undefined });
    return DONE;
  },

  async 'screen.type'(request, team) {
    const { scope, desk } = await screenOf(request, team);
    if (!holds(scope, team)) throw new Refusal('conflict', `Take over the screen of ${request.agent} first.`);
    const { hands } = desktopOf(desk, request);
    await desk
      .once(team.caller.request, () =>
        desk.use('person', team.caller.signal, (signal) => hands.type(request.text, signal)),
      )
      .catch((error: Error) => {
        throw new Refusal('conflict', holds(scope, team) ? error.message : 'The screen is no longer yours.');
      });
    return DONE;
  },

  async 'screen_viewer.open'(request, team) {
    const { scope, desk } = await screenOf(request, team);
    return { viewer: desktopOf(desk, request).watch(tokenOf(team), holds(scope, team)) };
  },

  async 'screen_viewer.read'(request, team) {
    const { offset, wait = 0 } = request;
    const viewer = viewerOf((await screenOf(request, team)).desk, request, team);
    const bytes = await viewer.read(offset, 1000 * Math.min(wait, LONGEST_WAIT), team.caller.signal);
    return { data: bytes.toString('base64') };
  },

  async 'screen_viewer.write'(request, team) {
    const { scope, desk } = await screenOf(request, team);
    viewerOf(desk, request, team).write(request.offset, Buffer.from(request.data, 'base64'), holds(scope, team));
    return DONE;
  },

  async 'screen_viewer.close'(request, team) {
    viewerOf((await screenOf(request, team)).desk, request, team).close();
    return DONE;
  },
};
