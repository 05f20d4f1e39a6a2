import { Anchor } from '@mantine/core';
import { Download, FileText } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTeam } from '../api/live-team.js';
import { useAct, useQueried } from '../api/queries.js';
import { api } from '../api/session.js';
import { t } from '../language/language.js';
import { IconButton } from '../ui/buttons.js';
import { Sheet, useDialog, type Closable } from '../ui/dialog.js';
import { download } from '../ui/download.js';
import { Row } from '../ui/listing.js';
import { Loaded } from '../ui/loaded.js';
import { Markdown } from '../ui/markdown.js';
import { Quiet, Verbatim } from '../ui/page.js';
import { fromBase64, readParts } from './transfer.js';

/** A file of the team's workspace, to read or to download. */
export function FileRow({
  path,
  about,
  children,
}: {
  path: string;
  about?: ReactNode;
  children?: ReactNode;
}): ReactNode {
  const { name: team } = useTeam();
  const [dialog, open] = useDialog();
  const save = useAct(async () =>
    download(
      path.replace(/.*\//, ''),
      await readParts((offset) => api().call('workspace.read', { team, path, offset })),
    ),
  );
  const title = (
    <Anchor
      component="button"
      c="inherit"
      ta="start"
      inherit
      onClick={() => open((close) => <Preview path={path} onClose={close} />)}
    >
      {path}
    </Anchor>
  );
  return (
    <Row icon={<FileText />} title={title} about={about}>
      <IconButton label={t('Download {{name}}', { name: path })} loading={save.isPending} onClick={() => save.mutate()}>
        <Download />
      </IconButton>
      {children}
      {dialog}
    </Row>
  );
}

function Preview({ path, onClose }: Closable & { path: string }): ReactNode {
  const { name: team } = useTeam();
  const file = useQueried(['preview', { team, path }], async (signal) => {
    const { data, next } = await api().call('workspace.read', { team, path }, { signal });
    return { text: await new Blob([fromBase64(data)]).text(), isWhole: next === null };
  });
  return (
    <Sheet title={path} size="xl" onClose={onClose}>
      <Loaded query={file}>
        {({ text, isWhole }) => {
          if (!isWhole || text.includes('\0'))
            return <Quiet>{t('This file is large, or is not text. Download it to see it.')}</Quiet>;
          return path.endsWith('.md') ? <Markdown text={text} /> : <Verbatim value={text} />;
        }}
      </Loaded>
    </Sheet>
  );
}
