import { Badge, Button, Group, Stack, Text } from '@mantine/core';
import { ArrowRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useContacts } from '../api/contacts.js';
import { t, type Phrase } from '../language/language.js';
import { teamPath } from '../paths.js';
import { Face } from '../ui/face.js';
import { Quiet } from '../ui/page.js';

/** A model wrote the proposal, so no part of it need have the right type. */
const textOf = (value: unknown): string => (typeof value === 'string' ? value : '');
const fieldsOf = (value: unknown): Record<string, unknown> => Object(value) as Record<string, unknown>;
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
      <Members given={proposal.agents} />
      {isMade && exists && (
        <Button component={Link} href={teamPath(name, 'graph')} variant="light" rightSection={<ArrowRight />} mr="auto">
          {t('Open {{name}}', { name })}
        </Button>
      )}
    </Stack>
  );
}

/** The plan that a mission's lead asks to carry out, at a glance. */
export function ProposedPlan({ proposal }: { proposal: Record<string, unknown> }): ReactNode {
  const commands = [proposal.setup, ...listOf(proposal.commands).map((command) => fieldsOf(command).run)]
    .map(textOf)
    .filter(Boolean);
  const lists: [Phrase, string[]][] = [
    ['Tasks', listOf(proposal.tasks).map((task) => textOf(fieldsOf(task).subject))],
    ['Commands that it runs', commands],
    ['Hosts that it reaches', listOf(proposal.hosts).map(textOf)],
  ];
  return (
    <Stack gap={8}>
      <Text size="sm">{textOf(proposal.done)}</Text>
      <Members given={proposal.members} />
      {lists.map(
        ([title, items]) =>
          items.length > 0 && (
            <Text key={title} size="sm">
              <b>{t(title)}:</b> {items.join(' · ')}
            </Text>
          ),
      )}
    </Stack>
  );
}

function Members({ given }: { given: unknown }): ReactNode {
  return listOf(given)
    .map(fieldsOf)
    .map((agent, at) => (
      <Group key={at} gap={8}>
        <Face name={textOf(agent.name)} size={22} />
        <Text size="sm" fw={500}>
          {textOf(agent.name)}
        </Text>
        <Quiet>{textOf(agent.description ?? agent.role)}</Quiet>
        {listOf(agent.tools).map((tool, place) => (
          <Badge key={place} color="yellow">
            {textOf(tool)}
          </Badge>
        ))}
      </Group>
    ));
}
