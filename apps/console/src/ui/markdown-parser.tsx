import type { ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { MarkedNames } from './marked-names.js';

const components: Components = {
  a: ({ href, children }) => (
    <a href={href || undefined} target="_blank" rel="noreferrer">
      {children}
    </a>
  ),
  // Loading an image would tell its host whatever an agent has put in its address.
  img: ({ src, alt }) => `[${alt ?? ''}] ${typeof src === 'string' ? src : ''}`,
  input: ({ checked }) => (checked ? '☑' : '☐'),
  p: ({ children }) => (
    <p>
      <MarkedNames>{children}</MarkedNames>
    </p>
  ),
  pre: ({ children }) => (
    <pre className="verbatim" tabIndex={0}>
      {children}
    </pre>
  ),
};

/** Raw HTML is shown as the text that it is, and a link that would run a script loses its address. */
export default function Parsed({ text }: { text: string }): ReactNode {
  return (
    <ReactMarkdown remarkPlugins={[remarkGfm]} components={components}>
      {text}
    </ReactMarkdown>
  );
}
