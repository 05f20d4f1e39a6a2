import type { Command } from 'commander';

export function addPeerCommands(_program: Command): void {}
