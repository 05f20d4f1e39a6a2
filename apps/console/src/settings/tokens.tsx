import { Badge, NativeSelect, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import type { CreateToken, NewToken, Role } from '#lib/client';
import { useAll } from '../api/queries.js';
import { api } from '../api/session.js';
import { dayAndClock } from '../language/formats.js';
import { t, type Phrase } from '../language/language.js';
import { FormDialog, useDialog, useFields, type Closable } from '../ui/dialog.js';
import { AddButton, DeleteButton, Listing, Row } from '../ui/listing.js';
import { Section } from '../ui/page.js';
import { SecretSheet } from '../ui/secret.js';

export const ROLES: Record<Role, Phrase> = {
  viewer: 'A viewer can only read.',
  service: 'A service can also post messages, and can never approve.',
  member: 'A member can also approve, pause, and write state and tasks.',
  owner: 'An owner can do everything in this account.',
  agent: 'An agent token serves one remote member.',
};

export function Tokens(): ReactNode {
  const [dialog, open] = useDialog();
  const show = ({ name, token }: NewToken): void =>
    open((close) => <SecretSheet title={name} secret={token} onClose={close} />);
  return (
    <Section
      title={t('Tokens')}
      action={<AddButton label={t('New token')} form={(close) => <TokenForm onDone={show} onClose={close} />} />}
    >
      <Listing
        query={useAll('token.list', {})}
        hint={t('Make one for each colleague and program, so that the log names them.')}
      >
        {({ id, name, role, created_at }) => (
          <Row key={id} title={name} about={dayAndClock(created_at)}>
            <Badge>{role}</Badge>
            <DeleteButton
              name={name}
              warning={t('Whoever uses this token is refused from now on.')}
              submit={() => api().call('token.revoke', { id })}
            />
          </Row>
        )}
      </Listing>
      {dialog}
    </Section>
  );
}

function TokenForm(props: Closable & { onDone: (token: NewToken) => void }): ReactNode {
  const { values, bind } = useFields<Required<Omit<CreateToken, 'account'>>>({
    name: '',
    role: 'member',
    team: '',
    agent: '',
  });
  const { name, role } = values;
  return (
    <FormDialog
      title={t('New token')}
      action={t('Create')}
      submit={() => api().call('token.create', role === 'agent' ? values : { name, role })}
      {...props}
    >
      <TextInput label={t('Name')} required data-autofocus {...bind('name')} />
      <NativeSelect label={t('Role')} description={t(ROLES[role])} data={Object.keys(ROLES)} {...bind('role')} />
      {role === 'agent' && (
        <>
          <TextInput label={t('Team')} required {...bind('team')} />
          <TextInput label={t('Member')} required {...bind('agent')} />
        </>
      )}
    </FormDialog>
  );
}
