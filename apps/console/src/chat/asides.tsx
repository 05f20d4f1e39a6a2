import { Badge, Stack } from '@mantine/core';
import { CheckCheck, ChevronRight, Info, TriangleAlert, Wrench } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { t, type Phrase } from '../language/language.js';
import { Verbatim } from '../ui/page.js';
import type { Noted, ToolUse } from './lines.js';

const STATUSES: Partial<Record<ToolUse['status'], [Phrase, string]>> = {
  open: ['under way', 'gray'],
  gated: ['waits for approval', 'yellow'],
  error: ['failed', 'red'],
  unknown: ['outcome unknown', 'yellow'],
  denied: ['denied', 'red'],
  skipped: ['skipped', 'gray'],
};

export function ToolLine({ tool }: { tool: ToolUse }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const status = STATUSES[tool.status];
  const gist = Object.values(tool.arguments).find((value) => typeof value === 'string');
  return (
    <details className="aside" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="note">
        <Wrench />
        <span className="one-line">
          {tool.agent} <code>{tool.name}</code> {gist?.slice(0, 120)}
        </span>
        {status && <Badge color={status[1]}>{t(status[0])}</Badge>}
        <ChevronRight className="chevron" />
      </summary>
      {isOpen && (
        <Stack gap={4} my={4}>
          <Verbatim value={tool.arguments} />
          {tool.result && <Verbatim value={tool.result} />}
        </Stack>
      )}
    </details>
  );
}

function wording({ type, data }: Noted, agent: string): [typeof Info, string] {
  switch (type) {
    case 'ack.sent':
      return [CheckCheck, t('ACK from {{agent}}: {{text}}', { agent: data.to, text: data.restatement })];
    case 'ack.verified':
      return data.correction
        ? [TriangleAlert, t('{{agent}} corrected the ACK: {{text}}', { agent: data.from, text: data.correction })]
        : [CheckCheck, t('{{agent}} confirmed the ACK', { agent: data.from })];
    case 'ack.missed':
      return [
        TriangleAlert,
        t('{{agent}} left the ACK open', { agent: data.owed === 'restatement' ? data.to : data.from }),
      ];
    case 'call.failed':
      return [TriangleAlert, t('The model of {{agent}} failed: {{why}}', { agent, why: data.message })];
    case 'fallback.chosen':
      return [Info, t('{{agent}} falls back to {{model}}', { agent, model: data.model })];
    case 'transcript.compacted':
      return [Info, t('{{agent}} summarised its working context. The history stays.', { agent })];
    case 'turn.held':
      return [TriangleAlert, t('{{agent}} waits for budget. Raise it in the overview, or add credit.', { agent })];
    case 'turn.ended':
      return [Info, t('{{agent}} was stopped', { agent })];
  }
}

export function Note({ event, agent }: { event: Noted; agent: string }): ReactNode {
  const [Icon, text] = wording(event, agent);
  return (
    <div className="aside note">
      <Icon />
      <span>{text}</span>
    </div>
  );
}
