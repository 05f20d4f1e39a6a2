import { ActionIcon, Badge, Group, Text, TextInput, Tooltip } from '@mantine/core';
import { useHotkeys } from '@mantine/hooks';
import { ChartColumn, Hash, Inbox, Plug, Plus, Search, Settings, Store, Target } from 'lucide-react';
import { lazy, Suspense, useRef, useState, type ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { usePathname } from 'wouter/use-browser-location';
import type { ContactView } from '#lib/client';
import { isOwnTeam, useContacts } from '../api/contacts.js';
import { useAll, useRead } from '../api/queries.js';
import { useMay } from '../api/role.js';
import { speaker } from '../language/formats.js';
import { t } from '../language/language.js';
import { botPath, DEFAULT_TEAM, FATHER, roomPath, teamPath } from '../paths.js';
import { useShowsBots } from '../settings/preferences.js';
import { IconButton } from '../ui/buttons.js';
import { useDialog } from '../ui/dialog.js';
import { Face, Logo, NeedsYou, TeamFace, Tile } from '../ui/face.js';
import { ShowMore } from '../ui/show-more.js';

const NewBot = lazy(() => import('../bots/new-bot.js'));
const RoomForm = lazy(() => import('../rooms/room-form.js'));

function pathOf({ kind, team, name }: ContactView): string {
  return kind === 'team' ? teamPath(team) : (kind === 'room' ? roomPath : botPath)(team, name);
}

const landingOf = (contact: ContactView): string =>
  contact.kind === 'team' ? teamPath(contact.team, 'chat') : pathOf(contact);

function useIsAt(href: string): boolean {
  return `${usePathname()}/`.startsWith(`${href}/`);
}

export function Sidebar(): ReactNode {
  const waiting = useAll('inbox.list', { limit: 1000 }, { poll: true }).data?.length;
  const lacksModel = useRead('model.list', {}).data?.items.every(({ model }) => model === null);
  const [showsBots] = useShowsBots();
  const [mayOwn, mayChange] = [useMay('owner'), useMay('member')];
  const [dialog, open] = useDialog();
  const [, navigate] = useLocation();
  const [search, setSearch] = useState('');
  const searchBox = useRef<HTMLInputElement>(null);
  useHotkeys([['mod+K', () => searchBox.current?.focus()]], []);

  const wanted = search.trim().toLowerCase();
  const found = useContacts().filter(({ name, title }) => `${name} ${title ?? ''}`.toLowerCase().includes(wanted));
  const teams = found.filter(isOwnTeam);
  // A team's members are listed once somebody has talked to them, or looks for them.
  const isListed = ({ team, last, needs_you }: ContactView): boolean =>
    Boolean(wanted || team === DEFAULT_TEAM || last || needs_you);
  const bots = showsBots ? found.filter((one) => one.kind === 'bot' && isListed(one)) : [];
  const rooms = showsBots ? found.filter(({ kind }) => kind === 'room') : [];
  const openFirst = (): void => {
    const [first] = [...teams, ...bots, ...rooms];
    if (first) navigate(landingOf(first));
    setSearch('');
  };
  const add = (label: string, onClick: () => void): ReactNode => (
    <IconButton label={label} size="sm" onClick={onClick}>
      <Plus />
    </IconButton>
  );
  const none = (hint: string): string => (wanted ? t('Nothing matches.') : hint);

  return (
    <nav className="sidebar" aria-label={t('Sidebar')}>
      <Group gap={9} px={8} h={50} flex="none">
        <Logo />
        <Text component={Link} href="/" c="inherit" fw={600} mr="auto">
          Muster
        </Text>
        <Tooltip label={t('Build a team with Agent Father')}>
          <ActionIcon component={Link} href={FATHER} variant="default" aria-label={t('Build a team with Agent Father')}>
            <Plus />
          </ActionIcon>
        </Tooltip>
      </Group>
      <form action={openFirst}>
        <TextInput
          ref={searchBox}
          size="xs"
          mb={8}
          mx={2}
          leftSection={<Search />}
          aria-label={t('Find a team or a bot')}
          placeholder={t('Find a team or a bot')}
          value={search}
          onChange={({ target }) => setSearch(target.value)}
        />
      </form>
      <Place href="/inbox" icon={<Inbox />} label={t('Inbox')} count={waiting} />
      <Place href="/missions" icon={<Target />} label={t('Missions')} />
      <Place href="/marketplace" icon={<Store />} label={t('Marketplace')} />
      <div className="contacts">
        <List title={t('Teams')} contacts={teams} hint={none(t('Press + and tell Agent Father what you need.'))} />
        {showsBots && (
          <>
            <List title={t('Bots')} contacts={bots} hint={none(t('No bots yet.'))}>
              {mayOwn && add(t('New Agent'), () => open((close) => <NewBot team={DEFAULT_TEAM} onClose={close} />))}
            </List>
            <List title={t('Rooms')} contacts={rooms} hint={none(t('In a room, several bots talk with you in turn.'))}>
              {mayChange && add(t('New room'), () => open((close) => <RoomForm onClose={close} />))}
            </List>
          </>
        )}
      </div>
      {lacksModel && <Place href="/welcome" icon={<Plug />} label={t('Connect a model')} />}
      <Place href="/usage" icon={<ChartColumn />} label={t('Usage')} />
      <Place href="/settings" icon={<Settings />} label={t('Settings')} />
      <Suspense>{dialog}</Suspense>
    </nav>
  );
}

function Place({
  href,
  icon,
  label,
  count,
}: {
  href: string;
  icon: ReactNode;
  label: string;
  count?: number;
}): ReactNode {
  return (
    <Link href={href} className="place" aria-current={useIsAt(href) ? 'page' : undefined}>
      {icon}
      {label}
      {Boolean(count) && (
        <Badge color="yellow" ml="auto">
          {count}
        </Badge>
      )}
    </Link>
  );
}

function List({
  title,
  contacts,
  hint,
  children,
}: {
  title: string;
  contacts: ContactView[];
  hint: string;
  children?: ReactNode;
}): ReactNode {
  const empty = (
    <Text size="xs" c="dimmed" px={8}>
      {hint}
    </Text>
  );
  return (
    <div role="group" aria-label={title}>
      <Group justify="space-between" pl={8} pr={4} h={28} mt={10}>
        <Text size="xs" fw={500} c="dimmed">
          {title}
        </Text>
        {children}
      </Group>
      <ShowMore items={contacts} step={40} empty={empty}>
        {(contact) => <Contact key={`${contact.team}/${contact.thread}`} contact={contact} />}
      </ShowMore>
    </div>
  );
}

function Contact({ contact }: { contact: ContactView }): ReactNode {
  const { kind, name, team, title, description, avatar, father, last, unread, needs_you } = contact;
  const isHere = useIsAt(pathOf(contact));
  const said = last && `${last.author === name ? '' : `${speaker(last.author)}: `}${last.text.replace(/[*`#|]/g, '')}`;
  return (
    <Link href={landingOf(contact)} className="place contact" aria-current={isHere ? 'page' : undefined}>
      {kind === 'team' && <TeamFace name={name} size={30} />}
      {kind === 'bot' && <Face name={name} avatar={avatar} size={30} />}
      {kind === 'room' && (
        <Tile size={30}>
          <Hash />
        </Tile>
      )}
      <div className="one-line">
        <Text size="sm" fw={unread ? 650 : 500} c="var(--mantine-color-text)" lh={1.35} truncate>
          {father ? title : name}
          {kind === 'bot' && team !== DEFAULT_TEAM && (
            <Text span size="xs" c="dimmed" fw={400}>
              {' '}
              {team}
            </Text>
          )}
        </Text>
        <Text size="xs" fw={400} truncate>
          {said ?? description ?? title}
        </Text>
      </div>
      {needs_you && <NeedsYou />}
      {unread > 0 && !needs_you && (
        <Badge
          color="brand"
          variant="filled"
          radius="xl"
          role="img"
          aria-label={t('{{count}} unread', { count: unread })}
        >
          {unread > 99 ? '99+' : unread}
        </Badge>
      )}
    </Link>
  );
}
