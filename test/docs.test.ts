import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { program } from '../apps/cli/src/program.js';
import { PAGES, tokensOf } from './harness/pages.js';

function anchorsOf(page) {
  const tokens = tokensOf(page);
  const titles = tokens.filter((_, at) => tokens[at - 1]?.type === 'heading_open').map(({ content }) => content);
  return titles.map((title) =>
    title
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, '')
      .replaceAll(' ', '-'),
  );
}

/** What is wrong with the words after `muster`, as far as they name commands and options. */
function mistakeIn(line) {
  const words = line
    .replace(/"[^"]*"|'[^']*'/g, 'TEXT')
    .split(/ (?:[|#>;]|&&|-- )|\)/)[0]
    .trim()
    .split(/\s+/);
  const path = [program];
  for (const word of words) {
    const command = path.at(-1);
    const verb = command.commands.find((one) => [one.name(), ...one.aliases()].includes(word));
    const usual = command.commands.find((one) => one.name() === command._defaultCommandName);
    if (verb) path.push(verb);
    else if (usual) path.push(usual);
    else if (command.commands.length > 0 && command.registeredArguments.length === 0 && /^[a-z][a-z-]*$/.test(word))
      return `no command "${word}"`;
    const [option] = /^--[\w-]+/.exec(word) ?? [];
    if (option && option !== '--help' && !path.some(({ options }) => options.some(({ long }) => long === option)))
      return `no option ${option}`;
  }
  return undefined;
}

it('links only to pages, headings and pictures that are there', () => {
  const broken = PAGES.flatMap((page) =>
    tokensOf(page)
      .flatMap((token) => token.attrGet('href') ?? token.attrGet('src') ?? [])
      .filter((link) => !/^https?:/.test(link))
      .filter((link) => {
        const [file, anchor] = link.split('#');
        const target = file ? join(dirname(page), file) : page;
        return !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
      })
      .map((link) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});

it('has a way from the README to every page', () => {
  const readme = readFileSync('README.md', 'utf8');
  expect(PAGES.slice(1).filter((page) => !readme.includes(`(${page}`))).toEqual([]);
});

it('shows only commands and options that the CLI has', () => {
  expect([mistakeIn('team fly'), mistakeIn('team list --fast')]).toEqual(['no command "fly"', 'no option --fast']);
  const lines = PAGES.flatMap((page) =>
    tokensOf(page)
      .filter(({ type, info }) => type === 'code_inline' || (type === 'fence' && /^(sh|console)\b/.test(info)))
      .flatMap(({ content }) => [...content.matchAll(/(?:^|[|($] ?|=\S* )muster (.+)/gm)])
      .map(([, line]) => ({ page, line, mistake: mistakeIn(line) })),
  );
  expect(lines.length).toBeGreaterThan(100);
  expect(lines.filter(({ mistake }) => mistake)).toEqual([]);
});

it('names only npm scripts that there are', () => {
  const { scripts } = JSON.parse(readFileSync('package.json', 'utf8'));
  const named = PAGES.flatMap((page) => readFileSync(page, 'utf8').match(/(?<=npm run (?:-s )?)\w+/g) ?? []);
  expect(named).toContain('generate');
  expect(named.filter((name) => !scripts[name])).toEqual([]);
});
