// The files that people write, as their editors save them. Team files are in libs/team-file.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PRESET_FORMAT } from '#lib/api';
import { contentOf } from '#lib/files';
import { readJsonFile } from '#lib/settings';
import { readSkill } from '#lib/team-file';
import { readAgentFolder } from '../apps/cli/src/files/agent-folder.js';
import { readPresetFile } from '../libs/service/src/presets/preset-file.js';
import { scratchFolder } from './harness/cleanup.js';

const TEXT = 'Écris bien.\n短く 🙂';
const FORMS = {
  'UTF-8': (text) => Buffer.from(text),
  'a byte-order mark': (text) => Buffer.from(`\ufeff${text}`),
  'UTF-16 LE with CRLF': (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
  'UTF-16 BE': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
  'bare CR': (text) => Buffer.from(text.replaceAll('\n', '\r')),
};

describe.each(Object.keys(FORMS))('saved with %s', (form) => {
  const saved = FORMS[form];
  const folderWith = (files) => {
    const folder = scratchFolder();
    mkdirSync(join(folder, 'memory'));
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), saved(text));
    return folder;
  };

  it('a skill is the same', async () => {
    const folder = folderWith({ 'SKILL.md': `\n---\nname: style\ndescription: Café\n---\n\n${TEXT}\n` });
    expect(await readSkill(folder)).toEqual({ name: 'style', description: 'Café', instructions: TEXT });
  });

  it("a bot's profile, soul and notes are the same", async () => {
    const folder = folderWith({ 'profile.yaml': 'name: zoë\n', 'SOUL.md': `${TEXT}\n`, 'memory/n.md': TEXT });
    expect(await readAgentFolder(folder)).toMatchObject({
      profile: { name: 'zoë', soul: TEXT },
      memory: [{ name: 'n', text: TEXT }],
    });
  });

  it('a preset is the same', () => {
    const team = { name: 'Café', description: TEXT };
    const file = saved(JSON.stringify({ format: PRESET_FORMAT, team, memory: [] }, null, 2));
    expect(readPresetFile(file, {}).contents.team).toMatchObject(team);
  });

  it("an operator's prices or connectors are the same", () => {
    const folder = folderWith({ 'prices.json': JSON.stringify({ TEXT }, null, 2) });
    expect(readJsonFile('MUSTER_PRICES', join(folder, 'prices.json'))).toEqual({ TEXT });
  });

  it('an attachment has the same lines', async () => {
    expect((await contentOf(saved(TEXT))).text.split(/\r\n?|\n/)).toEqual(TEXT.split('\n'));
  });
});

it("refuses an operator's file in Windows-1252, rather than change its letters", () => {
  const path = join(scratchFolder(), 'connectors.json');
  writeFileSync(path, '{"client_secret": "café"}', 'latin1');
  expect(() => readJsonFile('MUSTER_CONNECTORS', path)).toThrow('is not UTF-8 text');
});
