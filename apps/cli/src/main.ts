#!/usr/bin/env node
import { report } from './failure.js';
import { program } from './program.js';

// A reader such as `head` has seen enough.
process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : report(error)));

await program.parseAsync().catch((error: unknown) => (process.exitCode = report(error, program.opts().json === true)));
