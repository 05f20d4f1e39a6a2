import { WAIT } from '../../muster/relay.js';
import { randomText } from '../../workload.js';
import { named, OUTSIDER, SERVICE_TOOL, WIDE, wideTeam } from './account.js';
import { present, type Case } from './round.js';

const team = WIDE;
const FILE = Buffer.from(randomText().repeat(50)).toString('base64');

/** What is done in the wide team. */
export const TEAM_CASES: Record<string, Case> = {
  async roster({ time, account, agent, fresh }) {
    await time('team.apply', wideTeam(account, fresh));
    await time('team.configure', { team, description: `${fresh}, again` });
    for (const name of ['team.get', 'team.export', 'team.pause', 'team.resume', 'team.stop'] as const)
      await time(name, { team });
    for (const name of ['team.dismiss', 'cooldown.list', 'budget.get', 'equipment.list'] as const)
      await time(name, { team });
    for (const name of ['agent.get', 'agent.pause', 'agent.resume', 'agent.stop', 'agent.export', 'auth.get'] as const)
      await time(name, { team, agent });
    await time('memory.write', { team, agent, name: 'style', text: randomText() });
  },

  async newcomer({ time, call, agent, other, fresh }) {
    await time('agent.create', { team, profile: { name: fresh }, introduce: false });
    await time('agent.update', { team, agent: fresh, profile: { name: fresh, tools: ['computer'] } });
    await time('screen.get', { team, agent: fresh });
    await time('edge.replace', { team, edges: [{ from: fresh, to: agent }] });
    await time('edge.set', { team, from: agent, to: fresh });
    await time('edge.delete', { team, from: agent, to: fresh });
    await call('edge.replace', { team });
    await time('agent.find', { address: fresh });
    await time('agent.move', { team, agent: fresh, to: other });
    await time('agent.delete', { team: other, agent: fresh });
  },

  async chat({ time, call, agent, thread, other }) {
    const { chain } = await time('message.post', { team, thread, to: agent, text: randomText() });
    await call('chain.get', { team, chain, wait: WAIT });
    const { items } = await time('message.list', { team, thread }, 'of a thread');
    await time('chain.get', { team, chain: present(items[0], 'message').chain });
    await time('message.list', { team, latest: true });
    await time('thread.read', { team, thread: 'main' });
    const sent = await time('bot.send', { team, agent, text: randomText() });
    await call('chain.get', { team, chain: present(sent.chain, 'chain'), wait: WAIT });
    await time('bot.messages', { team, agent, latest: true });
    await time('session.list', { team, agent });
    await time('team.get', { team: other }, 'of an idle team');
  },

  async state({ time, account, thread, fresh }) {
    await time('state.put', { team, thread, key: fresh, value: randomText() });
    await time('state.get', { team, thread, key: fresh });
    await time('state.delete', { team, thread, key: fresh });
    await time('state.list', { team });
    await time('state.history', { team, key: named(account, 'key', 0), limit: 20 });
    const { id } = await time('task.create', { team, subject: fresh });
    await time('task.list', { team });
    await time('task.list', { team, status: 'pending' }, 'by status');
    await time('task.update', { team, id, status: 'cancelled' });
  },

  async history({ time, call, pick, agent }) {
    const { seq } = await call('team.get', { team });
    const at = 1 + pick(seq - 1000);
    const { items } = await time('event.list', { team, after: at });
    await time('audit.log', { team, after: at });
    await time('audit.log', { team, after: at, agent }, 'by agent');
    await time('audit.log', { team, since: present(items[0], 'event').time }, 'by time');
    await time('audit.show', { team, at });
    await time('audit.diff', { team, from: at, to: at + 100 });
    const answers = await time('audit.log', { team, after: at, type: 'model.answered' }, 'by type');
    const { seq: answer, chain } = present(
      answers.items.find(({ who }) => who !== OUTSIDER),
      'answer',
    );
    await time('audit.log', { team, chain: present(chain, 'chain') }, 'by chain');
    await time('audit.why', { team, seq: answer });
    await time('audit.prompt', { team, seq: answer });
    await time('audit.export', { team });
    for (const by of ['agent', 'chain'] as const) await time('usage.list', { team, by }, `of a team by ${by}`);
  },

  async outsideWork({ time, call, fresh }) {
    const [agent, wait] = [OUTSIDER, WAIT];
    const { chain } = await call('message.post', { team, thread: fresh, to: agent, text: randomText() });
    const { turn, lease } = present((await time('turn.take', { team, agent })).turn, 'turn');
    const held = { team, agent, turn, lease };
    await time('turn.heartbeat', held);
    await time('turn.tools', held);
    const { step } = await time('turn.call', { ...held, tool: SERVICE_TOOL });
    const { id } = present((await time('approval.list', { team }, 'of a team')).items[0], 'approval');
    await time('approval.get', { team, id });
    await time('approval.decide', { team, id, decision: 'allow' });
    const taken = present((await time('call.take', { tools: [SERVICE_TOOL], wait })).call, 'call');
    await time('call.heartbeat', { team, turn, lease: taken.lease });
    await time('call.end', { team, turn, lease: taken.lease, result: randomText() });
    await time('turn.result', { ...held, step });
    await time('turn.end', { ...held, text: randomText() });
    await call('chain.get', { team, chain, wait });
    await time('chain.stop', { team, chain: (await call('message.post', { team, to: agent, text: fresh })).chain });
  },

  async exposures({ time, call, fresh }) {
    const { id } = await time('exposure.create', { team, peer: fresh });
    const exposure = { team, exposure: id };
    await time('team.list', { exposed: true }, 'of exposed teams');
    await time('exposure.list', { team });
    await time('exposure.get', exposure);
    const { task } = await time('exposure.send', { ...exposure, message_id: fresh, text: randomText() });
    await call('exposure.task', { ...exposure, task, wait: WAIT });
    await time('exposure.task', { ...exposure, task });
    await call('team.pause', { team });
    const held = await call('exposure.send', { ...exposure, message_id: `${fresh}-held`, text: randomText() });
    await time('exposure.cancel', { ...exposure, task: held.task });
    await call('team.resume', { team });
    await time('exposure.delete', exposure);
  },

  async files({ time, call, agent, thread }) {
    const path = 'notes/draft.txt';
    await time('upload.add', { data: FILE });
    await time('workspace.write', { team, path, data: FILE });
    await time('workspace.read', { team, path });
    await time('workspace.list', { team });
    await time('workspace.delete', { team, path });
    const message = { team, thread, to: agent, text: randomText(), attachments: [{ name: 'draft.txt', data: FILE }] };
    const { chain } = await time('message.post', message, 'with a file');
    await call('chain.get', { team, chain, wait: WAIT });
    const { items } = await call('message.list', { team, thread });
    await time('attachment.read', {
      team,
      part: present(items.flatMap((one) => one.attachments ?? [])[0]?.parts[0], 'part'),
    });
  },

  async routines({ time, call, agent, fresh }) {
    const [routine, schedule] = [{ team, agent, routine: fresh }, '0 9 1 1 *'];
    await time('schedule.preview', { schedule });
    await time('routine.create', { team, agent, name: fresh, schedule, prompt: randomText() });
    await time('routine.update', { ...routine, prompt: randomText() });
    await call('chain.get', { team, ...(await time('routine.run', routine)), wait: WAIT });
    await time('routine.list', { team });
    for (const name of ['routine.get', 'routine.pause', 'routine.resume', 'routine.history', 'routine.delete'] as const)
      await time(name, routine);
  },

  async deliveries({ time, call, agent, fresh }) {
    const write = { tool: 'message_agent', arguments: { to: `${team}/${agent}`, text: randomText() } };
    const script = [{ agent: 'sender', from: 'user', steps: [{ calls: [write] }] }];
    await call('team.apply', { name: fresh, model: 'scripted', agents: [{ name: 'sender' }], script });
    const { chain } = await call('bot.send', { team: fresh, agent: 'sender', text: randomText() });
    await time('chain.get', { team: fresh, chain: present(chain, 'chain'), wait: WAIT }, 'with a delivery');
    const { items } = await call('delivery.list', { team: fresh });
    await time('delivery.get', { team: fresh, delivery: present(items[0], 'delivery').id });
    await time('delivery.list', { team });
    await call('team.delete', { team: fresh });
  },

  async rooms({ time, call, account, fresh }) {
    const room = { team, room: fresh };
    await time('room.create', { team, name: fresh, members: [0, 1].map((at) => named(account, 'member', at)) });
    await time('room.update', { ...room, rounds: 1 });
    const { chain } = await time('room.post', { ...room, text: randomText() });
    await call('chain.get', { team, chain, wait: WAIT });
    await time('room.list', { team });
    for (const name of ['room.get', 'room.messages', 'room.delete'] as const) await time(name, room);
  },
};
