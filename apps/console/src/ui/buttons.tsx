import { ActionIcon, Menu, Tooltip, type ActionIconProps } from '@mantine/core';
import { Ellipsis } from 'lucide-react';
import type { ReactNode } from 'react';
import { t } from '../language/language.js';

export function IconButton({ label, ...rest }: ActionIconProps & { label: string; onClick: () => void }): ReactNode {
  return (
    <Tooltip label={label}>
      <ActionIcon aria-label={label} {...rest} />
    </Tooltip>
  );
}

export function MoreMenu({ of, children }: { of: string; children: ReactNode }): ReactNode {
  return (
    <Menu>
      <Menu.Target>
        <ActionIcon aria-label={t('More for {{name}}', { name: of })}>
          <Ellipsis />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown miw={170}>{children}</Menu.Dropdown>
    </Menu>
  );
}
