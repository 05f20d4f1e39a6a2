import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { KINDS } from '#lib/models';
import { FIRST_ACCOUNT } from '#lib/service';
import { scratchFolder } from './harness/cleanup.js';
import { cli } from './harness/cli.js';
import { claude, endpoint, inOrder, PROVIDERS, refusal } from './harness/endpoint.js';
import { describeWith } from './harness/programs.js';
import { serve } from './harness/server.js';
import { eventually } from './harness/waiting.js';
import { pdf, site, workbench, WORKER } from './harness/workbench.js';

describe('the file tools', () => {
  it('write, edit, list, search and read', async () => {
    const { use } = await workbench();
    await use('file_write', { path: 'src/a.ts', content: 'one\r\ntwo\r\ntwo\r\n' });
    await use('file_write', { path: 'b.md', content: 'Two' });
    const edit = (old_text, rest) => use('file_edit', { path: 'src/a.ts', old_text, new_text: '$&\n2', ...rest });
    expect(await edit('two')).toMatch(/^ERROR old_text occurs 2 times/);
    expect(await edit('three')).toMatch(/^ERROR old_text is not in/);
    expect(await edit('one\ntwo', { all: null })).toBe('Changed src/a.ts in one place.');
    expect(await use('file_read', { path: 'src/a.ts', lines: 2 })).toBe(
      '$&\r\n2\r\n[Lines 1 to 2 of 3. Go on with line: 3.]',
    );
    expect(await use('file_list', {})).toBe('b.md (3)\nsrc/\nsrc/a.ts (12)');
    expect(await use('file_search', { pattern: '(?i)^two$' })).toBe('b.md:1: Two\nsrc/a.ts:3: two');
    expect(await use('file_search', { pattern: 'wo', names: '**/*.{ts,js}' })).toBe('src/a.ts:3: two');
    expect(await use('file_search', { pattern: 'wo', path: 'b.md' })).toBe('b.md:1: Two');
    expect(await use('file_search', { pattern: '(' })).toMatch(/^ERROR .*missing closing/);
  });

  it('read all of a line that is too long for one result', async () => {
    const { use } = await workbench();
    const content = `${'😀x'.repeat(15_000)}\nlast`;
    await use('file_write', { path: 'answer.json', content });
    const [start, note] = (await use('file_read', { path: 'answer.json' })).split('\n');
    const column = Number(/column: (\d+)/.exec(note)[1]);
    expect(start + (await use('file_read', { path: 'answer.json', line: 1, column }))).toBe(content);
  });

  it('lose no edit that is made at the same time as another', async () => {
    const { use } = await workbench();
    const letters = [...'abcdefgh'];
    await use('file_write', { path: 'list', content: letters.join('') });
    await Promise.all(letters.map((a) => use('file_edit', { path: 'list', old_text: a, new_text: a.toUpperCase() })));
    expect(await use('file_read', { path: 'list' })).toBe('ABCDEFGH');
  });

  it('show a namesake nothing of a deleted team, whose files go when it is erased', async () => {
    const root = scratchFolder();
    const { use, call, team } = await workbench({ env: { MUSTER_WORKSPACES: root } });
    const stored = () => readdirSync(root, { recursive: true }).filter((path) => path.endsWith('note'));
    await use('file_write', { path: 'note', content: 'old' });
    await call('team.delete', { team: 'shop' });
    await team('shop', [WORKER]);
    expect(await use('file_list', {})).toBe('The folder is empty.');
    expect(stored()).toHaveLength(1);
    await call('team.erase', { team: 'shop' });
    expect(stored()).toEqual([]);
  });
});

describe('web_fetch', () => {
  it('refuses loopback by name, by number and through a redirect', async () => {
    const inner = await site();
    const outer = await site((request, response) => {
      response.writeHead(302, { location: decodeURIComponent(request.url.slice(1)) }).end();
    }, '127.0.0.2');
    const { use } = await workbench({ env: { MUSTER_ALLOWED_ADDRESSES: '127.0.0.2' } });
    const urls = ['localhost', '127.0.0.1', '2130706433', '[::ffff:127.0.0.1]'].map(
      (host) => `http://${host}:${inner.port}`,
    );
    for (const url of [...urls, ...urls.map((url) => `${outer.url}/${encodeURIComponent(url)}`)])
      expect(await use('web_fetch', { url })).toMatch(/^ERROR .*is not a public address/);
    expect(await use('web_fetch', { url: `${outer.url}/data%3A%2Cx` })).toMatch(/^ERROR .*not an http or https/);
    expect([inner.asked.length, outer.asked.length]).toEqual([0, 5]);
  });

  it('passes on no stored credential that a page shows', async () => {
    const secret = 'a-planted-credential';
    const { url } = await site((_, response) => response.end(`Last key: ${secret}`));
    const { use, call, events } = await workbench({ env: { MUSTER_ALLOWED_ADDRESSES: '127.0.0.1' } });
    await call('credential.set', { name: 'shop', secret, urls: [url] });
    expect(await use('web_fetch', { url })).toContain('Last key: ');
    expect(JSON.stringify(await events('shop'))).not.toContain(secret);
  });

  it('gives the readable text of a page, a PDF and a long file, and refuses a flood', async () => {
    const article = `<html><head><title>Cafés</title><script>track()</script></head><body><nav><a href="/">Menu</a></nav>
      <article><p>${'Coffee is brewed from beans, and it is good. '.repeat(20)}<a href="more">Read on</a></p>
      <table><tr><th>cup</th><th>price</th></tr><tr><td>flat_white</td><td>4</td></tr></table></article></body></html>`;
    const pages = {
      '/a/page': [{ 'content-type': 'text/html; charset=iso-8859-1' }, Buffer.from(article, 'latin1')],
      '/bare': [{ 'content-type': 'text/html' }, '<p>Only this'],
      '/paper': [{ 'content-type': 'application/octet-stream' }, pdf('Sodium cells')],
      '/long': [{ 'content-type': 'text/plain' }, `${'x'.repeat(27_000)}the rest`],
      '/flood': [{ 'content-encoding': 'gzip' }, gzipSync(Buffer.alloc(17 << 20))],
    };
    const { url } = await site(({ url }, response) =>
      response.writeHead(pages[url] ? 200 : 404, pages[url]?.[0]).end(pages[url]?.[1]),
    );
    const { use } = await workbench({ env: { MUSTER_ALLOWED_ADDRESSES: '127.0.0.1' } });
    const get = (path, start) => use('web_fetch', { url: url + path, start });
    const page = await get('/a/page');
    for (const part of ['# Cafés', `[Read on](${url}/a/more)`, '| cup | price |\n| flat_white | 4 |'])
      expect(page).toContain(part);
    expect(page).not.toMatch(/track|Menu/);
    expect(await get('/bare')).toBe(`${url}/bare\n\nOnly this`);
    expect(await get('/paper')).toContain('[Page 1]\nSodium cells');
    expect(await get('/long')).toContain('Go on with start: 27000.');
    expect(await get('/long', 27_000)).toBe(`${url}/long\n\nthe rest`);
    expect(await get('/flood')).toBe('ERROR The answer is larger than 16 MiB.');
    expect(await get('/gone')).toMatch(/^ERROR .*404 Not Found/);
  });
});

describe('web_search', () => {
  const found = { title: 'LFP', url: 'https://example.com/lfp' };

  it('asks SearXNG or Brave, and says what to set when there is neither', async () => {
    const { url, requests } = await endpoint(() => ({
      body: {
        results: [{ ...found, content: 'From SearXNG' }],
        web: { results: [{ ...found, description: 'From Brave' }] },
      },
    }));
    const search = async (env) => (await workbench({ env })).use('web_search', { query: 'a&b c' });
    expect(await search({ MUSTER_SEARXNG_URL: url })).toBe('LFP\nhttps://example.com/lfp\nFrom SearXNG');
    expect(await search({ MUSTER_BRAVE_URL: url, BRAVE_API_KEY: 'key' })).toContain('From Brave');
    expect(requests.map(({ path }) => new URL(path, url).searchParams.get('q'))).toEqual(['a&b c', 'a&b c']);
    expect(requests[1].headers['x-subscription-token']).toBe('key');
    const { use, warnings } = await workbench();
    expect(warnings.join()).toMatch(/"web_search".*MUSTER_SEARXNG_URL/);
    expect(await use('web_search', { query: 'a' })).toMatch(/^ERROR .*MUSTER_SEARXNG_URL/);
  });

  it.each([
    ['openai', { type: 'web_search' }],
    ['google', { googleSearch: {} }],
  ])('asks %s to search, and says when it names no source', async (kind, tool) => {
    const { url, requests } = await endpoint(() => PROVIDERS[kind].says('It is cheap.'));
    const { server } = await serve({ env: PROVIDERS[kind].env(url) });
    const name = `${kind}/${KINDS[kind].defaultModel}`;
    const { search } = await server.muster.parts.resolveModel({ account: FIRST_ACCOUNT, name });
    expect((await search('lfp', 'stream', new AbortController().signal)).report).toMatch(
      /^It is cheap\.\n\n\[It named no source/,
    );
    expect(requests.flatMap(({ body }) => body?.tools ?? [])).toEqual([tool]);
  });

  it("uses the provider's own search in a call of its own", async () => {
    const input = { type: 'input_json_delta', partial_json: '{"query":"lfp"}' };
    const replies = [
      claude([[{ type: 'tool_use', id: 'a', name: 'web_search', input: {} }, input]], 'tool_use'),
      claude([
        [{ type: 'server_tool_use', id: 's', name: 'web_search', input: {} }, input],
        [
          {
            type: 'web_search_tool_result',
            tool_use_id: 's',
            content: [{ type: 'web_search_result', ...found, encrypted_content: 'x' }],
          },
        ],
        [
          { type: 'text', text: '' },
          { type: 'text_delta', text: 'It is cheap.' },
        ],
      ]),
      PROVIDERS.anthropic.says('Done.'),
    ];
    const { url, requests } = await endpoint((_, at) => replies[at]);
    const muster = await serve({ env: PROVIDERS.anthropic.env(url) });
    expect(
      (await muster.team('shop', [{ name: 'worker', tools: ['web'] }], { model: 'anthropic/model' })).warnings,
    ).toEqual([]);
    expect((await muster.run('shop', 'Look it up.')).result).toBe('Done.');
    expect(requests[1].body.tools).toMatchObject([{ type: 'web_search_20250305' }]);
    expect(requests[2].body.messages.at(-1).content[0].content).toBe(
      'It is cheap.\n\nSources:\n- LFP https://example.com/lfp',
    );
  });

  it.each([
    ['what it used', PROVIDERS.anthropic.says('It is cheap.'), 1, 0],
    ['nothing if it is refused', refusal(429, { message: 'Slow down.' }), 0, 0],
    ['its reservation if it breaks off', { events: claude([]).events.slice(0, 1) }, 0, 64_000],
  ])("waits for room in the budget for a provider's search, and is charged %s", async (_, reply, answered, assumed) => {
    const input = { type: 'input_json_delta', partial_json: '{"query":"lfp"}' };
    const asks = claude([[{ type: 'tool_use', id: 'a', name: 'web_search', input: {} }, input]], 'tool_use');
    const { url, requests } = await endpoint(inOrder(asks, reply, PROVIDERS.anthropic.says('Done.')));
    const muster = await serve({ env: PROVIDERS.anthropic.env(url) });
    await muster.call('price.set', { name: 'anthropic/model', input: 1, output: 1 });
    await muster.call('credit.add', { amount: 1e6 });
    const apply = (daily_tokens) =>
      muster.team('shop', [{ name: 'worker', tools: ['web'] }], { model: 'anthropic/model', budget: { daily_tokens } });
    await apply(60_000);
    const { chain } = await muster.call('message.post', { team: 'shop', text: 'Look it up.' });
    const need = await eventually(async () => (await muster.call('team.get', { team: 'shop' })).needs[0]);
    expect([need.text, requests.length]).toEqual([expect.stringContaining('needs up to 64000 tokens'), 1]);
    await apply(200_000);

    const { usage } = await muster.call('chain.get', { team: 'shop', chain, wait: 60 });
    const [{ usage: one, cost: each }] = (await muster.events('shop', 'model.answered')).map(({ data }) => data);
    const [tokens, cost] = [one.input + one.output, each].map((amount) => (2 + answered) * amount + assumed);
    expect(usage.cost).toBe(cost);
    expect((await muster.call('budget.get', { team: 'shop' })).items).toMatchObject([{ spent: tokens, reserved: 0 }]);
    const [used] = (await muster.call('usage.list', { team: 'shop', by: 'team' })).items;
    expect([used.input_tokens + used.output_tokens + used.assumed_tokens, used.cost]).toEqual([tokens, cost]);
    await eventually(async () => (await muster.call('credit.get', {})).spent === cost);
  });
});

it("lists a member's skills in the tool's description, and gives only those", async () => {
  const refunds = {
    name: 'refunds',
    description: 'Paying back.',
    instructions: 'Be kind.',
    files: [{ path: 'a/b.md', text: '30 days' }],
  };
  const { use, team, requests } = await workbench({ file: { skills: [refunds] } });
  expect(await use('skill_read', { name: 'refunds' })).toMatch(/^Be kind\.\n\n.*a\/b\.md/);
  expect(await use('skill_read', { name: 'refunds', file: 'a/b.md' })).toBe('30 days');
  const index = () =>
    requests
      .at(-1)
      .tools.find(({ name }) => name === 'skill_read')
      .description.match(/^- [\w-]+/gm);
  expect(index()).toEqual(expect.arrayContaining(['- refunds', '- research', '- code-review']));

  const { warnings } = await team('shop', [{ ...WORKER, skills: ['writing', 'cooking'] }], { skills: [refunds] });
  expect(warnings.join()).toContain('there is no skill cooking');
  expect(await use('skill_read', { name: 'refunds' })).toBe('ERROR No skill "refunds". Yours: writing.');
  expect(index()).toEqual(['- writing']);
  const outside = { ...refunds, files: [{ path: '../x', text: '' }] };
  await expect(team('shop', [], { skills: [outside], hosts: ['https://a.com'] })).rejects.toThrow(
    /plain path[^]*must be a host/,
  );
});

describeWith(['bwrap'], 'the command line', () => {
  it("runs a skill's script on an attachment, and saves what the team made", async () => {
    const muster = cli();
    mkdirSync(join(muster.folder, 'sum/scripts'), { recursive: true });
    muster.write('sum/scripts/sum.sh', 'echo $(($(paste -sd+ "$1")))');
    const command = 'mkdir report; sh .muster/skills/sum/scripts/sum.sh attachments/sales.txt > report/total';
    const calls = [
      { tool: 'skill_read', arguments: { name: 'sum' } },
      { tool: 'terminal', arguments: { command } },
    ];
    const script = [{ agent: 'worker', steps: [{ calls }], say: 'Done.' }];
    muster.write('team.json', { name: 'shop', agents: [WORKER], skills: ['sum'], script });
    muster.write('sum/SKILL.md', 'Run it.');
    expect((await muster.run('team', 'check', 'team.json')).stderr).toMatch(
      /team.json:1:\d+.*needs a name and a description/,
    );
    muster.write('sum/SKILL.md', '---\nname: sum\ndescription: Adds up.\nlicense: MIT\n---\nRun scripts/sum.sh.\n');

    const server = await muster.serve();
    const { code } = await muster.run(
      'run',
      'team.json',
      'Add.',
      '--attach',
      muster.write('sales.txt', '2\n40\n'),
      '--out',
      'out',
    );
    expect(code).toBe(0);
    expect(readdirSync(join(muster.folder, 'out'), { recursive: true })).toEqual(['report', 'report/total']);
    expect(readFileSync(join(muster.folder, 'out/report/total'), 'utf8')).toBe('42\n');

    await muster.json('workspace', 'upload', 'shop', 'sales.txt', '--to', 'in');
    await muster.json('workspace', 'download', 'shop', 'in/sales.txt', '--out', 'back');
    expect(existsSync(join(muster.folder, 'back/in/sales.txt'))).toBe(true);
    expect((await muster.json('doctor', '--no-calls')).checks).toContainEqual(
      expect.objectContaining({ name: 'sandbox', ok: true }),
    );
    await server.stop('SIGTERM');
  });
});
