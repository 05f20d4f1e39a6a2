import type { Logger } from 'pino';
import type { StoreLocation } from '#lib/log';
import type { Model } from '#lib/models';
import type { Clock } from '#lib/runtime';
import type { Environment } from '#lib/settings';
import type { Caps } from '#lib/team';
import type { OutsideTool, Tool } from '#lib/tools';

export interface MusterOptions {
  /** A SQLite file, or the URL of a Postgres database. */
  store: StoreLocation;
  /** The embedded store's folder, where workspaces are kept too. */
  data?: string | undefined;
  /** The installation's key, for stored credentials and traffic between nodes. */
  secret: string;
  /** The token of the first account's owner, who is the operator. */
  token: string;
  /** Where the providers' keys and `MUSTER_MODEL` are read from. Default: the process's environment. */
  env?: Environment;
  /** The NATS server. With Postgres, it lets several nodes share the work. */
  natsUrl?: string;
  /** This node's name in a cluster. */
  node?: string;
  /** Tools that any agent can be equipped with. */
  tools?: OutsideTool[];
  /** Replaces each of Muster's own outside tools, as `muster test` does with stand-ins. */
  standIn?: (tool: Tool) => Tool;
  /** Providers in code, by name. Each gives the model for what follows the slash. */
  providers?: Record<string, (model: string) => Model>;
  /** Raises or lowers the limits that a team file cannot. */
  caps?: Partial<Caps>;
  /** The largest attachment, upload or preset, in bytes. Default 32 MiB. */
  fileBytes?: number;
  /** How much one account's presets may hold together, in bytes. Default 256 MiB. */
  presetStorage?: number;
  /** How long a shutdown waits for calls in flight, in milliseconds. Default 25 s. */
  grace?: number;
  /** How long an idle team stays in memory, in milliseconds. Default 30 s. */
  idleTime?: number;
  /** How long the other nodes wait for one that has gone silent, in milliseconds. Default 5 s. */
  lease?: number;
  /** Answers requests, but calls no model and no tool: the work waits for the next server. For short commands. */
  passive?: boolean;
  /** The process has more to load, which would hold teams up. Other nodes hand it none until `cluster.started()`. */
  starting?: boolean;
  logger?: Logger;
  clock?: Clock;
}

/** The same, once the defaults that many parts need are filled in. */
export type Options = MusterOptions & Required<Pick<MusterOptions, 'env' | 'clock'>>;
