import { Badge, Button, NativeSelect, TextInput } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import type { ReactNode } from 'react';
import type { NewWebhook, WebhookFormat } from '#lib/client';
import { useAll, useChange } from '../api/queries.js';
import { api } from '../api/session.js';
import { t } from '../language/language.js';
import { FormDialog, useDialog, useFields, type Closable } from '../ui/dialog.js';
import { AddButton, DeleteButton, Listing, Row } from '../ui/listing.js';
import { Section } from '../ui/page.js';
import { SecretSheet } from '../ui/secret.js';

export function Webhooks(): ReactNode {
  const [dialog, open] = useDialog();
  const show = ({ name, secret }: NewWebhook): void =>
    open((close) => secret && <SecretSheet title={name} secret={secret} onClose={close} />);
  const test = useChange('webhook.test', {
    onDone: ({ error }) =>
      notifications.show({ color: error ? 'red' : 'green', message: error ?? t('The test message was delivered.') }),
  });
  return (
    <Section
      title={t('Webhooks')}
      action={<AddButton label={t('New webhook')} form={(close) => <WebhookForm onDone={show} onClose={close} />} />}
    >
      <Listing
        query={useAll('webhook.list', {})}
        hint={t('Have results, approvals and what needs you sent to Slack or to a URL of yours.')}
      >
        {({ name, origin, format, failed }) => (
          <Row key={name} title={name} about={`${origin} · ${format}`}>
            {failed > 0 && <Badge color="red">{t('{{count}} not delivered', { count: failed })}</Badge>}
            <Button variant="default" disabled={test.isPending} onClick={() => test.mutate({ name })}>
              {t('Test')}
            </Button>
            <DeleteButton
              name={name}
              warning={t('Nothing more is sent there.')}
              submit={() => api().call('webhook.remove', { name })}
            />
          </Row>
        )}
      </Listing>
      {dialog}
    </Section>
  );
}

function WebhookForm(props: Closable & { onDone: (webhook: NewWebhook) => void }): ReactNode {
  const { values, bind } = useFields<{ name: string; url: string; format: WebhookFormat }>({
    name: '',
    url: '',
    format: 'standard',
  });
  const formats = [
    { value: 'standard', label: 'Standard Webhooks' },
    { value: 'slack', label: 'Slack' },
  ];
  return (
    <FormDialog
      title={t('New webhook')}
      action={t('Create')}
      submit={() => api().call('webhook.add', values)}
      {...props}
    >
      <TextInput label={t('Name')} required data-autofocus {...bind('name')} />
      <TextInput label="URL" type="url" required {...bind('url')} />
      <NativeSelect label={t('Format')} data={formats} {...bind('format')} />
    </FormDialog>
  );
}
