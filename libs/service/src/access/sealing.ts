import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';

const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** Authenticated encryption with a key that is derived from the installation's secret for one purpose. */
export class Sealer {
  private readonly key: Buffer;

  constructor(secret: string, purpose: string) {
    this.key = Buffer.from(hkdfSync('sha256', secret, 'muster', purpose, 32));
  }

  /** `place` says where the result belongs. It does not open anywhere else. */
  seal(text: string, place: string): Buffer {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv('aes-256-gcm', this.key, nonce).setAAD(Buffer.from(place));
    return Buffer.concat([nonce, cipher.update(text, 'utf8'), cipher.final(), cipher.getAuthTag()]);
  }

  /** Throws if the bytes were changed, or sealed with another secret or for another place. */
  open(sealed: Uint8Array, place: string): string {
    const decipher = createDecipheriv('aes-256-gcm', this.key, sealed.subarray(0, NONCE_BYTES), {
      authTagLength: TAG_BYTES,
    });
    decipher.setAAD(Buffer.from(place)).setAuthTag(sealed.subarray(-TAG_BYTES));
    return Buffer.concat([decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]).toString();
  }

  /** The same as text, which a column, a header and a URL can all hold. */
  sealText(text: string, place: string): string {
    return this.seal(text, place).toString('base64url');
  }

  openText(sealed: string, place: string): string {
    return this.open(Buffer.from(sealed, 'base64url'), place);
  }
}
