import { createLogger } from './logs.js';

async function logged(env, isTTY, log) {
  const lines = [];
  log(await createLogger(env, { isTTY, write: (line) => lines.push(line) }));
  return lines;
}

it('writes JSON lines from the level on that is set', async () => {
  const lines = await logged({ MUSTER_LOG_LEVEL: 'WARN', MUSTER_NODE: 'a' }, false, (logger) => {
    logger.info('Quiet.');
    logger.warn({ trace_id: 'abc' }, 'Loud.');
  });
  expect(lines.map((line) => JSON.parse(line))).toEqual([
    { level: 'warn', time: expect.stringMatching(/^\d{4}-.*Z$/), node: 'a', trace_id: 'abc', msg: 'Loud.' },
  ]);
});

it('writes readable lines on a terminal', async () => {
  const [line] = await logged({ NO_COLOR: '1' }, true, (logger) => logger.warn({ team: 'newsroom' }, 'A turn failed.'));
  expect(line).toMatch(/^\[\d\d:\d\d:\d\d\] WARN: A turn failed\. \{"team":"newsroom"\}\n$/);
});

it("lets nobody's text steer the terminal", async () => {
  const text = '\u001b[2J\u009b2J\u0007\r';
  const [line] = await logged({ NO_COLOR: '1' }, true, (logger) =>
    logger.error({ reason: text, err: new Error(text) }, `Failed: ${text}`),
  );
  expect(line).toContain('Failed: ');
  expect(line).not.toMatch(/[^\P{Cc}\n]/u);
});

it('refuses a level that does not exist', async () => {
  await expect(createLogger({ MUSTER_LOG_LEVEL: 'loud' })).rejects.toThrow('must be one of trace, debug, info');
});
