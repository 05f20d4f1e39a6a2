import { Button, Text } from '@mantine/core';
import { CalendarClock, MessageCircle, UserRoundX } from 'lucide-react';
import { lazy, Suspense, type ComponentType, type ReactNode } from 'react';
import { useSearchParams } from 'wouter';
import type { AgentView, MemberView } from '#lib/client';
import { isNamed, useContacts } from '../api/contacts.js';
import { useTeam } from '../api/live-team.js';
import { useChange, useRead } from '../api/queries.js';
import { useMay } from '../api/role.js';
import { api } from '../api/session.js';
import { Composer } from '../chat/composer.js';
import { Conversation } from '../chat/conversation.js';
import { t, type Phrase } from '../language/language.js';
import { botPath, FATHER } from '../paths.js';
import { Face, Status } from '../ui/face.js';
import { Waiting } from '../ui/loaded.js';
import { Empty, PageHead, SidePanel } from '../ui/page.js';
import { BotMenu } from './bot-menu.js';
import { Routines } from './routines.js';
import { Sessions } from './sessions.js';

/** Views that take the place of a bot's chat, each a tab with an address under the bot's. A view may be lazy. */
const TABS: {
  tab: string;
  label: Phrase;
  isOffered: (bot: AgentView) => boolean;
  View: ComponentType<{ bot: MemberView }>;
}[] = [
  {
    tab: 'screen',
    label: 'Screen',
    isOffered: ({ profile }) => ['computer', 'computer_use', 'browser'].some((tool) => profile.tools?.includes(tool)),
    View: lazy(() => import('../screens/screen-view.js')),
  },
];

export default function BotPage({ name, tab }: { name: string; tab?: string }): ReactNode {
  const { name: team, members } = useTeam();
  const bot = members.find(isNamed(name));
  const view = useRead('agent.get', { team, agent: name }, { enabled: Boolean(bot) }).data;
  if (!bot) {
    return (
      <>
        <PageHead title={name} />
        <Empty
          icon={<UserRoundX />}
          title={t('There is no such bot')}
          hint={t('It may have been moved or deleted. Look for it in the sidebar.')}
        />
      </>
    );
  }
  const path = botPath(team, bot.name);
  const isFather = path === FATHER;
  const offered = TABS.filter(({ isOffered }) => view && isOffered(view));
  const chosen = offered.find((one) => one.tab === tab);
  const tabs = [
    { href: path, label: t('Chat'), current: !chosen },
    ...offered.map((one) => ({ href: `${path}/${one.tab}`, label: t(one.label), current: one === chosen })),
  ];
  const beside = (
    <>
      <Text size="sm" c="dimmed" maw={260} visibleFrom="sm" truncate>
        {!isFather && bot.title}
      </Text>
      <Status status={bot.status} />
    </>
  );
  return (
    <>
      <PageHead
        title={(isFather && bot.title) || bot.name}
        icon={<Face name={bot.name} avatar={bot.avatar} size={24} />}
        beside={beside}
        tabs={offered.length > 0 ? tabs : undefined}
      >
        {view && <BotMenu view={view} />}
      </PageHead>
      {chosen ? (
        <Suspense fallback={<Waiting />}>
          <chosen.View bot={bot} />
        </Suspense>
      ) : (
        <div className="split">
          <BotChat bot={bot} isFather={isFather} />
          <SidePanel title={t('Routines')} icon={<CalendarClock />}>
            <Routines agent={bot.name} />
            <Sessions agent={bot.name} />
          </SidePanel>
        </div>
      )}
    </>
  );
}

function BotChat({
  bot: { name: agent, title, description, thread: chat, turns },
  isFather,
}: {
  bot: MemberView;
  isFather: boolean;
}): ReactNode {
  const { name: team } = useTeam();
  const [params, setParams] = useSearchParams();
  const session = params.get('session') ?? undefined;
  const thread = session === undefined ? chat : `${chat.replace('@bot/', '@session/')}/${session}`;
  const others = useContacts().filter((one) => one.kind === 'bot' && one.thread !== chat);
  const [send, stop] = [useChange('bot.send'), useChange('agent.stop')];
  const mayTalk = useMay('member');
  const name = (isFather && title) || agent;
  const openers = isFather
    ? [t('Build a team that plans, writes and reviews articles.'), t('Build a team that answers customer questions.')]
    : [];
  return (
    <div className="column">
      <Conversation
        thread={thread}
        empty={
          <Empty
            icon={<MessageCircle />}
            title={t('Talk to {{name}}', { name })}
            hint={
              isFather
                ? t('Tell Agent Father what you need. Nothing is created until you allow it.')
                : (description ?? t('This conversation is kept for good.'))
            }
          >
            {mayTalk &&
              openers.map((text) => (
                <Button
                  key={text}
                  variant="default"
                  disabled={send.isPending}
                  onClick={() => send.mutate({ team, agent, session, text })}
                >
                  {text}
                </Button>
              ))}
          </Empty>
        }
      />
      {mayTalk && (
        <Composer
          place={`${team} ${thread}`}
          label={t('Message {{name}}', { name })}
          names={[...new Set(others.map((one) => one.name))]}
          send={async (message, options) => {
            const sent = await api().call('bot.send', { team, agent, session, ...message }, options);
            if (sent.session) setParams({ session: sent.session });
          }}
          stop={turns > 0 ? () => stop.mutate({ team, agent }) : undefined}
        />
      )}
    </div>
  );
}
