import type { Command } from 'commander';

export function addRoutineCommands(_program: Command): void {}
