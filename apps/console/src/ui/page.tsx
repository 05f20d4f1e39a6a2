import { Burger, Drawer, EmptyState, Group, Stack, Text, Title } from '@mantine/core';
import { useDocumentTitle, useMediaQuery } from '@mantine/hooks';
import { createContext, use, useState, type ReactNode } from 'react';
import { Link } from 'wouter';
import { t } from '../language/language.js';
import { IconButton } from './buttons.js';
import { hasFailed, Loaded, type LoadedProps } from './loaded.js';

export const OpenSidebar = createContext(() => {});

export const useIsNarrow = (): boolean => useMediaQuery('(max-width: 62em)', false, { getInitialValueInEffect: false });

interface HeadProps {
  title: string;
  icon?: ReactNode;
  beside?: ReactNode;
  tabs?: { href: string; label: string; current: boolean }[];
  /** Its actions. */
  children?: ReactNode;
}

export function PageHead({ title, icon, beside, tabs, children }: HeadProps): ReactNode {
  const openSidebar = use(OpenSidebar);
  useDocumentTitle(`${title} · Muster`);
  return (
    <header className="page-head">
      <Burger size="sm" hiddenFrom="md" onClick={openSidebar} aria-label={t('Open the sidebar')} />
      {icon}
      <h1 className="one-line">{title}</h1>
      {beside}
      {tabs && (
        <nav className="page-tabs" aria-label={title}>
          {tabs.map(({ href, label, current }) => (
            <Link key={href} href={href} aria-current={current ? 'page' : undefined}>
              {label}
            </Link>
          ))}
        </nav>
      )}
      <Group gap={6} ml="auto" py={6} wrap="nowrap">
        {children}
      </Group>
    </header>
  );
}

/** A page whose head comes with its data. If that fails it still has one, and so a way to the sidebar. */
export function LoadedPage<Data>({ title, ...loaded }: LoadedProps<Data> & { title: string }): ReactNode {
  return (
    <>
      {hasFailed(loaded.query) && <PageHead title={title} />}
      <Loaded {...loaded} />
    </>
  );
}

export function PageBody({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="page-body" tabIndex={0}>
      <Stack gap={28}>{children}</Stack>
    </div>
  );
}

interface SectionProps {
  title: string;
  about?: string;
  action?: ReactNode;
  children: ReactNode;
}

export function Section({ title, about, action, children }: SectionProps): ReactNode {
  return (
    <Stack component="section" aria-label={title} gap={10}>
      <Group justify="space-between" wrap="nowrap" align={about ? 'end' : 'center'}>
        <div>
          <Title order={2}>{title}</Title>
          {about && <Quiet>{about}</Quiet>}
        </div>
        {action && <div style={{ flex: 'none' }}>{action}</div>}
      </Group>
      {children}
    </Stack>
  );
}

/** A panel beside a conversation. On a narrow screen it is a drawer behind a button. */
export function SidePanel({
  title,
  icon,
  children,
}: {
  title: string;
  icon: ReactNode;
  children: ReactNode;
}): ReactNode {
  const [isOpen, setOpen] = useState(false);
  if (!useIsNarrow()) {
    return (
      <aside className="side" aria-label={title}>
        <div className="side-body" tabIndex={0}>
          {children}
        </div>
      </aside>
    );
  }
  return (
    <>
      <IconButton label={title} variant="default" pos="absolute" top={8} right={12} onClick={() => setOpen(true)}>
        {icon}
      </IconButton>
      <Drawer.Root opened={isOpen} onClose={() => setOpen(false)} position="right" size={320} lockScroll={false}>
        <Drawer.Overlay opacity={0.6} />
        <Drawer.Content aria-label={title}>
          <Drawer.CloseButton aria-label={t('Close')} display="flex" mt="xs" mr="md" />
          <Drawer.Body>{children}</Drawer.Body>
        </Drawer.Content>
      </Drawer.Root>
    </>
  );
}

export function Quiet({ children, oneLine }: { children: ReactNode; oneLine?: boolean }): ReactNode {
  return (
    <Text size="sm" c="dimmed" truncate={oneLine}>
      {children}
    </Text>
  );
}

interface EmptyProps {
  icon: ReactNode;
  title: string;
  hint: string;
  children?: ReactNode;
}

export function Empty({ icon, title, hint, children }: EmptyProps): ReactNode {
  return (
    <EmptyState
      size="sm"
      variant="light"
      icon={icon}
      title={title}
      description={hint}
      maw={400}
      m="auto"
      py={36}
      px="md"
    >
      {children && <EmptyState.Actions style={{ justifyContent: 'center' }}>{children}</EmptyState.Actions>}
    </EmptyState>
  );
}

export function Verbatim({ value }: { value: unknown }): ReactNode {
  return (
    <pre className="verbatim" tabIndex={0}>
      {typeof value === 'string' ? value : JSON.stringify(value, null, 2)}
    </pre>
  );
}
