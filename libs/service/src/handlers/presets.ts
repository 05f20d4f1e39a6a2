import { fileFrom, type presetOperations } from '#lib/api';
import { copy } from '#lib/json';
import { Refusal } from '#lib/rules';
import { definitionOf, notesOf, requireRealTeam } from '#lib/team';
import { isOperator } from '../access/roles.js';
import { asksOf } from '../presets/asks.js';
import { install } from '../presets/installing.js';
import { Marketplace } from '../presets/marketplace.js';
import { contentsOf, freeze, readPresetFile, seatsOutsiders } from '../presets/preset-file.js';
import { readUpload } from '../workbench/uploads.js';
import { DONE, type AccountContext, type Handlers } from './context.js';

const PART_BYTES = 512 * 1024;

function marketOf({ parts, principal }: AccountContext): Marketplace {
  return new Marketplace(parts.store, principal.account, parts.options.presetStorage);
}

export const presetHandlers: Handlers<typeof presetOperations> = {
  async 'preset.preview'({ name, memory }, team) {
    const given = await team.read((state) => {
      requireRealTeam(state, 'preset and cannot be published');
      const file = copy(fileFrom(definitionOf(state)));
      const remembering = [...state.members.values()].filter(({ notes }) => memory && notes.size > 0);
      return {
        team: { ...file, name: name ?? file.name, rooms: file.rooms?.filter((room) => !seatsOutsiders(room)) },
        memory: remembering.map((member) => ({ agent: member.name, notes: notesOf(member) })),
      };
    });
    const { contents, digest, file } = freeze(given, team.parts.options);
    return { digest, bytes: file.length, asks: asksOf(contents.team), contents };
  },

  async 'preset.publish'({ digest, ...request }, context) {
    const preview = await context.toTeam('preset.preview', request);
    if (digest !== undefined && digest !== preview.digest)
      throw new Refusal('conflict', 'The team is no longer as it was previewed. Nothing was published. Look again.');
    const { options, clock } = context.parts;
    return marketOf(context).add(freeze(preview.contents, options), true, clock.now());
  },

  'preset.list': (request, context) => marketOf(context).list(request),

  async 'preset.get'(request, context) {
    const market = marketOf(context);
    const listing = await market.find(request);
    const contents = request.contents ? contentsOf(await market.file(listing)) : undefined;
    return { ...market.lineOf(listing), versions: listing.versions, asks: await market.asks(listing), contents };
  },

  'preset.install': install,

  'preset.unpublish': (request, context) =>
    marketOf(context)
      .remove(request, isOperator(context.principal))
      .then(() => DONE),

  async 'preset.export'({ offset = 0, ...request }, context) {
    const market = marketOf(context);
    const listing = await market.find(request);
    const { bytes, version } = market.lineOf(listing);
    if (offset >= bytes) throw new Refusal('invalid', `offset must be less than ${bytes}, the size of the file.`);
    const part = await market.file(listing, { offset, length: PART_BYTES });
    return { version, data: part.toString('base64'), next: offset + PART_BYTES < bytes ? offset + PART_BYTES : null };
  },

  async 'preset.import'({ text, upload }, context) {
    if ((text === undefined) === (upload === undefined))
      throw new Refusal('invalid', 'Give the file either as "text" or as "upload".');
    const { parts, principal } = context;
    const file = upload === undefined ? Buffer.from(text ?? '') : await readUpload(parts, principal.account, upload);
    return marketOf(context).add(readPresetFile(file, parts.options), false, parts.clock.now());
  },
};
