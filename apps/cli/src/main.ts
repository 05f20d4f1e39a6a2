#!/usr/bin/env node
import { Command } from 'commander';
import { VERSION } from '../../server/src/version.js';
import { addAuditCommands } from './audit/commands.js';
import { addServeCommand } from './commands/serve.js';
import { report } from './failure.js';

// Every command is declared on each start, so what takes long to load (the server, the validators) is imported by the
// action that needs it.
const program = new Command('muster')
  .description('Runs teams of LLM agents as a service, on a durable event log.')
  .version(VERSION)
  .option('--json', 'print JSON, for programs')
  .option('--data <folder>', "the embedded store's folder (default: MUSTER_DATA, or your user data folder)")
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError('Add --help for usage and examples.')
  .exitOverride();

addServeCommand(program);
addAuditCommands(program);

// A reader such as `head` has seen enough.
process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : report(error)));

await program.parseAsync().catch((error: unknown) => (process.exitCode = report(error, program.opts().json === true)));
