import { Stack, TextInput } from '@mantine/core';
import { Database, Hash } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLocation, useSearchParams } from 'wouter';
import { useTeam } from '../api/live-team.js';
import { t } from '../language/language.js';
import { threadPath } from '../paths.js';
import { SidePanel } from '../ui/page.js';
import { StatePanel } from './state-panel.js';
import { TeamChat } from './team-chat.js';

export default function ChatTab(): ReactNode {
  const { name } = useTeam();
  const [, navigate] = useLocation();
  const thread = useSearchParams()[0].get('thread') ?? 'main';
  return (
    <div className="split">
      <TeamChat thread={thread} />
      <SidePanel title={t('Team State')} icon={<Database />}>
        <Stack gap="lg" h="100%" justify="space-between">
          <StatePanel thread={thread} />
          <form
            key={thread}
            action={(form) => navigate(threadPath(name, (form.get('thread') as string).trim() || 'main'))}
          >
            <TextInput
              name="thread"
              size="xs"
              label={t('Thread')}
              description={t('Enter a name to open another conversation.')}
              leftSection={<Hash />}
              defaultValue={thread}
            />
          </form>
        </Stack>
      </SidePanel>
    </div>
  );
}
