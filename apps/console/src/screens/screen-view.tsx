import { Alert, Button, Group, Text, TextInput } from '@mantine/core';
import { Hand, MonitorOff } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { MemberView, OfScreen, ScreenView } from '#lib/client';
import { useTeam } from '../api/live-team.js';
import { useChange, useRead } from '../api/queries.js';
import { useMay } from '../api/role.js';
import { t } from '../language/language.js';
import { Failure, Loaded, Waiting } from '../ui/loaded.js';
import { Empty, Quiet } from '../ui/page.js';
import { LivePicture } from './live-picture.js';
import './screens.css';

export default function ScreenTab({ bot }: { bot: MemberView }): ReactNode {
  const screen = { team: useTeam().name, agent: bot.name };
  // Starting and stopping are not among the team's events.
  const query = useRead('screen.get', screen, { poll: true });
  return (
    <Loaded query={query}>
      {(view) => (
        <div className="screen">
          <Controls screen={screen} view={view} />
          {view.requests.map((request, at) => (
            <Alert key={at} color="yellow" icon={<Hand />} p="sm" flex="none">
              {t('{{name}} asks: {{request}}', { name: view.agent, request })}
            </Alert>
          ))}
          {view.state === 'running' && <LivePicture key={view.agent} {...screen} isYours={view.yours} />}
          {view.state === 'starting' && <Waiting />}
          {(view.state === 'off' || view.state === 'headless') && <Off screen={screen} view={view} />}
          {view.state === 'running' && view.yours && <Typing screen={screen} />}
          {view.refused_hosts.length > 0 && (
            <Quiet>
              {t('Kept from {{hosts}}. To allow a site, add it to hosts in the team file.', {
                hosts: view.refused_hosts.join(', '),
              })}
            </Quiet>
          )}
        </div>
      )}
    </Loaded>
  );
}

interface Props {
  screen: OfScreen;
  view: ScreenView;
}

function standing({ agent: name, yours, held_by, state, reserved }: ScreenView): string {
  if (yours) return t('You hold the screen. {{name}} cannot see or use it until you hand it back.', { name });
  if (held_by !== undefined) return t('{{name}} holds the screen.', { name: held_by });
  if (reserved) return t("This screen is on the server's host, where only the operator can start it or take it over.");
  return state === 'running' ? t('You are watching. Take over to use the mouse and keyboard.') : '';
}

function Controls({ screen, view }: Props): ReactNode {
  const [take, handBack, stop] = [
    useChange('screen.take_over'),
    useChange('screen.hand_back'),
    useChange('screen.stop'),
  ];
  const may = useMay('member');
  return (
    <Group gap={8}>
      <Text size="sm" flex="1 1 240px" role="status">
        {standing(view)}
      </Text>
      {may && view.state !== 'off' && (
        <Button variant="default" loading={stop.isPending} onClick={() => stop.mutate(screen)}>
          {t('Stop the screen')}
        </Button>
      )}
      {may && (view.held_by !== undefined || view.requests.length > 0) && (
        <Button
          variant={view.yours ? 'filled' : 'default'}
          loading={handBack.isPending}
          onClick={() => handBack.mutate(screen)}
        >
          {t('Hand back')}
        </Button>
      )}
      {may && !view.yours && !view.reserved && (
        <Button loading={take.isPending} onClick={() => take.mutate(screen)}>
          {t('Take over')}
        </Button>
      )}
    </Group>
  );
}

function Off({ screen, view }: Props): ReactNode {
  const start = useChange('screen.start');
  const problem = useRead('screen.check', screen, { fixed: true }).data?.problem;
  const hint =
    view.state === 'headless'
      ? t('Its browser runs without one, and moves to the screen when that starts.')
      : t('Its browser keeps its logins while it is off.');
  return (
    <Empty icon={<MonitorOff />} title={t('The screen is off')} hint={hint}>
      <Failure error={problem ? new Error(problem) : null} />
      {useMay('member') && !view.reserved && (
        <Button variant="default" loading={start.isPending} onClick={() => start.mutate(screen)}>
          {t('Start the screen')}
        </Button>
      )}
    </Empty>
  );
}

/** VNC carries single keys, so what an input method composes or a password manager pastes goes this way. */
function Typing({ screen }: { screen: OfScreen }): ReactNode {
  const [text, setText] = useState('');
  const type = useChange('screen.type', { onDone: () => setText('') });
  const label = t('Paste or write text in any language. It is not logged.');
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        if (text && !type.isPending) type.mutate({ ...screen, text });
      }}
    >
      <Group gap={8} wrap="nowrap">
        <TextInput
          flex={1}
          aria-label={label}
          placeholder={label}
          autoComplete="off"
          spellCheck={false}
          maxLength={2000}
          value={text}
          onChange={(event) => setText(event.currentTarget.value)}
        />
        <Button type="submit" variant="default" loading={type.isPending} disabled={!text}>
          {t('Type on the screen')}
        </Button>
      </Group>
    </form>
  );
}
