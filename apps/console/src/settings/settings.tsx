import { Button, NativeSelect, Switch, useMantineColorScheme, type MantineColorScheme } from '@mantine/core';
import type { ReactNode } from 'react';
import { useRead } from '../api/queries.js';
import { useMay } from '../api/role.js';
import { signOut } from '../api/session.js';
import { chooseLanguage, language, LANGUAGES, t, type Language, type Phrase } from '../language/language.js';
import { Row } from '../ui/listing.js';
import { PageBody, PageHead, Section } from '../ui/page.js';
import { Credentials } from './credentials.js';
import { Models } from './models.js';
import { Peers } from './peers.js';
import { useShowsBots } from './preferences.js';
import { ROLES, Tokens } from './tokens.js';
import { Webhooks } from './webhooks.js';

const TABS: { path: string; label: Phrase; Tab: () => ReactNode; isOwners?: boolean }[] = [
  { path: '', label: 'General', Tab: General },
  { path: 'models', label: 'Models', Tab: Models },
  { path: 'credentials', label: 'Credentials', Tab: Credentials },
  { path: 'webhooks', label: 'Webhooks', Tab: Webhooks, isOwners: true },
  { path: 'peers', label: 'Peers', Tab: Peers, isOwners: true },
  { path: 'tokens', label: 'Tokens', Tab: Tokens, isOwners: true },
];

export default function Settings({ tab = '' }: { tab?: string }): ReactNode {
  const mayOwn = useMay('owner');
  const tabs = TABS.filter(({ isOwners }) => mayOwn || !isOwners);
  const Tab = tabs.find(({ path }) => path === tab)?.Tab ?? General;
  return (
    <>
      <PageHead
        title={t('Settings')}
        tabs={tabs.map(({ path, label }) => ({ href: `/settings/${path}`, label: t(label), current: path === tab }))}
      />
      <PageBody>
        <Tab />
      </PageBody>
    </>
  );
}

function General(): ReactNode {
  const { colorScheme, setColorScheme } = useMantineColorScheme({ keepTransitions: true });
  const [showsBots, setShowsBots] = useShowsBots();
  const self = useRead('token.self', {}, { fixed: true }).data;
  const schemes = [
    { value: 'auto', label: t('As the system') },
    { value: 'light', label: t('Light') },
    { value: 'dark', label: t('Dark') },
  ];
  return (
    <>
      <Section title={t('In this browser')}>
        <div className="card rows">
          <Row title={t('Language')}>
            <NativeSelect
              size="xs"
              w={150}
              aria-label={t('Language')}
              data={Object.entries(LANGUAGES).map(([value, label]) => ({ value, label }))}
              value={language}
              onChange={({ target }) => chooseLanguage(target.value as Language)}
            />
          </Row>
          <Row title={t('Appearance')}>
            <NativeSelect
              size="xs"
              w={150}
              aria-label={t('Appearance')}
              data={schemes}
              value={colorScheme}
              onChange={({ target }) => setColorScheme(target.value as MantineColorScheme)}
            />
          </Row>
          <Row title={t('Show bots and rooms')} about={t('Hiding them deletes nothing, and routines keep running.')}>
            <Switch
              aria-label={t('Show bots and rooms')}
              checked={showsBots}
              onChange={({ target }) => setShowsBots(target.checked)}
            />
          </Row>
        </div>
      </Section>
      <Section title={t('Account')}>
        <div className="card rows">
          <Row title={t('Signed in as {{name}}', { name: self?.name ?? '' })} about={self && t(ROLES[self.role])}>
            <Button variant="default" onClick={signOut}>
              {t('Sign out')}
            </Button>
          </Row>
          <Row title="API" about={t('All that the console does, a program can do too.')}>
            <Button variant="default" component="a" href="/docs" target="_blank">
              {t('Open the reference')}
            </Button>
          </Row>
        </div>
      </Section>
    </>
  );
}
