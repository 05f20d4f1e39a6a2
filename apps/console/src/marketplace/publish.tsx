import { Checkbox, Stack, Text, TextInput } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import type { PresetLine } from '#lib/client';
import { useRead } from '../api/queries.js';
import { api } from '../api/session.js';
import { t } from '../language/language.js';
import { presetPath } from '../paths.js';
import { FormDialog, useFields, type Closable } from '../ui/dialog.js';
import { Loaded } from '../ui/loaded.js';
import { Quiet, Verbatim } from '../ui/page.js';
import { Asks } from './asks.js';

export default function Publish({ team, onClose }: Closable & { team: string }): ReactNode {
  const { values, set, bind } = useFields({ name: team, memory: false });
  const [name] = useDebouncedValue(values.name.trim() || team, 250);
  const preview = useRead('preset.preview', { team, name, memory: values.memory }, { smooth: true });
  const [, navigate] = useLocation();
  const submit = async (): Promise<PresetLine> => {
    const isShown = preview.data && !preview.isPlaceholderData && name === values.name.trim();
    if (!isShown) throw new Error(t('The preview is not ready. Look at it, then try again.'));
    return api().call('preset.publish', { team, name, memory: values.memory, digest: preview.data.digest });
  };
  return (
    <FormDialog
      title={t('Publish {{name}}', { name: team })}
      action={t('Publish')}
      size="lg"
      onDone={(preset) => navigate(presetPath(preset.publisher, preset.name))}
      {...{ submit, onClose }}
    >
      <Quiet>{t('Every account on this server can then install a copy. Chat, state and credentials stay here.')}</Quiet>
      <TextInput label={t('Name')} required {...bind('name')} />
      <Checkbox
        label={t("Include the members' memory")}
        checked={values.memory}
        onChange={({ target }) => set({ memory: target.checked })}
      />
      <Loaded query={preview}>
        {({ asks, contents }) => (
          <Stack gap={6}>
            <Asks asks={asks} />
            <Text size="sm" fw={500} mt={6}>
              {t('Exactly what goes out')}
            </Text>
            <Verbatim value={contents} />
          </Stack>
        )}
      </Loaded>
    </FormDialog>
  );
}
