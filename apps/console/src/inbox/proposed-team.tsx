import { Badge, Button, Group, Stack, Text } from '@mantine/core';
import { ArrowRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useContacts } from '../api/contacts.js';
import { t } from '../language/language.js';
import { teamPath } from '../paths.js';
import { Face } from '../ui/face.js';
import { Quiet } from '../ui/page.js';

/** A model wrote the proposal, so no part of it need have the right type. */
const textOf = (value: unknown): string => (typeof value === 'string' ? value : '');
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** The team that Agent Father asks to create, at a glance. */
export function ProposedTeam({ proposal, isMade }: { proposal: Record<string, unknown>; isMade: boolean }): ReactNode {
  const name = textOf(proposal.name);
  const exists = useContacts().some((contact) => contact.kind === 'team' && contact.name === name);
  return (
    <Stack gap={8}>
      <Text size="sm">
        <b>{name}</b> {textOf(proposal.description)}
      </Text>
      {listOf(proposal.agents).map((given, at) => {
        const agent = Object(given) as Record<string, unknown>;
        return (
          <Group key={at} gap={8} wrap="nowrap">
            <Face name={textOf(agent.name)} size={22} />
            <Text size="sm" fw={500} flex="none">
              {textOf(agent.name)}
            </Text>
            <Quiet oneLine>{textOf(agent.description)}</Quiet>
            {listOf(agent.tools).map((tool, place) => (
              <Badge key={place} color="yellow">
                {textOf(tool)}
              </Badge>
            ))}
          </Group>
        );
      })}
      {isMade && exists && (
        <Button component={Link} href={teamPath(name, 'graph')} variant="light" rightSection={<ArrowRight />} mr="auto">
          {t('Open {{name}}', { name })}
        </Button>
      )}
    </Stack>
  );
}
