import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parse, stringify } from 'yaml';
import { ModelError } from '#lib/models';
import { scratchFolder } from './harness/cleanup.js';
import { call } from './harness/mock-model.js';
import { describeWith, freePort, launch, program } from './harness/programs.js';
import { serve } from './harness/server.js';
import { eventually } from './harness/waiting.js';

const ALERTS = resolve('k8s/monitoring/alerts.yaml');
const DASHBOARDS = 'k8s/monitoring/dashboards';

const rules = parse(readFileSync(ALERTS, 'utf8')).groups.flatMap((group) => group.rules);
const queries = readdirSync(DASHBOARDS).flatMap((file) =>
  JSON.parse(readFileSync(join(DASHBOARDS, file), 'utf8')).panels.flatMap(({ title, targets }) =>
    targets.map(({ expr, legendFormat = '' }) => ({
      panel: `${file}: ${title}`,
      query: expr.replace(/\$__(rate_interval|range)/g, '5m'),
      labels: [...legendFormat.matchAll(/\{\{(\w+)\}\}/g)].map(([, label]) => label),
    })),
  ),
);

/** A real Prometheus that scrapes the server and evaluates the alert rules. Gives a function that asks its API. */
async function startPrometheus(url, token) {
  const folder = scratchFolder();
  const job = { job_name: 'muster', authorization: { credentials: token }, static_configs: [{ targets: [url.host] }] };
  const global = { scrape_interval: '1s', evaluation_interval: '1s' };
  writeFileSync(join(folder, 'config.yaml'), stringify({ global, rule_files: [ALERTS], scrape_configs: [job] }));
  const address = `127.0.0.1:${await freePort()}`;
  const { exited, output } = launch(program('prometheus'), [
    `--config.file=${folder}/config.yaml`,
    `--storage.tsdb.path=${folder}/data`,
    `--web.listen-address=${address}`,
  ]);
  const ready = eventually(() => output().includes('Server is ready') || output().includes('level=error'));
  await Promise.race([ready, exited]);
  expect(output()).not.toContain('level=error');
  return async (path, parameters) => {
    const { error, data } = await (
      await fetch(`http://${address}/api/v1/${path}?${new URLSearchParams(parameters)}`)
    ).json();
    if (error) throw new Error(`${error} in ${parameters?.query}`);
    return data;
  };
}

function behave({ model, agent, wake, step }) {
  if (agent === 'broken') throw new ModelError('fatal', 'No such model.');
  if (agent === 'researcher') return step === 0 ? [call('task_list')] : `Found with ${model}.`;
  const text = wake.from === 'user' ? '@researcher look' : 'Done.';
  return { parts: [{ type: 'text', text }], usage: { input: 10, cached: 30, output: 5 }, cost: 1200 };
}

describeWith(['prometheus'], 'the dashboards and alerts', () => {
  it('work on a Prometheus that scrapes a busy server', async () => {
    const muster = await serve({ behave });
    // Prometheus drops a whole scrape over one label that is not escaped.
    const researcher = { name: 'researcher', model: 'mock/a"b\\c{é}' };
    await muster.team('newsroom', ['editor', researcher, 'broken'], { limits: { cooldown: '0s' } });
    const { token } = await muster.call('token.create', { name: 'prometheus', role: 'viewer' });
    const ask = await startPrometheus(new URL(muster.url), token);
    const series = async (query) => (await ask('query', { query })).result;
    const alerts = async () => (await ask('alerts')).alerts.map(({ labels }) => labels.alertname);

    // A rate needs two scrapes that differ.
    await eventually(async () => {
      await Promise.all([muster.run('newsroom', 'Go'), muster.run('newsroom', '@broken go')]);
      return (await series('changes(muster_chains_total{status="failed"}[5m]) > 1')).length > 0;
    });

    const empty = [];
    for (const { panel, query, labels } of queries) {
      const found = await series(query);
      const shows = ({ metric, value }) => Number.isFinite(Number(value[1])) && labels.every((name) => name in metric);
      if (!found.some(shows)) empty.push(panel);
    }
    expect(queries.length).toBeGreaterThan(30);
    expect(empty).toEqual([]);

    // A rule that names a metric which does not exist is valid, and never fires.
    const named = new Set(rules.flatMap(({ expr }) => expr.match(/muster_\w+/g)));
    expect(await ask('label/__name__/values')).toEqual(expect.arrayContaining([...named]));
    await eventually(async () => {
      const raised = await alerts();
      return raised.includes('MusterModelFailing') && raised.includes('MusterTurnsFailing');
    });
    const evaluated = (await ask('rules')).groups.flatMap((group) => group.rules);
    expect(evaluated.map(({ health }) => health)).toEqual(rules.map(() => 'ok'));
    const quiet = /Down|Shards|CommitsFailing|RequestsFailing|Budget|Approval|Spending/;
    expect((await alerts()).filter((name) => quiet.test(name))).toEqual([]);

    await muster.server.close();
    await eventually(async () => (await alerts()).includes('MusterDown'));
  });
});
