import { Button, Group } from '@mantine/core';
import { Paperclip } from 'lucide-react';
import type { ReactNode } from 'react';
import type { AttachmentView } from '#lib/client';
import { useTeam } from '../api/live-team.js';
import { useAct } from '../api/queries.js';
import { api } from '../api/session.js';
import { fromBase64, sizeText } from '../files/transfer.js';
import { download } from '../ui/download.js';

export function Attachments({ files }: { files: AttachmentView[] }): ReactNode {
  const { name: team } = useTeam();
  const save = useAct(async ({ name, parts }: AttachmentView) => {
    const bytes = [];
    for (const part of parts) bytes.push(fromBase64((await api().call('attachment.read', { team, part })).data));
    download(name, bytes);
  });
  return (
    <Group gap={6} mt={5}>
      {files.map((file, at) => (
        <Button key={at} variant="default" leftSection={<Paperclip />} onClick={() => save.mutate(file)}>
          {file.name} · {sizeText(file.size)}
        </Button>
      ))}
    </Group>
  );
}
