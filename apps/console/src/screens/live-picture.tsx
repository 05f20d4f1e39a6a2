import RFB from '@novnc/novnc';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import { storedToken } from '../api/session.js';
import { t } from '../language/language.js';

const RETRY = 1500;

/** A WebSocket's protocol is the only header that a page can set, and it takes few characters. */
function protocols(): string[] {
  const bytes = new TextEncoder().encode(storedToken() ?? '');
  return ['binary', `bearer.${Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('')}`];
}

export function LivePicture({ team, agent, isYours }: { team: string; agent: string; isYours: boolean }): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const connection = useRef<RFB>(null);
  const [isLive, setLive] = useState(false);
  const [attempt, setAttempt] = useState(0);

  useEffect(() => {
    if (!frame.current) return;
    const path = `/v1/teams/${encodeURIComponent(team)}/agents/${encodeURIComponent(agent)}/screen/vnc`;
    const rfb = new RFB(frame.current, location.origin.replace(/^http/, 'ws') + path, { wsProtocols: protocols() });
    connection.current = Object.assign(rfb, { scaleViewport: true, viewOnly: true, background: 'none' });
    const left = new AbortController();
    let retry: number | undefined;
    const dropped = (): void => {
      setLive(false);
      retry = setTimeout(() => setAttempt(attempt + 1), RETRY);
    };
    rfb.addEventListener('connect', () => setLive(true), { signal: left.signal });
    rfb.addEventListener('disconnect', dropped, { signal: left.signal });
    return () => {
      left.abort();
      if (retry === undefined) rfb.disconnect();
      clearTimeout(retry);
    };
  }, [team, agent, attempt]);

  // The server drops the input of whoever does not hold the screen. This only spares it the traffic.
  useEffect(() => {
    if (!connection.current || !isLive) return;
    connection.current.viewOnly = !isYours;
    if (isYours) connection.current.focus();
  }, [isYours, isLive]);

  return (
    <div className="screen-picture" data-yours={isYours || undefined}>
      <div
        ref={frame}
        role="application"
        aria-label={t('The screen of {{name}}', { name: agent })}
        aria-busy={!isLive}
      />
      {!isLive && <p role="status">{t('Connecting to the screen…')}</p>}
    </div>
  );
}
