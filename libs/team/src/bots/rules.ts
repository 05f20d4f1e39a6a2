import type { Capability } from '../capability.js';
import { configureTeam } from '../roster/apply.js';
import { noticeCall, receiveBotMessage, reportSummary } from './chat.js';
import { changeEdges } from './edges.js';
import type { BotInputs } from './events.js';
import { callOffMoves, concludeMove, keepPaused, receiveAgent, startMove } from './moves.js';
import { changeAgent, createAgent, deleteAgent, writeNote } from './profiles.js';

export const bots: Capability<BotInputs> = {
  inputs: {
    'agent_create.requested': createAgent,
    'agent_change.requested': changeAgent,
    'agent_delete.requested': deleteAgent,
    'agent_move.requested': startMove,
    'team_configure.requested': configureTeam,
    'note_write.requested': writeNote,
    'edges_change.requested': changeEdges,
    'bot_message.received': receiveBotMessage,
    'thread.read': () => undefined,
  },
  reactions: {
    'message.posted': noticeCall,
    'transcript.compacted': reportSummary,
    'chain.ended'(d, { chain }) {
      if (d.state.bots.compacting.has(chain ?? 0)) d.emit('compaction.ended', {}, chain);
    },
    'work.resumed': keepPaused,
    'team.forked': callOffMoves,
  },
  letters: { move: receiveAgent },
  receipt: concludeMove,
};
