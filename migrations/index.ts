import { EventLog1798848000000 } from './1798848000000-event-log.js';
import { ReadModels1798848000001 } from './1798848000001-read-models.js';
import { Accounts1798848000002 } from './1798848000002-accounts.js';
import { Leases1798848000003 } from './1798848000003-leases.js';
import { ServiceTools1798848000004 } from './1798848000004-service-tools.js';

/** One list for SQLite and Postgres. A released migration is never edited: add another. */
export const migrations = [
  EventLog1798848000000,
  ReadModels1798848000001,
  Accounts1798848000002,
  Leases1798848000003,
  ServiceTools1798848000004,
];
