import { ActionIcon, Button, FileButton, Group, Mentions, Text } from '@mantine/core';
import { useSessionStorage } from '@mantine/hooks';
import { ArrowUp, Paperclip, Square, X } from 'lucide-react';
import { useRef, useState, type KeyboardEvent, type ReactNode } from 'react';
import { randomKey, type GivenFile } from '#lib/client';
import { useAct } from '../api/queries.js';
import { useMay } from '../api/role.js';
import { upload } from '../files/transfer.js';
import { t } from '../language/language.js';
import { IconButton } from '../ui/buttons.js';
import { BotFace } from '../bots/bot-face.js';
import { Failure } from '../ui/loaded.js';

interface Written {
  text: string;
  attachments?: GivenFile[];
}

interface Props {
  /** Names the draft, which outlives a reload. */
  place: string;
  label: string;
  /** Whom `@` completes to. */
  names: string[];
  send: (message: Written, options: { key: string }) => Promise<unknown>;
  /** Given while there is work to stop. */
  stop?: () => void;
}

/** A completed mention is plain text: the server finds mentions itself. */
const AS_TYPED = { id: 'as typed', insert: ({ display }: { display: string }) => `@${display}`, findAll: () => [] };

export function Composer(props: Props): ReactNode {
  return useMay('service') && <Box key={props.place} {...props} />;
}

function Box({ place, label, names, send, stop }: Props): ReactNode {
  const [text, setText] = useSessionStorage({
    key: `muster.draft ${place}`,
    defaultValue: '',
    getInitialValueInEffect: false,
  });
  const [files, setFiles] = useState<File[]>([]);
  const resetPicker = useRef<() => void>(null);
  // A message whose answer was lost may have arrived. Sent again with the same key, it is not posted twice.
  const unanswered = useRef<{ sent: string; files: File[]; message: Written; key: string }>(undefined);
  const sending = useAct(
    async (sent: string) => {
      if (unanswered.current?.sent !== sent || unanswered.current.files !== files) {
        const attachments = await Promise.all(
          files.map(async (file) => ({ name: file.name, upload: await upload(file) })),
        );
        const message = { text: sent.trim(), attachments: files.length > 0 ? attachments : undefined };
        unanswered.current = { sent, files, message, key: randomKey() };
      }
      await send(unanswered.current.message, { key: unanswered.current.key });
      setFiles((now) => now.filter((file) => !files.includes(file)));
      unanswered.current = undefined;
      setText((now) => (now.startsWith(sent) ? now.slice(sent.length) : now));
    },
    { inline: true, prompt: true },
  );
  const canSend = text.trim() !== '' && !sending.isPending;

  const attach = (more: File[]): void => {
    setFiles([...files, ...more]);
    resetPicker.current?.();
  };

  const onKeyDown = (event: KeyboardEvent<HTMLElement>): void => {
    // Safari ends the composition before it reports the key, and then only the code tells.
    const isComposing = event.nativeEvent.isComposing || event.keyCode === 229;
    const isCompleting = event.currentTarget.hasAttribute('aria-controls');
    if (event.key !== 'Enter' || event.shiftKey || isComposing || isCompleting) return;
    event.preventDefault();
    if (canSend) sending.mutate(text);
  };

  return (
    <div className="composer">
      <Failure error={sending.error} />
      {files.length > 0 && (
        <Group gap={6}>
          {files.map((file, at) => (
            <Button
              key={at}
              variant="default"
              rightSection={<X />}
              aria-label={t('Delete {{name}}', { name: file.name })}
              onClick={() => setFiles(files.toSpliced(at, 1))}
            >
              {file.name}
            </Button>
          ))}
        </Group>
      )}
      <div className="composer-box">
        <Mentions
          variant="unstyled"
          flex={1}
          miw={0}
          aria-label={label}
          placeholder={label}
          a11ySuggestionsListLabel={t('Members')}
          suggestionsPlacement="above"
          maxRows={10}
          spellCheck
          value={text}
          onChange={({ value }) => setText(value)}
          onKeyDown={onKeyDown}
        >
          <Mentions.Mention
            trigger={/[@＠]/}
            markup={AS_TYPED}
            displayTransform={(name) => `@${name}`}
            data={names.map((id) => ({ id }))}
            appendSpaceOnAdd
            renderSuggestion={({ item }) => (
              <Group gap={8} wrap="nowrap" miw={140}>
                <BotFace address={item.id} size={18} />
                <Text size="sm">{item.id}</Text>
              </Group>
            )}
          />
        </Mentions>
        <FileButton multiple resetRef={resetPicker} onChange={attach}>
          {({ onClick }) => (
            <IconButton label={t('Attach files')} onClick={onClick}>
              <Paperclip />
            </IconButton>
          )}
        </FileButton>
        {stop && (
          <IconButton label={t('Stop')} variant="default" onClick={stop}>
            <Square fill="currentColor" style={{ scale: 0.7 }} />
          </IconButton>
        )}
        <ActionIcon
          variant="filled"
          color="brand"
          aria-label={t('Send')}
          disabled={!canSend}
          onClick={() => sending.mutate(text)}
        >
          <ArrowUp />
        </ActionIcon>
      </div>
    </div>
  );
}
