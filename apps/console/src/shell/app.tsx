import { Alert, Drawer } from '@mantine/core';
import { Unplug } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { usePathname } from 'wouter/use-browser-location';
import { MusterError } from '#lib/client';
import { Contacts } from '../api/contacts.js';
import { isOutage, useAll, useRead } from '../api/queries.js';
import { storedToken } from '../api/session.js';
import { t } from '../language/language.js';
import { Loaded } from '../ui/loaded.js';
import { OpenSidebar, useIsNarrow } from '../ui/page.js';
import { Pages } from './pages.js';
import { Sidebar } from './sidebar.js';
import { SignIn } from './sign-in.js';
import './shell.css';

export function App(): ReactNode {
  return storedToken() ? <Shell /> : <SignIn />;
}

function Shell(): ReactNode {
  const contacts = useAll('contact.list', { limit: 1000 }, { poll: true });
  const self = useRead('token.self', {}, { fixed: true });
  const path = usePathname();
  // The drawer belongs to the page on which it was opened, and so closes when a link in it is followed.
  const [openedOn, setOpenedOn] = useState<string>();
  if (openedOn !== undefined && openedOn !== path) setOpenedOn(undefined);
  const isNarrow = useIsNarrow();

  const { error } = contacts;
  if (error instanceof MusterError && ['unauthenticated', 'forbidden'].includes(error.code))
    return <SignIn refusal={error} />;
  return (
    <div className="shell">
      <Loaded query={{ data: self.data && contacts.data, error: error ?? self.error }}>
        {(all) => (
          <Contacts value={all}>
            <a className="skip" href="#page">
              {t('Skip to the page')}
            </a>
            {isNarrow ? (
              <Drawer.Root
                opened={openedOn === path}
                onClose={() => setOpenedOn(undefined)}
                position="left"
                size={290}
                lockScroll={false}
              >
                <Drawer.Overlay opacity={0.6} />
                <Drawer.Content aria-label={t('Sidebar')} bg="var(--frame)">
                  <Sidebar />
                </Drawer.Content>
              </Drawer.Root>
            ) : (
              <Sidebar />
            )}
            <main id="page" className="column" tabIndex={-1}>
              {isOutage(error) && (
                <Alert color="yellow" radius={0} py={6} icon={<Unplug />} flex="none">
                  {t('The server does not answer. This page catches up by itself when it is back.')}
                </Alert>
              )}
              <OpenSidebar value={() => setOpenedOn(path)}>
                <Pages path={path} />
              </OpenSidebar>
            </main>
          </Contacts>
        )}
      </Loaded>
    </div>
  );
}
