import { Pool } from 'undici';

export type Send = <T>(method: string, path: string, body?: object) => Promise<T>;

/** JSON over kept-alive connections. It is leaner than `fetch`, so that the sender takes little CPU from the server. */
export function jsonClient(origin: string, extra: Record<string, string> = {}): Send {
  const pool = new Pool(origin, { headersTimeout: 90_000 });
  const headers = { accept: 'application/json', 'content-type': 'application/json', ...extra };
  return async <T>(method: string, path: string, body?: object) => {
    const response = await pool.request({ method, path, headers, body: body && JSON.stringify(body) });
    if (response.statusCode < 300) return (await response.body.json()) as T;
    throw new Error(`${method} ${path} gave ${response.statusCode}: ${await response.body.text()}`);
  };
}
