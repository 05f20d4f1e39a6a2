import { Button, CopyButton, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { t } from '../language/language.js';
import { Sheet, type Closable } from './dialog.js';
import { Quiet, Verbatim } from './page.js';

export function SecretSheet({ title, secret, onClose }: Closable & { title: string; secret: string }): ReactNode {
  return (
    <Sheet title={title} onClose={onClose}>
      <Stack gap="sm">
        <Quiet>{t('Copy it now. It is not shown again.')}</Quiet>
        <Verbatim value={secret} />
        <CopyButton value={secret}>
          {({ copied, copy }) => <Button onClick={copy}>{copied ? t('Copied') : t('Copy')}</Button>}
        </CopyButton>
      </Stack>
    </Sheet>
  );
}
