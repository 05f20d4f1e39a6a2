import { Button } from '@mantine/core';
import { MessagesSquare } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTeam } from '../api/live-team.js';
import { useChange } from '../api/queries.js';
import { useMay } from '../api/role.js';
import { api } from '../api/session.js';
import { t } from '../language/language.js';
import { Empty } from '../ui/page.js';
import { Composer } from './composer.js';
import { Conversation } from './conversation.js';

export function TeamChat({ thread = 'main' }: { thread?: string }): ReactNode {
  const { name: team, members, entry = members[0]?.name, open_chains } = useTeam();
  const [post, stop] = [useChange('message.post'), useChange('team.stop')];
  const [mayPost, mayStop] = [useMay('service'), useMay('member')];
  const opener = t('Say briefly what this team can do for me.');
  return (
    <div className="column">
      <Conversation
        thread={thread}
        empty={
          <Empty
            icon={<MessagesSquare />}
            title={t('No messages yet')}
            hint={
              entry
                ? t('Your message goes to {{entry}}. Type @ to wake someone else.', { entry })
                : t('This team has no members. Add one in the graph.')
            }
          >
            {entry && mayPost && (
              <Button
                variant="default"
                loading={post.isPending}
                onClick={() => post.mutate({ team, thread, text: opener })}
              >
                {opener}
              </Button>
            )}
          </Empty>
        }
      />
      <Composer
        place={`${team} ${thread}`}
        label={t('Message {{name}}', { name: team })}
        names={[...members.map(({ name }) => name), 'all']}
        send={(message, options) => api().call('message.post', { team, thread, ...message }, options)}
        stop={mayStop && open_chains > 0 ? () => stop.mutate({ team }) : undefined}
      />
    </div>
  );
}
