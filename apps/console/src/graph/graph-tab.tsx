import { Button } from '@mantine/core';
import { Check, Pencil } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import { useLocation } from 'wouter';
import type { EdgeFile, MemberView } from '#lib/client';
import { useTeam } from '../api/live-team.js';
import { useChange } from '../api/queries.js';
import { useMay } from '../api/role.js';
import { TeamChat } from '../chat/team-chat.js';
import { duration, relative } from '../language/formats.js';
import { t } from '../language/language.js';
import { botPath } from '../paths.js';
import { useDialog } from '../ui/dialog.js';
import { useNow } from '../ui/time.js';
import { Canvas, type Card } from './canvas.js';
import { EdgeForm, GraphEditor } from './editor.js';
import { useLastAnswers } from './last-answers.js';
import { linkKey, type Link } from './layout.js';
import { usePulses } from './pulses.js';

export default function GraphTab(): ReactNode {
  const { name: team, members, edges, entry } = useTeam();
  const [pulses, answers, now] = [usePulses(), useLastAnswers(), useNow(4000)];
  // While it is edited, the graph keeps the shape that it had.
  const [frozen, setFrozen] = useState<EdgeFile[]>();
  const [dialog, open] = useDialog();
  const [, navigate] = useLocation();
  const draw = useChange('edge.set');
  const { mutate: post } = useChange('message.post');
  useEffect(() => {
    const { say } = (history.state ?? {}) as { say?: string };
    if (!say) return;
    history.replaceState(null, '');
    post({ team, text: say });
  }, [post, team]);

  const cardOf = ({ name, avatar, status }: MemberView): Card => {
    const last = status === 'idle' ? answers.get(name) : undefined;
    return { name, avatar, status, detail: last && `${relative(last.time, now)} · ${duration(last.took)}` };
  };
  const find = (link: Link): EdgeFile | undefined => edges.find((edge) => linkKey(edge) === linkKey(link));
  const pick = (link?: Link): void => open((close) => <EdgeForm edge={link && find(link)} onClose={close} />);
  return (
    <div className="split">
      <div className="column">
        <Canvas
          cards={members.map(cardOf)}
          {...{ edges, entry, pulses }}
          shape={frozen}
          onOpen={(member) => navigate(botPath(team, member))}
          editing={frozen && { pick, draw: (link) => (find(link) ? pick(link) : draw.mutate({ team, ...link })) }}
        />
        {useMay('owner') && (
          <Button
            pos="absolute"
            top={12}
            right={12}
            variant={frozen ? 'filled' : 'default'}
            leftSection={frozen ? <Check /> : <Pencil />}
            onClick={() => setFrozen(frozen ? undefined : edges)}
          >
            {frozen ? t('Done') : t('Edit')}
          </Button>
        )}
      </div>
      <section className="side wide" aria-label={frozen ? t('Edit') : t('Chat')}>
        {frozen ? <GraphEditor pick={pick} /> : <TeamChat />}
      </section>
      {dialog}
    </div>
  );
}
