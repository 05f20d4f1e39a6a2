import { SettingError, type Environment } from '#lib/settings';

/**
 * Whether a signal is sent by OTLP. Unlike the SDK's default, which is to try localhost, nothing is sent until an
 * endpoint or the exporter is named.
 */
export function isExported(env: Environment, signal: 'TRACES' | 'METRICS'): boolean {
  if (isTrue(env.OTEL_SDK_DISABLED)) return false;
  const exporter = env[`OTEL_${signal}_EXPORTER`]?.trim();
  if (exporter === 'none') return false;
  if (exporter && exporter !== 'otlp') {
    throw new SettingError(`OTEL_${signal}_EXPORTER must be otlp or none, not ${JSON.stringify(exporter)}.`);
  }
  const option = (name: string): string | undefined =>
    env[`OTEL_EXPORTER_OTLP_${signal}_${name}`]?.trim() || env[`OTEL_EXPORTER_OTLP_${name}`]?.trim();
  const [endpoint, protocol] = [option('ENDPOINT'), option('PROTOCOL')];
  if (!exporter && !endpoint) return false;
  if (protocol && protocol !== 'http/protobuf') {
    throw new SettingError(
      `Muster sends OTLP as http/protobuf, not ${JSON.stringify(protocol)}. ` +
        "Unset OTEL_EXPORTER_OTLP_PROTOCOL, and use the collector's HTTP port (usually 4318).",
    );
  }
  // The SDK would fall back to localhost without a word. The value is not quoted, since it may hold a password.
  if (endpoint && !(/^https?:\/\//i.test(endpoint) && URL.canParse(endpoint))) {
    throw new SettingError('OTEL_EXPORTER_OTLP_ENDPOINT must be a URL such as http://collector:4318.');
  }
  return true;
}

export function capturesContent(env: Environment): boolean {
  return isTrue(env.OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT);
}

function isTrue(value: string | undefined): boolean {
  return value?.trim().toLowerCase() === 'true';
}

/**
 * The SDK's constructors read `process.env` and take no other source, while each node has an environment of its own.
 * `build` is synchronous, so no other code sees the exchange.
 */
export function withEnvironment<T>(env: Environment, build: () => T): T {
  const own = process.env;
  process.env = env;
  try {
    return build();
  } finally {
    process.env = own;
  }
}
