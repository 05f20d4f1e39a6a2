export type Source = { type: 'pdf'; data: Uint8Array } | { type: 'html'; html: string; url: string };

export interface Extract {
  text: string;
  pages?: number;
}

const NOT_CONTENT = 'script, style, noscript, template, svg, iframe';

/** Runs in a worker. Use `extract`. */
export function extractHere(source: Source): Promise<Extract> {
  return source.type === 'pdf' ? fromPdf(source.data) : fromHtml(source.html, source.url);
}

async function fromPdf(data: Uint8Array): Promise<Extract> {
  const { extractText, getDocumentProxy } = await import('unpdf');
  const { totalPages, text } = await extractText(await getDocumentProxy(data, { verbosity: 0 }));
  const pages = text.flatMap((page, at) => (page.trim() ? `[Page ${at + 1}]\n${page}` : []));
  return { text: pages.join('\n\n'), pages: totalPages };
}

/** As much of the DOM as is used here. The project is built without the browser's types. */
interface Node {
  remove(): void;
  getAttribute(name: string): string | null;
  setAttribute(name: string, value: string): void;
}

interface Page {
  title: string;
  body: { innerHTML: string };
  querySelectorAll(selector: string): Node[];
}

async function fromHtml(html: string, url: string): Promise<Extract> {
  const [{ parseHTML }, { Readability }, { default: Turndown }] = await Promise.all([
    import('linkedom'),
    import('@mozilla/readability'),
    import('turndown'),
  ]);
  // Unlike a browser, this parser adds no elements that a page leaves out.
  const whole = /<html[\s>][^]*<body[\s>]/i.test(html) ? html : `<html><body>${html}</body></html>`;
  const { document } = parseHTML(whole) as unknown as { document: Page };
  for (const node of document.querySelectorAll(`${NOT_CONTENT}, img[src^="data:"]`)) node.remove();
  for (const [selector, name] of Object.entries({ 'a[href]': 'href', 'img[src]': 'src' })) {
    for (const node of document.querySelectorAll(selector)) {
      const target = node.getAttribute(name) ?? '';
      if (URL.canParse(target, url)) node.setAttribute(name, new URL(target, url).href);
    }
  }
  const [title, body] = [document.title.trim(), document.body.innerHTML];
  // A page that is no article, such as an index, is given whole.
  const content = new Readability(document).parse()?.content || body;
  const markdown = new Turndown({ headingStyle: 'atx', codeBlockStyle: 'fenced', bulletListMarker: '-' })
    .addRule('cell', { filter: ['td', 'th'], replacement: (cell) => ` ${cell.trim().replace(/\s*\n\s*/g, ' ')} |` })
    .addRule('row', { filter: 'tr', replacement: (row) => `\n|${row}` });
  // It is for reading and is never rendered, so snake_case stays as it is.
  markdown.escape = (text) => text;
  return { text: `${title ? `# ${title}\n\n` : ''}${markdown.turndown(content)}` };
}
