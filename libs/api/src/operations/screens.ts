import { Field, flag, integer, name, number, oneOf, Optional, text } from '../fields.js';
import { operation } from '../operation.js';
import { Done, OfTeam } from '../shapes.js';

/** `headless`: only a browser runs, with no desktop to show. */
const SCREEN_STATES = ['off', 'starting', 'running', 'headless'] as const;

export class OfScreen extends OfTeam {
  @Field(name) agent!: string;
}

export class ScreenView {
  @Field(text()) team!: string;
  @Field(text()) agent!: string;
  @Field(oneOf(SCREEN_STATES), '`headless`: only a browser runs.') state!: (typeof SCREEN_STATES)[number];
  @Field(oneOf(['sandbox', 'host']), 'Where it runs, or would.') place!: 'sandbox' | 'host';
  @Field(text()) geometry!: string;
  @Field(flag) browser!: boolean;
  @Field(integer()) viewers!: number;
  @Optional(text(), 'The name of the person who holds it.') held_by?: string;
  @Field(flag, 'The caller holds it.') yours!: boolean;
  @Field(flag, 'It is on the host, and the caller is not the operator, who alone may start it or take it over there.')
  reserved!: boolean;
  @Field([text()], 'What the agent has asked a person to do there.') requests!: string[];
  @Field([text()], "Hosts that it was kept from, since they are not among the team's `hosts`.")
  refused_hosts!: string[];
}

export class ScreenCheck {
  @Optional(text(), 'Why it could not start now.') problem?: string;
}

export class HandBack extends OfScreen {
  @Optional(text({ max: 2000 }), 'For the agent. It is logged.') note?: string;
}

export class TypeOnScreen extends OfScreen {
  @Field(text({ min: 1, max: 2000 }), 'It is not logged.') text!: string;
}

export class ViewerOpened {
  @Field(text(), 'It lapses a minute after its last read.') viewer!: string;
}

export class OfViewer extends OfScreen {
  @Field(name) viewer!: string;
}

export class ReadViewer extends OfViewer {
  @Field(integer(), 'How many bytes have been read so far.') offset!: number;
  @Optional(number, 'Seconds to wait for more, up to 30.') wait?: number;
}

export class ViewerBytes {
  @Field(text(), 'In base64.') data!: string;
}

export class WriteViewer extends OfViewer {
  @Field(integer(), 'How many bytes have been written so far.') offset!: number;
  @Field(text(), 'In base64.') data!: string;
}

const SCREEN = '/v1/teams/{team}/agents/{agent}/screen';
const VIEWER = `${SCREEN}/viewers/{viewer}`;
const control = { role: 'member', scope: 'team', input: OfScreen, output: Done } as const;
const watch = { ...control, role: 'viewer' } as const;

export const screenOperations = {
  'screen.get': operation({ summary: "Show an agent's screen.", http: `GET ${SCREEN}`, ...watch, output: ScreenView }),
  'screen.check': operation({
    summary: 'Try whether the screen could start: its place, programs and memory.',
    http: `GET ${SCREEN}/check`,
    ...watch,
    output: ScreenCheck,
  }),
  'screen.start': operation({
    summary: "Start an agent's desktop. On the host, only the operator may.",
    http: `POST ${SCREEN}/start`,
    ...control,
  }),
  'screen.stop': operation({
    summary: "Stop an agent's desktop and browser. The profile is kept.",
    http: `POST ${SCREEN}/stop`,
    ...control,
  }),
  'screen.take_over': operation({
    summary:
      "Hold an agent's screen, which starts if it is off. Its screen tools are refused until it is handed back. On the host, only the operator may.",
    http: `POST ${SCREEN}/take-over`,
    ...control,
  }),
  'screen.hand_back': operation({
    summary: 'Give the screen back, whoever holds it, and wake the agent.',
    http: `POST ${SCREEN}/hand-back`,
    ...control,
    input: HandBack,
  }),
  'screen.type': operation({
    summary: 'Type text in any script on a screen that you hold.',
    http: `POST ${SCREEN}/type`,
    ...control,
    input: TypeOnScreen,
  }),
  'screen_viewer.open': operation({
    summary: 'Open a VNC connection to a screen. The WebSocket at …/screen/vnc does this for you.',
    http: `POST ${SCREEN}/viewers`,
    ...watch,
    output: ViewerOpened,
  }),
  'screen_viewer.read': operation({
    summary: 'Read from a VNC connection.',
    http: `GET ${VIEWER}`,
    ...watch,
    input: ReadViewer,
    output: ViewerBytes,
  }),
  'screen_viewer.write': operation({
    summary: 'Write to a VNC connection. Keys and the pointer are dropped unless you hold the screen.',
    http: `POST ${VIEWER}`,
    ...watch,
    input: WriteViewer,
  }),
  'screen_viewer.close': operation({
    summary: 'Close a VNC connection. That does not hand the screen back.',
    http: `DELETE ${VIEWER}`,
    ...watch,
    input: OfViewer,
  }),
};
