import { Command } from 'commander';
import { VERSION } from '../../server/src/version.js';
import { examples } from './arguments.js';
import { addAuditCommands } from './audit/commands.js';
import { addAccountCommands, addTokenCommands } from './commands/access.js';
import { addAgentCommands } from './commands/agent.js';
import { addApprovalCommands } from './commands/approval.js';
import { addChatCommands } from './commands/chat.js';
import { addDoctorCommand } from './commands/doctor.js';
import { addEventsCommand } from './commands/events.js';
import { addInitCommand } from './commands/init.js';
import { addModelCommands, addProviderCommands } from './commands/models.js';
import { addRunCommand } from './commands/run.js';
import { addServeCommand } from './commands/serve.js';
import { addStateCommands } from './commands/state.js';
import { addTaskCommands } from './commands/task.js';
import { addTeamCommands } from './commands/team.js';
import { addToolCommands } from './commands/tool.js';
import { addUsageCommand } from './commands/usage.js';
import { addWorkspaceCommands } from './commands/workspace.js';
import { addConnectorCommands } from './commands/connectors.js';
import { addCreditCommands } from './commands/credits.js';
import { addBotCommands } from './commands/bots.js';
import { addPresetCommands } from './commands/presets.js';
import { addRoutineCommands } from './commands/routines.js';
import { addRoomCommands } from './commands/rooms.js';
import { addDeliveryCommands } from './commands/deliveries.js';
import { addPeerCommands } from './commands/peers.js';
import { addWebhookCommands } from './commands/webhooks.js';
import { addMissionCommands } from './commands/missions.js';
import { addScreenCommands } from './commands/screens.js';
import { safe } from './output.js';

// Every command is declared on each start, so what takes long to load (the server, the validators) is imported by the
// action that needs it.
export const program = new Command('muster')
  .description('Runs teams of LLM agents as a service, on a durable event log.')
  .version(VERSION)
  .option('--json', 'print JSON, for programs')
  .option('--data <folder>', "the embedded store's folder (default: MUSTER_DATA, or your user data folder)")
  .configureHelp({ showGlobalOptions: true })
  // An unknown option such as --key=… is named without its value.
  .configureOutput({ outputError: (text, write) => write(safe(text.replace(/(?<=unknown option '[^=]*)=.*'/, "'"))) })
  .showHelpAfterError('Add --help for usage and examples.')
  .addHelpText(
    'after',
    examples('muster init', 'muster run team.yaml "Write a short piece on EV batteries"', 'muster team --help'),
  )
  .exitOverride();

program.commandsGroup('Start here:');
addInitCommand(program);
addRunCommand(program);
addServeCommand(program);
addDoctorCommand(program);

program.commandsGroup('Work with teams:');
addTeamCommands(program);
addAgentCommands(program);
addChatCommands(program);
addApprovalCommands(program);
addStateCommands(program);
addTaskCommands(program);
addWorkspaceCommands(program);
addMissionCommands(program);
addPresetCommands(program);

program.commandsGroup('Work with bots:');
addBotCommands(program);
addRoutineCommands(program);
addRoomCommands(program);
addDeliveryCommands(program);
addPeerCommands(program);
addScreenCommands(program);

program.commandsGroup('Look back:');
addEventsCommand(program);
addUsageCommand(program);
addAuditCommands(program);

program.commandsGroup('Set up:');
addProviderCommands(program);
addToolCommands(program);
addConnectorCommands(program);
addCreditCommands(program);
addWebhookCommands(program);
addModelCommands(program);
addTokenCommands(program);
addAccountCommands(program);
program.helpCommand(true);
