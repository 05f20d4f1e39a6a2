import { chat, endpoint, PROVIDERS, refusal, toolDelta } from './harness/endpoint.js';
import { AWKWARD } from './harness/history.js';
import { serve } from './harness/server.js';

/** A rebuilt request, written as the chat completions API has it. */
function onTheWire({ system, tools, messages }) {
  const textOf = (parts) => parts.flatMap((part) => (part.type === 'text' ? part.text : [])).join('');
  const said = messages.flatMap(({ role, content }) => {
    if (role === 'tool') return content.map((part) => ({ role, text: part.output.value, answers: part.toolCallId }));
    const calls = content.filter(({ type }) => type === 'tool-call');
    return { role, text: textOf(content), calls: calls.map((part) => [part.toolCallId, part.toolName, part.input]) };
  });
  return { tools, messages: [{ role: 'system', text: system, calls: [] }, ...said] };
}

function received({ tools = [], messages }) {
  return {
    tools: tools.map((tool) => tool.function),
    messages: messages.map(({ role, content, tool_calls = [], tool_call_id }) => {
      const text = Array.isArray(content) ? content.map((part) => part.text).join('') : (content ?? '');
      const calls = tool_calls.map(({ id, function: called }) => [id, called.name, JSON.parse(called.arguments)]);
      return role === 'tool' ? { role, text, answers: tool_call_id } : { role, text, calls };
    }),
  };
}

it('rebuilds what a provider received over HTTP, also after an edit of the soul, a compaction and a restart', async () => {
  const answered = [];
  let isFull = false;
  const provider = await endpoint(({ body }, at) => {
    if (isFull) {
      isFull = false;
      return refusal(400, { code: 'context_length_exceeded', message: 'The maximum context length is exceeded.' });
    }
    answered.push(body);
    if (!body.tools) return chat('They counted.');
    if (body.messages.at(-1).role === 'tool') return chat('Noted.');
    const note = JSON.stringify({ name: `note${at}`, text: AWKWARD });
    return chat([toolDelta(0, `call_${at}`, 'memory_write', note)], 'tool_calls');
  });
  const first = await serve({ env: PROVIDERS.compatible.env(provider.url) });
  const withSoul = (soul) => first.team('solo', [{ name: 'bot', soul }], { model: 'compatible/any' });
  await withSoul('Be terse.');
  await first.run('solo', `one ${AWKWARD}`);
  await withSoul('Be florid.');
  await first.run('solo', 'two');
  isFull = true;
  await first.run('solo', 'three');
  const muster = await first.restart();
  await muster.run('solo', 'four');

  const prompts = [];
  for (const { seq } of await muster.events('solo', 'model.answered'))
    prompts.push(await muster.call('audit.prompt', { team: 'solo', seq }));
  expect(prompts.map(onTheWire)).toEqual(answered.map(received));
  expect(prompts.filter(({ matches }) => matches)).toHaveLength(9);
  expect(prompts.map(({ purpose }) => purpose).indexOf('summary')).toBe(4);
  expect([prompts[0].system, prompts.at(-1).system]).toEqual([
    expect.stringMatching('Be terse'),
    expect.stringMatching('Be florid'),
  ]);
  expect(JSON.stringify(answered.at(-1))).toMatch('They counted.');

  // The index only spares a reading of the whole log.
  await muster.server.muster.parts.store.sql`DELETE FROM log_index`;
  for (const prompt of prompts)
    expect(await muster.call('audit.prompt', { team: 'solo', seq: prompt.seq })).toEqual(prompt);
});

it('rebuilds the prompts of a member that answers in its Bot Chat and in the team at the same moment', async () => {
  const muster = await serve();
  const [team, agent] = ['desk', 'ann'];
  await muster.call('team.apply', {
    name: team,
    model: 'scripted',
    agents: [{ name: agent }],
    script: [{ agent, say: 'Yes.' }],
  });
  await muster.call('team.pause', { team });
  const posts = [await muster.call('bot.send', { team, agent, text: 'Here?' })];
  for (const thread of ['one', 'two']) {
    posts.push(await muster.call('message.post', { team, thread, text: 'There?' }));
    posts.push(await muster.call('bot.send', { team, agent, session: thread, text: 'And here?' }));
  }
  await muster.call('team.resume', { team });
  for (const { chain } of posts) await muster.call('chain.get', { team, chain, wait: 60 });

  const matches = [];
  for (const { seq } of await muster.events(team, 'model.answered'))
    matches.push((await muster.call('audit.prompt', { team, seq })).matches);
  expect(matches).toEqual(posts.map(() => true));
});
