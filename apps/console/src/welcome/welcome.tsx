import { Badge, Button, Group, Stack, Text, ThemeIcon, Title } from '@mantine/core';
import { Check, Play, Plug, Sparkles } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import type { TeamFile } from '#lib/client';
import { isOwnTeam, useContacts } from '../api/contacts.js';
import { useAct, useRead } from '../api/queries.js';
import { useMay } from '../api/role.js';
import { api } from '../api/session.js';
import { t } from '../language/language.js';
import { FATHER, teamPath } from '../paths.js';
import { ConnectModel } from '../settings/connect-model.js';
import { useDialog } from '../ui/dialog.js';
import { Logo } from '../ui/face.js';
import { Loaded } from '../ui/loaded.js';
import { PageBody, PageHead, Quiet } from '../ui/page.js';

/** examples/newsroom.yaml, put in by the build. */
declare const EXAMPLE_TEAM: TeamFile;

export default function Welcome(): ReactNode {
  const models = useRead('model.list', {});
  const model = models.data?.items.find(({ alias }) => alias === 'default')?.model;
  const hasModel = Boolean(model) && model !== 'scripted';
  const hasExample = useContacts().some((contact) => isOwnTeam(contact) && contact.name === EXAMPLE_TEAM.name);
  const [mayOwn, mayPost] = [useMay('owner'), useMay('service')];
  const [dialog, open] = useDialog();
  const [, navigate] = useLocation();
  const tryExample = useAct(async () => {
    if (!hasExample) await api().call('team.apply', { ...EXAMPLE_TEAM, only_new: true });
    // The graph posts it once it is watching, so that no hand-off is missed.
    navigate(teamPath(EXAMPLE_TEAM.name, 'graph'), { state: { say: t('Write a short piece on EV batteries') } });
  });
  return (
    <>
      <PageHead title={t('Welcome')} />
      <Loaded query={models}>
        {() => (
          <PageBody>
            <Stack maw={640} w="100%" mx="auto" mt="6vh" gap="sm">
              <Logo size={44} />
              <Title order={2} size="h1" mt="xs">
                {t('Put a team of agents to work')}
              </Title>
              <Text c="dimmed" mb="sm">
                {t(
                  'Agents wake each other with @mentions. You watch it happen, approve what matters, and can replay every step.',
                )}
              </Text>
              <Step
                icon={<Play />}
                title={t('See a team at work')}
                about={
                  hasModel
                    ? t('An editor, a researcher and a writer turn a request into a short piece.')
                    : t('An editor, a researcher and a writer play a script. It needs no model and no key.')
                }
              >
                <Button
                  disabled={hasExample ? !mayPost : !mayOwn}
                  loading={tryExample.isPending}
                  onClick={() => tryExample.mutate()}
                >
                  {t('Try the example')}
                </Button>
              </Step>
              <Step
                icon={<Plug />}
                title={t('Connect a model')}
                about={t('Anthropic, OpenAI, Google, or a compatible endpoint such as Ollama.')}
              >
                {hasModel ? (
                  <Badge color="green" size="lg" maw={240} leftSection={<Check />}>
                    {model}
                  </Badge>
                ) : (
                  <Button
                    variant="default"
                    disabled={!mayOwn}
                    onClick={() => open((close) => <ConnectModel onClose={close} />)}
                  >
                    {t('Connect')}
                  </Button>
                )}
              </Step>
              <Step
                icon={<Sparkles />}
                title={t('Build your own team')}
                about={t('Tell Agent Father what you need. Nothing is created until you allow it.')}
              >
                <Button variant="default" component={Link} href={FATHER}>
                  {t('Ask Agent Father')}
                </Button>
              </Step>
            </Stack>
          </PageBody>
        )}
      </Loaded>
      {dialog}
    </>
  );
}

function Step({
  icon,
  title,
  about,
  children,
}: {
  icon: ReactNode;
  title: string;
  about: string;
  children: ReactNode;
}): ReactNode {
  return (
    <Group className="card" p="md">
      <ThemeIcon variant="light" size={36}>
        {icon}
      </ThemeIcon>
      <div style={{ flex: '1 1 200px' }}>
        <Text fw={600}>{title}</Text>
        <Quiet>{about}</Quiet>
      </div>
      {children}
    </Group>
  );
}
