import { Button, FileButton } from '@mantine/core';
import { Upload } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTeam } from '../api/live-team.js';
import { useAct, useAll } from '../api/queries.js';
import { useMay } from '../api/role.js';
import { api } from '../api/session.js';
import { dayAndClock } from '../language/formats.js';
import { t } from '../language/language.js';
import { DeleteButton, Listing } from '../ui/listing.js';
import { PageBody, Section } from '../ui/page.js';
import { FileRow } from './file-row.js';
import { sizeText, upload } from './transfer.js';

export default function FilesTab(): ReactNode {
  const { name: team } = useTeam();
  const entries = useAll('workspace.list', { team, limit: 1000 });
  const files = entries.data?.filter(({ type }) => type === 'file');
  const mayChange = useMay('member');
  const put = useAct(async (file: File) => {
    const path = file.name;
    if (files?.some((other) => other.path === path))
      throw new Error(t('There is already a file named {{name}}. Delete it first.', { name: path }));
    await api().call('workspace.write', { team, path, upload: await upload(file) });
  });
  const add = mayChange && (
    <FileButton onChange={(file) => file && put.mutate(file)}>
      {(props) => (
        <Button variant="default" leftSection={<Upload />} loading={put.isPending} {...props}>
          {t('Add a file')}
        </Button>
      )}
    </FileButton>
  );
  return (
    <PageBody>
      <Section title={t('Workspace')} action={add}>
        <Listing
          query={{ ...entries, data: files }}
          hint={t('No files yet. Members with the files or terminal tools work in this folder.')}
        >
          {({ path, size, modified }) => (
            <FileRow key={path} path={path} about={`${sizeText(size)} · ${dayAndClock(modified)}`}>
              {mayChange && (
                <DeleteButton
                  name={path}
                  warning={t('This cannot be undone.')}
                  submit={() => api().call('workspace.delete', { team, path })}
                />
              )}
            </FileRow>
          )}
        </Listing>
      </Section>
    </PageBody>
  );
}
