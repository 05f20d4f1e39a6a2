import { Badge, PasswordInput, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { useRead } from '../api/queries.js';
import { useMay } from '../api/role.js';
import { api } from '../api/session.js';
import { t } from '../language/language.js';
import { FormDialog, useFields, type Closable } from '../ui/dialog.js';
import { AddButton, DeleteButton, Listing, Row } from '../ui/listing.js';
import { Section } from '../ui/page.js';

export function Credentials(): ReactNode {
  const credentials = useRead('credential.list', {});
  const mayOwn = useMay('owner');
  return (
    <Section
      title={t('Credentials')}
      about={t('Secrets for HTTP tools and MCP servers. No model ever sees them.')}
      action={mayOwn && <AddButton label={t('New credential')} form={(close) => <CredentialForm onClose={close} />} />}
    >
      <Listing
        query={{ ...credentials, data: credentials.data?.items }}
        hint={t('Add one when a tool needs a key, and name it in the team file.')}
      >
        {({ name, urls, servers, problem }) => (
          <Row key={name} title={name} about={problem ?? [...urls, ...servers].join(', ')}>
            {problem && <Badge color="red">{t('cannot be used')}</Badge>}
            {mayOwn && (
              <DeleteButton
                name={name}
                warning={t('Tools that use it stop working.')}
                submit={() => api().call('credential.remove', { name })}
              />
            )}
          </Row>
        )}
      </Listing>
    </Section>
  );
}

function CredentialForm({ onClose }: Closable): ReactNode {
  const { values, bind } = useFields({ name: '', secret: '', urls: '', header: '' });
  const { name, secret, urls, header } = values;
  const submit = (): Promise<unknown> =>
    api().call('credential.set', {
      name,
      secret,
      urls: urls.match(/[^\s,]+/g) ?? undefined,
      header: header.trim() || undefined,
    });
  return (
    <FormDialog title={t('New credential')} action={t('Save')} {...{ submit, onClose }}>
      <TextInput label={t('Name')} required data-autofocus {...bind('name')} />
      <PasswordInput
        label={t('Secret')}
        description={t('Stored encrypted, and never shown again.')}
        required
        autoComplete="off"
        {...bind('secret')}
      />
      <TextInput label={t('Hosts that it may be sent to')} placeholder="api.example.com" {...bind('urls')} />
      <TextInput label={t('Header')} placeholder="Authorization" {...bind('header')} />
    </FormDialog>
  );
}
