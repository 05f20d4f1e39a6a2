import { Box, NavLink } from '@mantine/core';
import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useSearchParams } from 'wouter';
import { useTeam } from '../api/live-team.js';
import { useRead } from '../api/queries.js';
import { useMay } from '../api/role.js';
import { t } from '../language/language.js';
import { botPath, threadPath } from '../paths.js';
import { IconButton } from '../ui/buttons.js';
import { Quiet, Section } from '../ui/page.js';

export function Sessions({ agent }: { agent: string }): ReactNode {
  const { name: team } = useTeam();
  const sessions = useRead('session.list', { team, agent, limit: 20 }).data?.items ?? [];
  const [params, setParams] = useSearchParams();
  const current = params.get('session');
  const add = useMay('member') && (
    <IconButton label={t('New session')} onClick={() => setParams({ session: Date.now().toString(36) })}>
      <Plus />
    </IconButton>
  );
  return (
    <Box mt="xl">
      <Section title={t('Sessions')} action={add}>
        {sessions.length === 0 && current === null ? (
          <Quiet>{t('A session is a conversation apart, with a clean slate.')}</Quiet>
        ) : (
          <div>
            <NavLink
              component={Link}
              href={botPath(team, agent)}
              label="Bot Chat"
              active={current === null}
              bdrs="md"
            />
            {sessions.map(({ name, thread, last }) => (
              <NavLink
                key={thread}
                component={Link}
                href={threadPath(team, thread)}
                label={last?.text ?? name}
                noWrap
                active={current === name}
                bdrs="md"
              />
            ))}
          </div>
        )}
      </Section>
    </Box>
  );
}
