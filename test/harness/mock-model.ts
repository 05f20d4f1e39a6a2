/** A tool call, as part of what a mock model answers. */
export function call(name, args = {}) {
  return { name, args };
}

/**
 * The provider `mock`. `behave` gets the situation and the request, and gives closing text, a list of tool calls and
 * texts, or a whole answer. Every request is kept in `requests` as it was when it was made.
 */
export function mockModel(behave, traits = {}) {
  const requests = [];
  let calls = 0;
  const provider = (name) => ({
    id: `mock/${name}`,
    contextWindow: 200_000,
    maxOutput: 1000,
    ...traits,
    async answer(request) {
      const { system, tools, messages, situation } = request;
      requests.push(structuredClone({ model: name, system, tools, messages, ...situation }));
      const given = (await behave({ ...situation, model: name, wake: situation.wakes[0] }, request)) ?? '';
      if (given.parts) return given;
      const parts = [given]
        .flat()
        .map((part) =>
          typeof part === 'string'
            ? { type: 'text', text: part }
            : { type: 'tool', id: `call_${++calls}`, name: part.name, arguments: JSON.stringify(part.args) },
        );
      return { parts, usage: { input: 10, cached: 0, output: 5 } };
    },
  });
  return { provider, requests };
}
