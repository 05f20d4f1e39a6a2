import { notifications } from '@mantine/notifications';

/** What the server says cannot work yet, after a change that it did make. */
export function showWarnings(warnings: string[]): void {
  for (const message of warnings) notifications.show({ color: 'yellow', message, autoClose: 15_000 });
}
