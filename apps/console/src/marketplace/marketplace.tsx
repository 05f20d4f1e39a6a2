import { Badge, Button, FileButton, Group, Stack, Text, TextInput } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { Search, Store, Upload } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { useAct, useAll } from '../api/queries.js';
import { useMay } from '../api/role.js';
import { api } from '../api/session.js';
import { upload } from '../files/transfer.js';
import { t } from '../language/language.js';
import { presetPath } from '../paths.js';
import { TeamFace } from '../ui/face.js';
import { Loaded } from '../ui/loaded.js';
import { Empty, PageBody, PageHead, Quiet } from '../ui/page.js';
import { ShowMore } from '../ui/show-more.js';

export default function Marketplace(): ReactNode {
  const [typed, setTyped] = useState('');
  const [search] = useDebouncedValue(typed.trim(), 200);
  const presets = useAll('preset.list', { search: search || undefined }, { smooth: true });
  const [, navigate] = useLocation();
  const take = useAct(async (file: File) => api().call('preset.import', { upload: await upload(file) }), {
    onDone: ({ publisher, name }) => navigate(presetPath(publisher, name)),
  });
  const empty = (
    <Empty
      icon={<Store />}
      title={search ? t('Nothing matches.') : t('No presets yet')}
      hint={t('Open a team and press Publish, and every account on this server can install it.')}
    />
  );
  return (
    <>
      <PageHead title={t('Marketplace')}>
        {useMay('owner') && (
          <FileButton onChange={(file) => file && take.mutate(file)}>
            {(props) => (
              <Button variant="default" leftSection={<Upload />} loading={take.isPending} {...props}>
                {t('Import a file')}
              </Button>
            )}
          </FileButton>
        )}
      </PageHead>
      <PageBody>
        <TextInput
          leftSection={<Search />}
          aria-label={t('Search the presets')}
          placeholder={t('Search the presets')}
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
        <Loaded query={presets}>
          {(all) => (
            <div className={all.length > 0 ? 'cards' : undefined}>
              <ShowMore items={all} step={60} empty={empty}>
                {({ publisher, name, version, description, members, own }) => (
                  <Link key={`${publisher}/${name}`} href={presetPath(publisher, name)} className="card">
                    <Stack gap="xs" p="md" h="100%">
                      <Group gap="sm" wrap="nowrap">
                        <TeamFace name={name} size={36} />
                        <div className="one-line">
                          <Text fw={600} truncate>
                            {name}
                          </Text>
                          <Text size="xs" c="dimmed" truncate>
                            {publisher} · v{version}
                          </Text>
                        </div>
                        {own && <Badge ml="auto">{t('yours')}</Badge>}
                      </Group>
                      <Text size="sm" lineClamp={3} mb="auto">
                        {description}
                      </Text>
                      <Quiet oneLine>{members.join(' · ')}</Quiet>
                    </Stack>
                  </Link>
                )}
              </ShowMore>
            </div>
          )}
        </Loaded>
      </PageBody>
    </>
  );
}
