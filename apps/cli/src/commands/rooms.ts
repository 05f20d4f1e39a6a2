import type { Command } from 'commander';

export function addRoomCommands(_program: Command): void {}
