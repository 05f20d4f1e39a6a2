import { readdirSync, readFileSync } from 'node:fs';
import MarkdownIt from 'markdown-it';

export const PAGES = [
  'README.md',
  ...readdirSync('docs')
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

export function tokensOf(page) {
  return new MarkdownIt().parse(readFileSync(page, 'utf8'), {}).flatMap((token) => [token, ...(token.children ?? [])]);
}
