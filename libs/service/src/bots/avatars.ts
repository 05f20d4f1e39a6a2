import { crc32 } from 'node:zlib';
import { fold } from '#lib/team';

const FACES = Array.from('🦊🐼🦉🐙🦋🐢🦁🐬🐝🦄🐧🦜🐳🦔🐨🐸🦩🦦🐯🦀🐰🦒🐺🦚🐻🦭🐞🦢🐘🦓🐌🦘');

/** The same name has the same face everywhere, and keeps it through a move. */
export function avatarFor(name: string): string {
  return FACES[crc32(fold(name)) % FACES.length] as string;
}
