import { Badge, Box, Button, Group, Text } from '@mantine/core';
import { Hash, MessagesSquare, Users, Volume2, VolumeX } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import type { RoomView } from '#lib/client';
import { useTeam } from '../api/live-team.js';
import { useAll, useChange, useRead } from '../api/queries.js';
import { useMay } from '../api/role.js';
import { api } from '../api/session.js';
import { BotFace } from '../bots/bot-face.js';
import { Composer } from '../chat/composer.js';
import { Conversation } from '../chat/conversation.js';
import { isSeatIn } from '../inbox/places.js';
import { t } from '../language/language.js';
import { IconButton } from '../ui/buttons.js';
import { useDialog } from '../ui/dialog.js';
import { Status } from '../ui/face.js';
import { DeleteButton } from '../ui/listing.js';
import { Empty, LoadedPage, PageHead, Quiet, Section, SidePanel } from '../ui/page.js';
import RoomForm from './room-form.js';

export default function RoomPage({ name }: { name: string }): ReactNode {
  return (
    <LoadedPage title={name} query={useRead('room.get', { team: useTeam().name, room: name })}>
      {(room) => <Room view={room} />}
    </LoadedPage>
  );
}

function Room({ view }: { view: RoomView }): ReactNode {
  const { team, name: room, thread, description, members, running, rounds } = view;
  const gates = useAll('approval.list', { limit: 1000 }, { enabled: Boolean(running), poll: true }).data ?? [];
  const stop = useChange('chain.stop');
  const [dialog, open] = useDialog();
  const [, navigate] = useLocation();
  const turn = running && (
    <Status
      status="working"
      detail={t('{{name}} has the turn · round {{round}} of {{rounds}}', {
        name: running.speaker,
        round: running.round,
        rounds,
      })}
    />
  );
  return (
    <>
      <PageHead title={room} icon={<Hash />} beside={<Box visibleFrom="sm">{turn}</Box>}>
        {useMay('member') && (
          <>
            <Button variant="default" onClick={() => open((close) => <RoomForm room={view} onClose={close} />)}>
              {t('Edit')}
            </Button>
            <DeleteButton
              name={room}
              warning={t('Its rounds stop. The bots stay.')}
              submit={() => api().call('room.delete', { team, room })}
              onDone={() => navigate('/inbox')}
            />
          </>
        )}
      </PageHead>
      <div className="split">
        <div className="column">
          <Conversation
            thread={thread}
            elsewhere={{
              busy: running ? [running.speaker] : [],
              gates: running ? gates.filter((gate) => isSeatIn(view, gate.thread)) : [],
            }}
            empty={
              <Empty
                icon={<MessagesSquare />}
                title={t('No messages yet')}
                hint={t('Write to everyone, or name bots with @. They answer one after another.')}
              />
            }
          />
          <Composer
            place={`${team} ${thread}`}
            label={t('Message {{name}}', { name: room })}
            names={[...members, 'all']}
            send={(message, options) => api().call('room.post', { team, room, ...message }, options)}
            stop={running && (() => stop.mutate({ team, chain: running.chain }))}
          />
        </div>
        <SidePanel title={t('Seats')} icon={<Users />}>
          <Section title={t('Seats')} about={description}>
            {members.map((address) => (
              <Seat key={address} address={address} view={view} />
            ))}
            <Quiet>{t('A stopped bot stays quiet until you name it again.')}</Quiet>
          </Section>
        </SidePanel>
      </div>
      {dialog}
    </>
  );
}

function Seat({
  address,
  view: { team, name: room, stopped, running },
}: {
  address: string;
  view: RoomView;
}): ReactNode {
  const post = useChange('room.post');
  const isStopped = stopped.includes(address);
  return (
    <Group gap={8} wrap="nowrap" role="group" aria-label={address}>
      <BotFace address={address} size={28} />
      <Text size="sm" fw={500} mr="auto" truncate>
        {address}
      </Text>
      {running?.speaker === address && <Badge color="green">{t('has the turn')}</Badge>}
      {isStopped && <Badge color="red">{t('stopped')}</Badge>}
      {useMay('service') && (
        <IconButton
          label={t(isStopped ? 'Let {{name}} speak' : 'Stop {{name}}', { name: address })}
          onClick={() => post.mutate({ team, room, text: isStopped ? `@${address}` : `stop @${address}` })}
        >
          {isStopped ? <Volume2 /> : <VolumeX />}
        </IconButton>
      )}
    </Group>
  );
}
