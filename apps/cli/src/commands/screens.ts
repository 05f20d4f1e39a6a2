import type { Command } from 'commander';

export function addScreenCommands(_program: Command): void {}
