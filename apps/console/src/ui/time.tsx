import { useEffect, useState, type ReactNode } from 'react';
import { dayAndClock, relative } from '../language/formats.js';

export function useNow(every: number | false): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    if (every === false) return;
    const timer = setInterval(() => setNow(Date.now()), every);
    return () => clearInterval(timer);
  }, [every]);
  return now;
}

export function Ago({ time }: { time: string }): ReactNode {
  return (
    <time dateTime={time} title={dayAndClock(time)}>
      {relative(time, useNow(4000))}
    </time>
  );
}
