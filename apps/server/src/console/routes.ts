import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import fastifyStatic from '@fastify/static';
import type { FastifyInstance, FastifyReply } from 'fastify';
import { Refusal } from '#lib/rules';

const BUILT = join(createRequire(import.meta.url).resolve('#package'), '../dist/console');

/** Where the console has pages. It tells them apart itself, so each gets the same document. */
const PLACES = ['agents', 'inbox', 'missions', 'marketplace', 'usage', 'settings', 'welcome'];

/** The nonce is for the style element in which the component library keeps the theme. No script has one. */
function policy(nonce: string): string {
  return [
    "default-src 'none'",
    "script-src 'self'",
    `style-src 'self' 'nonce-${nonce}'`,
    "img-src 'self' data: blob:",
    "font-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join('; ');
}

async function sendPage(_: unknown, reply: FastifyReply): Promise<FastifyReply> {
  const page = await readFile(join(BUILT, 'index.html'), 'utf8').catch(() => {
    throw new Refusal('not_found', 'The console is not built. Run: npm run build. The API is described at /docs.');
  });
  const nonce = randomBytes(16).toString('base64');
  return reply
    .headers({
      'content-type': 'text/html; charset=utf-8',
      'content-security-policy': policy(nonce),
      'cache-control': 'no-store',
      'referrer-policy': 'no-referrer',
      'x-content-type-options': 'nosniff',
    })
    .send(page.replace('{{nonce}}', nonce));
}

/** Serves the console's files, which need no token: all that it shows comes from the API. */
export async function addConsoleRoutes(fastify: FastifyInstance): Promise<void> {
  for (const path of ['/', ...PLACES.flatMap((place) => [`/${place}`, `/${place}/*`])]) fastify.get(path, sendPage);
  // Each file's name has a hash of its content.
  await fastify.register(fastifyStatic, {
    root: join(BUILT, 'assets'),
    prefix: '/assets/',
    preCompressed: true,
    immutable: true,
    maxAge: '1y',
    decorateReply: false,
    suppressWarning: true,
  });
}
