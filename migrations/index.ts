import { EventLog1798848000000 } from './1798848000000-event-log.js';
import { ReadModels1798848000001 } from './1798848000001-read-models.js';
import { Accounts1798848000002 } from './1798848000002-accounts.js';
import { Leases1798848000003 } from './1798848000003-leases.js';
import { ServiceTools1798848000004 } from './1798848000004-service-tools.js';
import { Workspace1798848000005 } from './1798848000005-workspace.js';
import { Credentials1798848000006 } from './1798848000006-credentials.js';
import { Credits1798848000007 } from './1798848000007-credits.js';
import { Bots1798848000008 } from './1798848000008-bots.js';
import { Presets1798848000009 } from './1798848000009-presets.js';
import { Peers1798848000011 } from './1798848000011-peers.js';
import { Missions1798848000012 } from './1798848000012-missions.js';
import { TasksAndRoutines1798848000013 } from './1798848000013-tasks-and-routines.js';

/** One list for SQLite and Postgres. A released migration is never edited: add another. */
export const migrations = [
  EventLog1798848000000,
  ReadModels1798848000001,
  Accounts1798848000002,
  Leases1798848000003,
  ServiceTools1798848000004,
  Workspace1798848000005,
  Credentials1798848000006,
  Credits1798848000007,
  Bots1798848000008,
  Presets1798848000009,
  Peers1798848000011,
  Missions1798848000012,
  TasksAndRoutines1798848000013,
];
