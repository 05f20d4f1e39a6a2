import type { Command } from 'commander';

export function addCreditCommands(_program: Command): void {}
