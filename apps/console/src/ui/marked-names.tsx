import { Children, createContext, use, type ReactNode } from 'react';

/** The names that the runtime found mentioned in the text at hand. */
export const MentionedNames = createContext<string[]>([]);

/** Highlights `@name` in those of its children that are text. */
export function MarkedNames({ children }: { children: ReactNode }): ReactNode {
  const names = use(MentionedNames).toSorted((a, b) => b.length - a.length);
  if (names.length === 0) return children;
  const escaped = names.map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  const mention = new RegExp(`((?<!\\w)[@＠](?:${escaped.join('|')})(?!\\w))`, 'i');
  return Children.map(children, (child) =>
    typeof child === 'string'
      ? child.split(mention).map((piece, at) => (at % 2 ? <mark key={at}>{piece}</mark> : piece))
      : child,
  );
}
