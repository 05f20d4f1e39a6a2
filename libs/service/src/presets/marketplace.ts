import type { ListPresets, OfPreset, PresetAsks, PresetLine, PresetPage } from '#lib/api';
import type { Store } from '#lib/log';
import { iso, Refusal, type Instant } from '#lib/rules';
import { fold } from '#lib/team';
import { opaque, page, positionAfter } from '../handlers/paging.js';
import { asksOf } from './asks.js';
import type { Frozen } from './preset-file.js';

type Summary = Pick<PresetLine, 'name' | 'description' | 'members' | 'notes' | 'digest' | 'bytes'>;

/** One version of a preset. */
export interface Listing {
  account: string;
  publisher: string;
  name_key: string;
  version: number;
  shared: number;
  published_at: Instant;
  summary: string;
}

const LISTING = (): string =>
  'p.account, a.name AS publisher, p.name_key, p.version, p.shared, p.published_at, p.summary';
const SEARCH_BATCH = 200;
const STORAGE = 256 * 1024 * 1024;
/** What each version counts for besides its file, even once it is unpublished, so that their number is bounded too. */
const ROW_BYTES = 4096;

/** Postgres cannot hold NUL in text. */
function comparable(text: string): string {
  return fold(text).replaceAll('\0', ' ');
}

/**
 * The presets as one account sees them: its own, and those that others share. They are in a table and not in a log,
 * since all accounts search them and unpublishing must delete them.
 */
export class Marketplace {
  constructor(
    private readonly store: Store,
    private readonly account: string,
    private readonly storage = STORAGE,
  ) {}

  lineOf({ account, publisher, version, shared, published_at, summary }: Listing): PresetLine {
    const facts = { own: account === this.account, shared: shared === 1, published_at: iso(published_at) };
    return { publisher, version, ...(JSON.parse(summary) as Summary), ...facts };
  }

  /** Adds the next version, unless the latest one is the same. */
  async add({ contents, digest, file }: Frozen, shared: boolean, now: Instant): Promise<PresetLine> {
    const { store, account } = this;
    const { name, description, agents = [] } = contents.team;
    const members = agents.map((agent) => agent.name);
    const summary = JSON.stringify({
      name,
      description,
      members,
      notes: contents.memory.flatMap(({ notes }) => notes).length,
      digest,
      bytes: file.length,
    });
    const asks = asksOf(contents.team);
    const about = [
      name,
      description,
      ...members,
      ...agents.map(({ title }) => title),
      ...agents.flatMap(({ tools = [] }) => tools),
    ];
    for (;;) {
      const [last] = await store.sql<Listing>`
        SELECT ${LISTING} FROM presets p JOIN accounts a ON a.id = p.account
        WHERE p.account = ${account} AND p.name_key = ${fold(name)} ORDER BY p.version DESC LIMIT 1`;
      if (last?.summary === summary && last.shared >= Number(shared)) return this.lineOf(last);
      await this.requireRoom(file.length);
      const version = (last?.version ?? 0) + 1;
      const taken = await store.sql`
        INSERT INTO presets VALUES (${account}, ${fold(name)}, ${version}, ${Number(shared)}, ${now}, ${summary},
          ${JSON.stringify(asks)}, ${comparable(about.join(' '))}, ${file}) ON CONFLICT DO NOTHING RETURNING version`;
      const [own] = await store.sql<{ name: string }>`SELECT name FROM accounts WHERE id = ${account}`;
      const listing = { account, publisher: own?.name ?? account, name_key: fold(name), version, summary };
      if (taken.length > 0) return this.lineOf({ ...listing, shared: Number(shared), published_at: now });
    }
  }

  /** The latest version of each preset, by name. */
  list(request: ListPresets): Promise<PresetPage> {
    const { store, account } = this;
    const wanted = comparable(request.search ?? '').split(/\s+/);
    const fetch = async (limit: number): Promise<Listing[]> => {
      const found: Listing[] = [];
      let [name, publisher] = positionAfter<[string, string]>(request.after, ['', '']);
      while (found.length < limit) {
        const rows = await store.sql<Listing & { words: string }>`
          SELECT ${LISTING}, p.words FROM presets p JOIN accounts a ON a.id = p.account
          WHERE (p.name_key, a.name) > (${name}, ${publisher}) AND p.version = (
            SELECT max(v.version) FROM presets v WHERE v.account = p.account AND v.name_key = p.name_key
            AND v.summary IS NOT NULL AND (v.account = ${account} OR v.shared = ${request.own ? -1 : 1}))
          ORDER BY p.name_key, a.name LIMIT ${SEARCH_BATCH}`;
        for (const row of rows) {
          const words = `${fold(row.publisher)} ${row.words}`;
          if (wanted.every((word) => words.includes(word))) found.push(row);
          ({ name_key: name, publisher } = row);
        }
        if (rows.length < SEARCH_BATCH) break;
      }
      return found;
    };
    return page(
      request,
      fetch,
      (row) => opaque([row.name_key, row.publisher]),
      (row) => this.lineOf(row),
    );
  }

  /** The version that is named, or else the latest, with the numbers of all. */
  async find({ publisher, preset, version }: OfPreset): Promise<Listing & { versions: number[] }> {
    const rows = await this.store.sql<Listing>`
      SELECT ${LISTING} FROM presets p JOIN accounts a ON a.id = p.account
      WHERE a.name = ${publisher.replaceAll('\0', ' ')} AND p.name_key = ${comparable(preset)} AND p.summary IS NOT NULL
      AND (p.account = ${this.account} OR p.shared = 1) ORDER BY p.version`;
    const versions = rows.map((row) => row.version);
    const found = rows.findLast((row) => version === undefined || row.version === version);
    if (found) return { ...found, versions };
    const name = JSON.stringify(`${publisher}/${preset}`);
    throw new Refusal(
      'not_found',
      rows.length > 0
        ? `The preset ${name} has no version ${version}. Versions: ${versions.join(', ')}.`
        : `No preset ${name}. Browse them with: muster preset list.`,
    );
  }

  async asks(listing: Listing): Promise<PresetAsks> {
    return JSON.parse(await this.read<string>(listing, 'asks')) as PresetAsks;
  }

  file(listing: Listing, part?: { offset: number; length: number }): Promise<Buffer> {
    return this.read(listing, part ? `substr(file, ${part.offset + 1}, ${part.length})` : 'file');
  }

  async remove(preset: OfPreset, byOperator: boolean): Promise<void> {
    const { account, name_key, publisher } = await this.find(preset);
    if (account !== this.account && !byOperator)
      throw new Refusal('forbidden', `Only the account ${JSON.stringify(publisher)} can unpublish its presets.`);
    await this.store.sql`
      UPDATE presets SET summary = NULL, asks = NULL, words = NULL, file = NULL
      WHERE account = ${account} AND name_key = ${name_key} AND version = coalesce(${preset.version ?? null}, version)
      AND (account = ${this.account} OR shared = 1)`;
  }

  private async requireRoom(bytes: number): Promise<void> {
    const [kept] = await this.store.sql<{ versions: number; bytes: number | null }>`
      SELECT count(*) AS versions, sum(length(file)) AS bytes FROM presets WHERE account = ${this.account}`;
    if (Number(kept?.bytes) + bytes + (Number(kept?.versions) + 1) * ROW_BYTES <= this.storage) return;
    throw new Refusal(
      'over_limit',
      `An account's presets hold at most ${this.storage} bytes. Unpublish some, or have the operator raise MUSTER_MAX_PRESET_STORAGE.`,
    );
  }

  private async read<T>({ account, name_key, version }: Listing, expression: string): Promise<T> {
    const [row] = await this.store.sql<{ value: T | null }>`
      SELECT ${() => expression} AS value FROM presets
      WHERE account = ${account} AND name_key = ${name_key} AND version = ${version}`;
    if (!row?.value) throw new Refusal('not_found', 'That preset has just been unpublished.');
    return row.value;
  }
}
