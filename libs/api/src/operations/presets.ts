import { Field, flag, id, integer, name, Optional, orNull, text, time } from '../fields.js';
import { operation } from '../operation.js';
import { Done, OfTeam, Page, PageRequest } from '../shapes.js';
import { TeamFile } from '../team-file.js';
import { credentialName } from '../team-file/connectors.js';
import { MemberNotes } from './teams.js';

export const PRESET_FORMAT = 'muster-preset/1';
export const MOST_PRESET_BYTES = 32 * 1024 * 1024;

const checksum = text({ min: 1, max: 64 });

/** All that a preset holds. Its name and description are its team's. */
export class PresetContents {
  @Field(TeamFile) team!: TeamFile;
  @Field([MemberNotes], 'Empty unless the publisher included memory.') memory!: MemberNotes[];
}

export class PresetToolAsk {
  @Field(text(), 'A tool or a toolset.') name!: string;
  @Field([text()], 'The members that have it.') agents!: string[];
}

export class PresetCredentialAsk {
  @Field(text(), 'What the publisher called it.') name!: string;
  @Field([text()], 'The URLs and commands that it would be given to.') sent_to!: string[];
}

/** What an installed copy could do beyond talking, and at what cost. */
export class PresetAsks {
  @Field([PresetToolAsk]) tools!: PresetToolAsk[];
  @Field([text()], 'The hosts that its sandboxed commands may reach.') hosts!: string[];
  @Field([text()], 'The URLs of its MCP servers and HTTP tools, and which of these need no approval.')
  endpoints!: string[];
  @Field([text()], 'The commands that start its MCP servers.') commands!: string[];
  @Field([PresetCredentialAsk], 'It gets none of yours unless you grant one.') credentials!: PresetCredentialAsk[];
  @Field([text()], 'The models that it names.') models!: string[];
  @Field([text()], 'Its routines, which are installed paused.') routines!: string[];
  @Optional(text(), 'Its budget, where that is above the default.') budget?: string;
}

export class PresetPreview {
  @Field(text(), 'Pass it to preset.publish, to publish this or nothing.') digest!: string;
  @Field(integer(), 'The size of its file.') bytes!: number;
  @Field(PresetAsks) asks!: PresetAsks;
  @Field(PresetContents, 'Exactly what goes out.') contents!: PresetContents;
}

export class PresetLine {
  @Field(text(), 'The name of the account that it belongs to.') publisher!: string;
  @Field(text()) name!: string;
  @Field(id) version!: number;
  @Optional(text()) description?: string;
  @Field([text()]) members!: string[];
  @Field(flag, 'It is yours.') own!: boolean;
  @Field(flag, 'Every account sees it. An imported preset is seen by its own account alone.') shared!: boolean;
  @Field(integer(), 'How many notes of memory it has.') notes!: number;
  @Field(text()) digest!: string;
  @Field(integer(), 'The size of its file.') bytes!: number;
  @Field(time) published_at!: string;
}

export class PresetPage extends Page {
  @Field([PresetLine], 'The latest version of each.') items!: PresetLine[];
}

export class PresetView extends PresetLine {
  @Field([id], 'All the versions that you can install.') versions!: number[];
  @Field(PresetAsks) asks!: PresetAsks;
  @Optional(PresetContents, 'If it was asked for.') contents?: PresetContents;
}

export class PreviewPreset extends OfTeam {
  @Optional(name, "The preset's name. Default: the team's.") name?: string;
  @Optional(flag, "Include the members' private notes.") memory?: boolean;
}

export class PublishPreset extends PreviewPreset {
  @Optional(checksum, 'That of the preview. If the team has changed since, nothing is published.') digest?: string;
}

export class ListPresets extends PageRequest {
  @Optional(text({ max: 200 }), 'Words that must all occur in its name, publisher, description, members or tools.')
  search?: string;
  @Optional(flag, 'Only those of this account.') own?: boolean;
}

export class OfPreset {
  @Field(name, 'The name of the account that it belongs to.') publisher!: string;
  @Field(name, "The preset's name.") preset!: string;
  @Optional(id, 'Default: the latest; when unpublishing, all.') version?: number;
}

export class GetPreset extends OfPreset {
  @Optional(flag, 'Give the team file and the memory too.') contents?: boolean;
}

export class CredentialGrant {
  @Field(credentialName, 'A credential that the preset asks for.') name!: string;
  @Field(credentialName, 'The credential of yours that it gets.') credential!: string;
}

export class InstallPreset extends OfPreset {
  @Optional(name, "The new team's name. Default: the preset's, with a number if that is taken.") as?: string;
  @Field(checksum, 'The `digest` from preset.get. It says that you accept what that version asks for.')
  accept!: string;
  @Optional([CredentialGrant]) grants?: CredentialGrant[];
}

export class InstalledPreset {
  @Field(text()) team!: string;
  @Field(id) version!: number;
  @Field([text()], 'What cannot work yet, and why.') warnings!: string[];
}

export class ExportPreset extends OfPreset {
  @Optional(integer(), 'The `next` of the previous part. Give its `version` too.') offset?: number;
}

export class PresetPart {
  @Field(id) version!: number;
  @Field(text(), 'Up to 512 KiB of the file, in base64.') data!: string;
  @Field(orNull(integer()), 'Where the next part begins. Null on the last one.') next!: number | null;
}

export class ImportPreset {
  @Optional(text(), 'The text of a small file.') text?: string;
  @Optional(text({ min: 1, max: 200 }), 'In place of `text`: a file that was uploaded in parts.') upload?: string;
}

const presets = { scope: 'account', role: 'owner' } as const;

export const presetOperations = {
  'preset.preview': operation({
    summary: 'Show exactly what publishing a team would give out.',
    http: 'GET /v1/teams/{team}/preset',
    role: 'owner',
    scope: 'team',
    input: PreviewPreset,
    output: PresetPreview,
  }),
  'preset.publish': operation({
    ...presets,
    summary: 'Freeze a team as the next version of a preset that every account on this server can install.',
    http: 'POST /v1/presets',
    input: PublishPreset,
    output: PresetLine,
  }),
  'preset.list': operation({
    ...presets,
    summary: 'Browse and search the presets of all accounts.',
    http: 'GET /v1/presets',
    role: 'viewer',
    input: ListPresets,
    output: PresetPage,
  }),
  'preset.get': operation({
    ...presets,
    summary: 'Show a preset with the tools, hosts, commands and credentials that it asks for.',
    http: 'GET /v1/presets/{publisher}/{preset}',
    role: 'viewer',
    input: GetPreset,
    output: PresetView,
  }),
  'preset.install': operation({
    ...presets,
    summary: 'Make an independent copy of a preset as a new team, with its routines paused.',
    http: 'POST /v1/presets/{publisher}/{preset}/install',
    input: InstallPreset,
    output: InstalledPreset,
  }),
  'preset.unpublish': operation({
    ...presets,
    summary:
      'Delete a preset of yours, or one version of it. Installed copies stay. The operator can delete any that is shared.',
    http: 'DELETE /v1/presets/{publisher}/{preset}',
    input: OfPreset,
    output: Done,
  }),
  'preset.export': operation({
    ...presets,
    summary: 'Give a part of the one file that a preset is.',
    http: 'GET /v1/presets/{publisher}/{preset}/file',
    role: 'viewer',
    input: ExportPreset,
    output: PresetPart,
  }),
  'preset.import': operation({
    ...presets,
    summary: 'Take in a preset file, as a preset that only this account sees.',
    http: 'POST /v1/preset-imports',
    input: ImportPreset,
    output: PresetLine,
  }),
};
