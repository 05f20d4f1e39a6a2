import type { Command } from 'commander';

export function addMissionCommands(_program: Command): void {}
