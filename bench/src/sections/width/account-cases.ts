import { randomText } from '../../workload.js';
import { smallTeam, WIDE } from './account.js';
import { present, type Case } from './round.js';

/** What spans the account's teams, or is kept beside them. */
export const ACCOUNT_CASES: Record<string, Case> = {
  async lists({ time, other }) {
    await time('agent.find', { address: `${other}/editor` }, 'of a common name');
    for (const name of ['team.list', 'contact.list', 'inbox.list', 'approval.list', 'routine.overview'] as const)
      await time(name, {});
    for (const kind of ['team', 'bot', 'room'] as const) await time('contact.list', { kind }, `of ${kind}s`);
    await time('contact.list', { team: WIDE }, 'of a team');
    for (const by of ['team', 'agent', 'model', 'day'] as const) await time('usage.list', { by }, `by ${by}`);
  },

  async lifetime({ time, call, other, fresh }) {
    const team = { team: fresh };
    await time('team.apply', smallTeam(fresh), 'of a new team');
    await time('team.delete', team);
    // These read a whole log, so on the wide team they are exports.
    const fork = { team: `${fresh}-fork` };
    await time('audit.fork', { ...fork, from: other });
    for (const name of ['audit.verify', 'audit.replay', 'team.rebuild'] as const) await time(name, fork);
    await call('team.delete', fork);
    await time('audit.key', {});
  },

  async access({ time, fresh }) {
    await time('token.revoke', { id: (await time('token.create', { name: fresh, role: 'viewer' })).id });
    await time('account.create', { name: fresh });
    await time('credit.add', { account: fresh, amount: 1_000_000 });
    await time('credit.lift', { account: fresh });
    for (const name of ['token.list', 'token.self', 'account.list', 'credit.get', 'credit.ledger'] as const)
      await time(name, {});
  },

  async models({ time, receiver, fresh: name }) {
    await time('provider.add', { name, kind: 'compatible', url: receiver });
    await time('auth.add', { provider: name, key: randomText() });
    await time('model.set', { alias: 'standard' });
    await time('price.set', { name: `${name}/model`, input: 1, output: 5 });
    for (const list of ['provider.list', 'auth.list', 'model.list', 'price.list'] as const) await time(list, {});
    await time('price.remove', { name: `${name}/model` });
    await time('auth.remove', { provider: name });
    await time('provider.remove', { name });
  },

  async connections({ time, receiver, fresh: name }) {
    await time('tool.offer', { name, description: 'Does nothing.', parameters: { type: 'object' } });
    await time('tool.trust', { name, trusted: true });
    await time('credential.set', { name, secret: randomText(), urls: [receiver] });
    await time('webhook.add', { name, url: receiver });
    await time('peer.add', { name, url: receiver });
    for (const list of ['peer.list', 'tool.list', 'credential.list', 'webhook.list'] as const) await time(list, {});
    for (const use of ['webhook.test', 'webhook.messages', 'webhook.retry'] as const) await time(use, { name });
    for (const end of ['peer.remove', 'webhook.remove', 'credential.remove', 'tool.withdraw'] as const)
      await time(end, { name });
  },

  async presets({ time, call, other, fresh }) {
    await time('preset.preview', { team: WIDE });
    const { publisher } = await time('preset.publish', { team: other, name: fresh });
    const preset = { publisher, preset: fresh };
    await time('preset.list', { search: fresh });
    const { digest } = await time('preset.get', preset);
    await time('preset.install', { ...preset, accept: digest, as: `${fresh}-copy` });
    const { data } = await time('preset.export', preset);
    await time('preset.unpublish', preset);
    await time('preset.import', { text: Buffer.from(present(data, 'preset'), 'base64').toString() });
    await call('preset.unpublish', preset);
    await call('team.delete', { team: `${fresh}-copy` });
  },

  async missions({ time, fresh }) {
    const { team } = await time('mission.start', { goal: randomText(), name: `${fresh}-mission`, kind: 'research' });
    await time('mission.say', { team, text: randomText() });
    await time('mission.overrule', { team, mode: 'light' });
    await time('mission.get', { team });
    await time('mission.list', {});
    await time('mission.stop', { team });
    await time('playbook.set', { lessons: [fresh] });
    await time('playbook.get', {});
    await time('playbook.history', {});
  },
};
