import { Badge, Button, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import type { AliasLine } from '#lib/client';
import { useChange, useRead } from '../api/queries.js';
import { useMay } from '../api/role.js';
import { api } from '../api/session.js';
import { t, type Phrase } from '../language/language.js';
import { FormDialog, useDialog, useFields, type Closable } from '../ui/dialog.js';
import { AddButton, DeleteButton, Listing, Row } from '../ui/listing.js';
import { Section } from '../ui/page.js';
import { ConnectModel, showReport } from './connect-model.js';

const ALIASES: Record<AliasLine['alias'], Phrase> = {
  default: 'Default model',
  strong: 'Strong model, for the lead of a mission',
  standard: 'Standard model, for its contributors',
};

export function Models(): ReactNode {
  const [providers, aliases] = [useRead('provider.list', {}), useRead('model.list', {})];
  const mayOwn = useMay('owner');
  return (
    <>
      <Section
        title={t('Providers')}
        action={mayOwn && <AddButton label={t('Connect a model')} form={(close) => <ConnectModel onClose={close} />} />}
      >
        <Listing
          query={{ ...providers, data: providers.data?.items }}
          hint={t('No provider yet. Until you connect one, only teams with a script can answer.')}
        >
          {({ name, kind, url, source, problem }) => (
            <Row key={name} title={name} about={problem ?? url ?? kind}>
              {problem && <Badge color="red">{t('cannot be used')}</Badge>}
              {source !== 'account' && <Badge>{t('set on the server')}</Badge>}
              {source === 'account' && mayOwn && (
                <DeleteButton
                  name={name}
                  warning={t('Its key is deleted, and agents that use it stop working.')}
                  submit={() => api().call('provider.remove', { name })}
                />
              )}
            </Row>
          )}
        </Listing>
      </Section>
      <Section title={t('Models')}>
        <Listing query={{ ...aliases, data: aliases.data?.items }} hint="">
          {(line) => <Alias key={line.alias} line={line} />}
        </Listing>
      </Section>
    </>
  );
}

function Alias({ line }: { line: AliasLine }): ReactNode {
  const { alias, model, problem } = line;
  const check = useChange('model.check', { onDone: showReport });
  const [dialog, open] = useDialog();
  return (
    <Row title={t(ALIASES[alias])} about={model === null ? t('None') : (problem ?? model)}>
      {useMay('owner') && (
        <>
          <Button
            variant="default"
            disabled={!model}
            loading={check.isPending}
            onClick={() => check.mutate({ model: model ?? undefined, window: false })}
          >
            {t('Test')}
          </Button>
          <Button variant="default" onClick={() => open((close) => <AliasForm line={line} onClose={close} />)}>
            {t('Change')}
          </Button>
        </>
      )}
      {dialog}
    </Row>
  );
}

function AliasForm({ line: { alias, model, set }, onClose }: Closable & { line: AliasLine }): ReactNode {
  const { values, bind } = useFields({ model: (set && model) || '' });
  const submit = (): Promise<unknown> => api().call('model.set', { alias, model: values.model.trim() || undefined });
  return (
    <FormDialog title={t(ALIASES[alias])} action={t('Save')} {...{ submit, onClose }}>
      <TextInput
        label={t('Model')}
        description={t('As provider/name. Leave it empty for the default.')}
        data-autofocus
        {...bind('model')}
      />
    </FormDialog>
  );
}
