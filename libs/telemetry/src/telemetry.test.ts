import { jest } from '@jest/globals';
import { pino } from 'pino';

const startOtlp = jest.fn(() => ({ close: () => Promise.resolve() }));
jest.unstable_mockModule('./otlp.js', () => ({ startOtlp }));
const { Telemetry } = await import('./telemetry.js');

it('makes no exporter until an endpoint is named', async () => {
  const logger = pino({ level: 'silent' });
  const quiet = await Telemetry.start({}, logger);
  expect(await quiet.request('message.post', undefined, async (traceparent) => traceparent)).toBeUndefined();
  expect(await quiet.scrape()).toContain('muster_requests_total{code="ok",operation="message.post"} 1');
  await quiet.close();
  expect(startOtlp).not.toHaveBeenCalled();

  await Telemetry.start({ OTEL_EXPORTER_OTLP_ENDPOINT: 'http://collector:4318' }, logger);
  expect(startOtlp).toHaveBeenCalledTimes(1);
});
