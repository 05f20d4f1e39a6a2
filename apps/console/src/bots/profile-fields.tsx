import { Accordion, Checkbox, Group, Input, SimpleGrid, Stack, Textarea, TextInput, Tooltip } from '@mantine/core';
import type { ReactNode } from 'react';
import type { AgentFile } from '#lib/client';
import { useRead } from '../api/queries.js';
import { t } from '../language/language.js';
import { Loaded } from '../ui/loaded.js';

type TextField = 'name' | 'title' | 'description' | 'avatar' | 'model' | 'soul';
type ListField = 'tools' | 'without' | 'skills';

interface Props {
  team: string;
  profile: AgentFile;
  onChange: (changes: Partial<AgentFile>) => void;
  isNew?: boolean;

  /** More for the Advanced part. */
  children?: ReactNode;
}

/** Three fields, and the rest under Advanced. What the profile holds beyond them is left as it is. */
export function ProfileFields({ team, profile, onChange, isNew, children }: Props): ReactNode {
  const equipment = useRead('equipment.list', { team });
  const bind = (key: TextField): { value: string; onChange: (event: { target: { value: string } }) => void } => ({
    value: profile[key] ?? '',
    onChange: ({ target }) => onChange({ [key]: target.value || undefined }),
  });
  const toggle = (key: ListField, name: string, list = profile[key] ?? []): void =>
    onChange({ [key]: list.includes(name) ? list.filter((other) => other !== name) : [...list, name] });
  // A profile that lists no skills has them all, if it has the toolset.
  const skillsOn =
    profile.skills ?? (profile.tools?.includes('skills') ? equipment.data?.skills.map(({ name }) => name) : undefined);
  return (
    <>
      {isNew && (
        <TextInput
          label={t('Name')}
          description={t('What others write after the @.')}
          required
          data-autofocus
          {...bind('name')}
        />
      )}
      <TextInput label={t('Title')} placeholder={t('Research assistant')} {...bind('title')} />
      <Textarea
        label={t('Description')}
        placeholder={t('What it does. Its colleagues are told this.')}
        {...bind('description')}
      />
      <Accordion
        variant="unstyled"
        chevronPosition="left"
        styles={{ content: { padding: 0 }, control: { padding: 0 }, chevron: { marginInline: '0 6px' } }}
      >
        <Accordion.Item value="advanced">
          <Accordion.Control fz="sm">{t('Advanced')}</Accordion.Control>
          <Accordion.Panel>
            <Stack gap="sm">
              {children}
              <Textarea label={t('Standing instructions')} rows={5} resize="vertical" {...bind('soul')} />
              <Group grow>
                <TextInput label={t('Model')} placeholder={t('Default model')} {...bind('model')} />
                <TextInput label={t('Avatar')} placeholder={t('An emoji')} {...bind('avatar')} />
              </Group>
              <Loaded query={equipment}>
                {({ tools, skills }) => (
                  <>
                    <Choices
                      label={t('Tools')}
                      items={tools}
                      isOn={(tool) =>
                        tool.default
                          ? !profile.without?.includes(tool.name)
                          : Boolean(profile.tools?.includes(tool.name))
                      }
                      toggle={(tool) => toggle(tool.default ? 'without' : 'tools', tool.name)}
                    />
                    <Choices
                      label={t('Skills')}
                      items={skills}
                      isOn={({ name }) => Boolean(skillsOn?.includes(name))}
                      toggle={({ name }) => toggle('skills', name, skillsOn)}
                    />
                  </>
                )}
              </Loaded>
            </Stack>
          </Accordion.Panel>
        </Accordion.Item>
      </Accordion>
    </>
  );
}

interface ChoicesProps<Item> {
  label: string;
  items: Item[];
  isOn: (item: Item) => boolean;
  toggle: (item: Item) => void;
}

function Choices<Item extends { name: string; description?: string }>({
  label,
  items,
  isOn,
  toggle,
}: ChoicesProps<Item>): ReactNode {
  return (
    items.length > 0 && (
      <div role="group" aria-label={label}>
        <Input.Label component="div">{label}</Input.Label>
        <SimpleGrid cols={2} verticalSpacing={8} mt={4}>
          {items.map((item) => (
            <Tooltip
              key={item.name}
              label={item.description}
              disabled={!item.description}
              refProp="rootRef"
              multiline
              maw={300}
              position="top-start"
            >
              <Checkbox size="xs" label={item.name} checked={isOn(item)} onChange={() => toggle(item)} />
            </Tooltip>
          ))}
        </SimpleGrid>
      </div>
    )
  );
}
