import { execFile } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments, stringify } from 'yaml';
import { scratchFolder } from './harness/cleanup.js';
import { describeWith, freePort, launch, program } from './harness/programs.js';
import { eventually } from './harness/waiting.js';

/** Runs kubectl with a home of its own, so that it can never find this machine's clusters. */
function kubectlIn(folder) {
  return (args, input = '') =>
    new Promise((resolve) => {
      const child = execFile(
        program('kubectl'),
        args,
        { env: { HOME: folder, KUBECONFIG: join(folder, 'config') } },
        (error, stdout, stderr) => resolve({ ok: !error, stdout, stderr }),
      );
      child.stdin.on('error', () => undefined).end(input);
    });
}

/** A real API server with its etcd, on loopback. Nothing runs pods. */
async function startApiServer(folder) {
  const [client, peer, port] = [await freePort(), await freePort(), await freePort()];
  const [etcd, peers] = [`http://127.0.0.1:${client}`, `http://127.0.0.1:${peer}`];
  launch(program('etcd'), [
    `--data-dir=${folder}/etcd`,
    `--listen-client-urls=${etcd}`,
    `--advertise-client-urls=${etcd}`,
    `--listen-peer-urls=${peers}`,
    `--initial-advertise-peer-urls=${peers}`,
    `--initial-cluster=default=${peers}`,
  ]);
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  writeFileSync(join(folder, 'key'), privateKey.export({ type: 'sec1', format: 'pem' }));
  const token = crypto.randomUUID();
  writeFileSync(join(folder, 'tokens'), `${token},admin,1,system:masters\n`);
  launch(program('kube-apiserver'), [
    `--etcd-servers=${etcd}`,
    '--bind-address=127.0.0.1',
    '--advertise-address=127.0.0.1',
    `--secure-port=${port}`,
    `--cert-dir=${folder}`,
    '--endpoint-reconciler-type=none',
    '--service-cluster-ip-range=10.96.0.0/24',
    '--service-account-issuer=muster-test',
    `--service-account-key-file=${folder}/key`,
    `--service-account-signing-key-file=${folder}/key`,
    `--token-auth-file=${folder}/tokens`,
  ]);
  const cluster = { server: `https://127.0.0.1:${port}`, 'certificate-authority': join(folder, 'apiserver.crt') };
  const config = {
    clusters: [{ name: 'test', cluster }],
    users: [{ name: 'test', user: { token } }],
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'test', namespace: 'muster' } }],
    'current-context': 'test',
  };
  writeFileSync(join(folder, 'config'), stringify(config));
  const kubectl = kubectlIn(folder);
  await eventually(async () => (await kubectl(['get', '--raw=/readyz'])).ok, 100_000);
  return kubectl;
}

/** The trial with both components. */
function monitoredTrial(folder) {
  cpSync('k8s', join(folder, 'k8s'), { recursive: true });
  const overlay = { namespace: 'muster', resources: ['k8s/trial'], components: ['k8s/monitoring', 'k8s/workspaces'] };
  writeFileSync(join(folder, 'kustomization.yaml'), stringify(overlay));
  return folder;
}

describeWith(['etcd', 'kube-apiserver', 'kubectl'], 'an API server', () => {
  it('accepts the manifests as restricted pods, and rejects them with a mistake', async () => {
    const kubectl = await startApiServer(scratchFolder());
    expect(await kubectl(['apply', '-f', 'k8s/trial/namespace.yaml'])).toMatchObject({ ok: true });
    // For a Deployment, pod security only warns.
    const dryRun = ['apply', '--dry-run=server', '--warnings-as-errors'];

    for (const [folder, sample] of [
      ['k8s/base', 'horizontalpodautoscaler.autoscaling/muster'],
      ['k8s/trial', 'statefulset.apps/postgres'],
      [monitoredTrial(scratchFolder()), 'deployment.apps/muster-collector'],
    ]) {
      const stdout = expect.stringContaining(`${sample} created (server dry run)`);
      expect(await kubectl([...dryRun, '-k', folder])).toEqual({ ok: true, stdout, stderr: '' });
    }

    const deployment = readFileSync('k8s/base/deployment.yaml', 'utf8');
    for (const [right, wrong, complaint] of [
      ['readinessProbe', 'readynessProbe', 'unknown field'],
      ['runAsNonRoot: true', 'runAsNonRoot: false', 'violate PodSecurity "restricted'],
    ]) {
      const answer = await kubectl([...dryRun, '-f', '-'], deployment.replace(right, wrong));
      expect(answer).toMatchObject({ ok: false, stderr: expect.stringContaining(complaint) });
    }
  });
});

describeWith(['kubectl'], 'what an API server does not check', () => {
  it('holds: selectors, ports and keys name what is there, and no pod can write to its image', async () => {
    const folder = monitoredTrial(scratchFolder());
    const { stdout } = await kubectlIn(folder)(['kustomize', folder]);
    const objects = parseAllDocuments(stdout).map((document) => document.toJS());
    const ofKind = (kinds) => objects.filter(({ kind }) => kinds.includes(kind));
    const pods = ofKind(['Deployment', 'StatefulSet']).map(({ spec }) => spec.template);
    const containers = pods.flatMap(({ spec }) => spec.containers);
    expect(pods).toHaveLength(4);

    for (const { spec } of ofKind(['Service', 'NetworkPolicy', 'PodDisruptionBudget'])) {
      const selector = Object.entries(spec.podSelector?.matchLabels ?? spec.selector.matchLabels ?? spec.selector);
      const chosen = pods.filter(({ metadata }) =>
        selector.every(([label, value]) => metadata.labels[label] === value),
      );
      expect(chosen).toHaveLength(1);
      const ports = spec.ports ?? spec.ingress?.flatMap((rule) => rule.ports) ?? [];
      expect(chosen[0].spec.containers[0].ports.map(({ name }) => name)).toEqual(
        expect.arrayContaining(ports.map(({ port, targetPort }) => targetPort ?? port)),
      );
    }
    const script = readFileSync('k8s/trial/make-secrets.sh', 'utf8');
    const keys = containers.flatMap(({ env }) => env.flatMap(({ valueFrom }) => valueFrom?.secretKeyRef?.key ?? []));
    expect(new Set(keys)).toEqual(new Set(script.match(/^[A-Z_]+(?==)/gm)));
    expect(containers.filter(({ securityContext }) => !securityContext.readOnlyRootFilesystem)).toEqual([]);
  });
});
