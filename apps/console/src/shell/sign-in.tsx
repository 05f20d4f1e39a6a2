import { Button, Center, Stack, TextInput, Title } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { clientFor, signIn } from '../api/session.js';
import { t } from '../language/language.js';
import { Logo } from '../ui/face.js';
import { Failure } from '../ui/loaded.js';
import { Quiet } from '../ui/page.js';

export function SignIn({ refusal = null }: { refusal?: Error | null }): ReactNode {
  const [typed, setTyped] = useState('');
  const check = useMutation({
    async mutationFn() {
      const token = typed.replace(/^.*#token=/, '').trim();
      if (!/^[!-~]+$/.test(token)) throw new Error(t('That is no token. Paste the token, or the whole link.'));
      await clientFor(token).call('token.self', {});
      signIn(token);
    },
  });
  return (
    <Center component="main" mih="100dvh" p="md">
      <form
        onSubmit={(event) => {
          event.preventDefault();
          check.mutate();
        }}
      >
        <Stack className="card" p="xl" maw={400}>
          <Logo size={36} />
          <Title order={1}>{t('Sign in to Muster')}</Title>
          <Quiet>{t('Open the link that the server printed when it started, or paste a token here.')}</Quiet>
          <TextInput
            type="password"
            label={t('Token')}
            required
            autoFocus
            value={typed}
            onChange={({ target }) => setTyped(target.value)}
          />
          <Failure error={check.error ?? refusal} />
          <Button type="submit" size="sm" loading={check.isPending}>
            {t('Sign in')}
          </Button>
        </Stack>
      </form>
    </Center>
  );
}
