import { Button, Group, Text } from '@mantine/core';
import { Plus, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { t } from '../language/language.js';
import { IconButton } from './buttons.js';
import { FormDialog, useDialog } from './dialog.js';
import { Loaded } from './loaded.js';
import { Quiet } from './page.js';
import { ShowMore } from './show-more.js';

interface Props<Item> {
  query: { data: Item[] | undefined; error?: Error | null };
  /** What to do, while there is nothing. */
  hint: string;
  children: (item: Item) => ReactNode;
}

export function Listing<Item>({ query: { data, error = null }, hint, children }: Props<Item>): ReactNode {
  return (
    <Loaded query={{ data, error }}>
      {(items) => (
        <div className="card rows">
          <ShowMore items={items} step={50} empty={<Quiet>{hint}</Quiet>}>
            {children}
          </ShowMore>
        </div>
      )}
    </Loaded>
  );
}

export function Row({
  icon,
  title,
  about,
  children,
}: {
  icon?: ReactNode;
  title: ReactNode;
  about?: ReactNode;
  children?: ReactNode;
}): ReactNode {
  return (
    <Group gap="sm">
      {icon}
      <div style={{ flex: '1 1 150px', minWidth: 0 }}>
        <Text size="sm" fw={500} component="div">
          {title}
        </Text>
        <Text size="xs" c="dimmed" component="div">
          {about}
        </Text>
      </div>
      <Group gap="xs">{children}</Group>
    </Group>
  );
}

/** A button that opens a form. */
export function AddButton({ label, form }: { label: string; form: (close: () => void) => ReactNode }): ReactNode {
  const [dialog, open] = useDialog();
  return (
    <>
      <Button variant="default" leftSection={<Plus />} onClick={() => open(form)}>
        {label}
      </Button>
      {dialog}
    </>
  );
}

interface Removal {
  name: string;
  /** What follows from it. */
  warning: string;
  submit: () => Promise<unknown>;
  onDone?: () => void;
}

export function ConfirmDelete({ name, warning, ...rest }: Removal & { onClose: () => void }): ReactNode {
  return (
    <FormDialog title={t('Delete {{name}}?', { name })} action={t('Delete')} danger {...rest}>
      <Text size="sm">{warning}</Text>
    </FormDialog>
  );
}

export function DeleteButton(removal: Removal): ReactNode {
  const [dialog, open] = useDialog();
  return (
    <>
      <IconButton
        label={t('Delete {{name}}', { name: removal.name })}
        onClick={() => open((close) => <ConfirmDelete {...removal} onClose={close} />)}
      >
        <Trash2 />
      </IconButton>
      {dialog}
    </>
  );
}
