import { Group, NativeSelect, PasswordInput, Stack, Text, TextInput } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { CircleCheck, CircleX } from 'lucide-react';
import type { ReactNode } from 'react';
import type { AddProvider, ModelReport } from '#lib/client';
import { useRead } from '../api/queries.js';
import { api } from '../api/session.js';
import { t } from '../language/language.js';
import { FormDialog, useFields, type Closable } from '../ui/dialog.js';
import { Quiet } from '../ui/page.js';

type Kind = NonNullable<AddProvider['kind']>;

export function showReport({ model, checks }: ModelReport): void {
  const isFine = checks.every(({ ok }) => ok);
  notifications.show({
    color: isFine ? 'green' : 'yellow',
    title: model,
    autoClose: isFine && 8000,
    message: (
      <Stack gap={4}>
        {checks.map(({ name, ok, detail }) => (
          <Group key={name} gap={6} wrap="nowrap" align="start">
            {ok ? <CircleCheck color="var(--good)" /> : <CircleX color="var(--bad)" />}
            <Text size="xs">{detail}</Text>
          </Group>
        ))}
      </Stack>
    ),
  });
}

/** Adds a provider and calls its model. One that does not answer is taken away again, or it would become the default. */
async function connect(provider: AddProvider, model: string): Promise<ModelReport> {
  const { name } = provider;
  const others = (await api().call('provider.list', {})).items;
  if (others.some((other) => other.name === name && other.source === 'account'))
    throw new Error(
      t('There is already a provider named {{name}}. Choose another name, or remove it first.', { name }),
    );
  await api().call('provider.add', provider);
  try {
    const report = await api().call('model.check', { model: model ? `${name}/${model}` : undefined, window: false });
    const fault = report.checks.find((check) => !check.ok && ['setup', 'answer'].includes(check.name));
    if (fault) throw new Error(fault.detail);
    if (others.length === 0) await api().call('model.set', { alias: 'default', model: report.model });
    return report;
  } catch (error) {
    await api().call('provider.remove', { name });
    throw error;
  }
}

export function ConnectModel({ onClose }: Closable): ReactNode {
  const isFirst = useRead('provider.list', {}).data?.items.length === 0;
  const { values, bind } = useFields<Record<'name' | 'url' | 'key' | 'model', string> & { kind: Kind }>({
    kind: 'anthropic',
    name: '',
    url: '',
    key: '',
    model: '',
  });
  const { kind, name, url, key, model } = values;
  const isCompatible = kind === 'compatible';
  const kinds = [
    { value: 'anthropic', label: 'Anthropic' },
    { value: 'openai', label: 'OpenAI' },
    { value: 'google', label: 'Google' },
    { value: 'compatible', label: t('Compatible with OpenAI (Ollama, vLLM, OpenRouter…)') },
  ];
  const provider = {
    name: name.trim() || kind,
    kind,
    url: (isCompatible && url.trim()) || undefined,
    key: key.trim() || undefined,
  };
  return (
    <FormDialog
      title={t('Connect a model')}
      action={t('Test and save')}
      submit={() => connect(provider, model.trim())}
      onDone={showReport}
      onClose={onClose}
    >
      <NativeSelect label={t('Provider')} data={kinds} data-autofocus {...bind('kind')} />
      {isCompatible && (
        <TextInput label={t('Base URL')} required placeholder="http://localhost:11434/v1" {...bind('url')} />
      )}
      <PasswordInput
        label={t('API key')}
        description={t('Stored encrypted, and never shown again.')}
        required={!isCompatible}
        autoComplete="off"
        {...bind('key')}
      />
      <TextInput
        label={t('Model')}
        required={!isFirst}
        placeholder={isFirst ? t("The provider's usual one") : ''}
        {...bind('model')}
      />
      {!isFirst && <TextInput label={t('Name')} placeholder={kind} {...bind('name')} />}
      <Quiet>{t('The test makes a few small calls. The provider is kept only if it answers.')}</Quiet>
    </FormDialog>
  );
}
