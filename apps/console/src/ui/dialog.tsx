import { Button, Group, Modal, Stack } from '@mantine/core';
import { useEffect, useState, type ChangeEvent, type ReactNode } from 'react';
import { useAct } from '../api/queries.js';
import { t } from '../language/language.js';
import { Failure } from './loaded.js';

interface SheetProps {
  title: string;
  onClose: () => void;
  size?: string;
  children: ReactNode;
}

/** A dialog that is open for as long as it is rendered, so each opening starts afresh. */
export function Sheet({ title, onClose, size, children }: SheetProps): ReactNode {
  const [opener] = useState(document.activeElement as HTMLElement | null);
  useEffect(() => () => opener?.focus(), [opener]);
  return (
    <Modal opened title={title} onClose={onClose} size={size} closeOnClickOutside={false}>
      {children}
    </Modal>
  );
}

interface FormProps<Result> extends SheetProps {
  /** The button's label. */
  action: string;
  danger?: boolean;
  submit: () => Promise<Result>;
  onDone?: (result: Result) => void;
}

/** A form that closes once it has been carried out. After a refusal it stays, with all that was typed. */
export function FormDialog<Result>({
  action,
  danger,
  submit,
  onDone,
  children,
  ...sheet
}: FormProps<Result>): ReactNode {
  const act = useAct(submit, {
    inline: true,
    onDone(result) {
      sheet.onClose();
      onDone?.(result);
    },
  });
  return (
    <Sheet {...sheet}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          event.stopPropagation();
          act.mutate();
        }}
      >
        <Stack gap="sm">
          {children}
          <Failure error={act.error} />
          <Group justify="end" gap="xs" mt="xs">
            <Button variant="default" onClick={sheet.onClose}>
              {t('Cancel')}
            </Button>
            <Button type="submit" color={danger ? 'red' : undefined} loading={act.isPending}>
              {action}
            </Button>
          </Group>
        </Stack>
      </form>
    </Sheet>
  );
}

export interface Closable {
  onClose: () => void;
}

/** Gives the open dialog, to be rendered, and the function that opens one. */
export function useDialog(): [ReactNode, (render: (close: () => void) => ReactNode) => void] {
  const [dialog, setDialog] = useState<ReactNode>();
  return [dialog, (render) => setDialog(render(() => setDialog(undefined)))];
}

type Typing = ChangeEvent<HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement>;
type TextKeys<Values> = { [Key in keyof Values]: Values[Key] extends string ? Key : never }[keyof Values];

export interface Fields<Values> {
  values: Values;
  set: (changes: Partial<Values>) => void;
  /** The props of a text input. */
  bind: (key: TextKeys<Values>) => { value: string; onChange: (event: Typing) => void };
}

export function useFields<Values extends object>(initial: Values): Fields<Values> {
  const [values, setValues] = useState(initial);
  const set = (changes: Partial<Values>): void => setValues((before) => ({ ...before, ...changes }));
  return {
    values,
    set,
    bind: (key) => ({
      value: values[key] as string,
      onChange: (event) => set({ [key]: event.target.value } as Partial<Values>),
    }),
  };
}

export function parseJson<Value>(text: string): Value {
  try {
    return JSON.parse(text) as Value;
  } catch (cause) {
    throw new Error(t('This is not valid JSON: {{why}}', { why: (cause as Error).message }), { cause });
  }
}
