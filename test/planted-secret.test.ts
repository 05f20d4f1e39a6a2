import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { uncompressSync } from 'snappy';
import { cli } from './harness/cli.js';
import { MODULES, reference, site } from './harness/connectors.js';
import { chat, endpoint, refusal, toolDelta } from './harness/endpoint.js';
import { otlpReceiver } from './harness/otlp.js';
import { describeWith } from './harness/programs.js';
import { driverFor } from './harness/server.js';

/** Any spelling of one of these keeps its letters, so those are what is looked for. */
const SECRETS = { shop: 'plantedShop+/"&=4f9c', server: 'plantedServer+/"7b2a', bot: 'plantedBot-91d3e' };
const CALLS = [['echo'], ['refuse'], ['all_get-env'], ['terminal', { command: 'env; ls -R ..; cat /proc/*/environ' }]];

describeWith(['bwrap'], 'a planted secret', () => {
  it('reaches those it is meant for, and no event, export, preset, trace, log line, prompt, sandbox or file', async () => {
    const shop = await site(({ url, headers }, response) => {
      const key = headers.authorization.replace('Bearer ', '');
      const echoes = [key, encodeURIComponent(key), Buffer.from(headers.authorization).toString('base64')];
      response.writeHead(url === '/refuse' ? 403 : 200).end(JSON.stringify(echoes));
    });
    const model = await endpoint(({ headers }, at) => {
      if (at >= CALLS.length) return refusal(400, { message: `Bad request from ${headers.authorization}` });
      const [name, args = {}] = CALLS[at];
      return chat(toolDelta(0, `call_${at}`, name, JSON.stringify(args)), 'tool_calls');
    });
    const otlp = await otlpReceiver();
    const muster = cli({
      ...otlp.env,
      OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: 'true',
      MUSTER_LOG_LEVEL: 'trace',
      MUSTER_COMPATIBLE_URL: `${model.url}/v1`,
      MUSTER_SANDBOX_PATHS: MODULES,
    });
    const server = await muster.serve();
    const api = driverFor(server);
    const printed = [];
    const run = async (line, input) => {
      const { code, stdout, stderr } = await muster.start(line.split(' '), { input }).ended;
      expect([line, code, code && stderr]).toEqual([line, 0, 0]);
      printed.push(stdout, stderr);
      return stdout;
    };

    const http = (name) => ({
      name,
      description: 'Echoes.',
      url: `${shop.url}/${name}`,
      credential: 'shop',
      read_only: true,
    });
    muster.write('team.json', {
      name: 'lab',
      model: 'compatible/model',
      agents: [{ name: 'tech', tools: CALLS.map(([name]) => name) }],
      http: [http('echo'), http('refuse')],
      mcp: [{ name: 'all', command: 'node', args: [reference('everything')], credentials: { KEY: 'server' } }],
    });
    await run(`credential set shop --url ${shop.url}`, SECRETS.shop);
    await run('credential set server', SECRETS.server);
    await run('team apply team.json');
    await run('auth add compatible --agent lab/tech', SECRETS.bot);
    await run('credential grant lab all');
    await run('tool trust --team lab all');
    expect(await api.run('lab', 'Go')).toMatchObject({ status: 'failed' });

    expect(shop.requests.map(({ headers }) => headers.authorization)).toEqual(Array(2).fill(`Bearer ${SECRETS.shop}`));
    expect(model.requests[0].headers.authorization).toBe(`Bearer ${SECRETS.bot}`);
    expect((await api.events('lab', 'tool.returned')).map(({ data }) => data.result)).toEqual([
      expect.stringMatching(/^\["\[secret\]","\[secret\]","\w+\[secret\]/),
      expect.stringMatching(/^HTTP 403: \["\[secret\]"/),
      expect.stringContaining('"KEY": "[secret]"'),
      expect.stringContaining('HOME='),
    ]);

    await api.call('preset.publish', { team: 'lab', memory: true });
    const preset = Buffer.from((await api.call('preset.export', { publisher: 'main', preset: 'lab' })).data, 'base64');
    await Promise.all(['credential list --json', 'auth list --json', 'backup all.gz'].map((line) => run(line)));
    const places = {
      events: JSON.stringify(await api.events('lab')),
      export: await run('audit export lab'),
      team: JSON.stringify(await api.call('team.export', { team: 'lab' })),
      agent: JSON.stringify(await api.call('agent.export', { team: 'lab', agent: 'tech' })),
      preset: (preset[0] === 0x1f ? gunzipSync(preset) : preset).toString(),
      backup: gunzipSync(readFileSync(join(muster.folder, 'all.gz')))
        .toString()
        .replace(/"events":\{"base64":"(.*?)"/g, (_, packed) => uncompressSync(Buffer.from(packed, 'base64'))),
      prompts: JSON.stringify(model.requests.map(({ body }) => body)),
      printed: printed.join(),
    };
    await server.stop('SIGTERM');
    const files = readdirSync(muster.data, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    places.files = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1')).join();
    places.traces = otlp.everything();
    // Each holds the run, so finding no secret there means something.
    for (const [place, text] of Object.entries(places))
      expect([place, text.includes('all_get-env')]).toEqual([place, true]);
    places.log = server.output();
    expect(places.log).toContain('"level"');

    const leaks = Object.entries(places).filter(([, text]) => /planted(Shop|Server|Bot)/.test(text));
    expect(leaks.map(([place]) => place)).toEqual([]);
  });
});
