import { createPrivateKey, createPublicKey, hkdfSync, sign, verify, type KeyObject } from 'node:crypto';

/** What precedes an Ed25519 seed in PKCS #8 (RFC 8410). */
const PKCS8_HEADER = Buffer.from('302e020100300506032b657004220420', 'hex');

/** The installation's signing key. It follows from the secret, so every node has the same one. */
export class Signer {
  readonly publicKey: string;
  private readonly key: KeyObject;

  constructor(secret: string) {
    const seed = Buffer.from(hkdfSync('sha256', secret, 'muster', 'audit signatures', 32));
    this.key = createPrivateKey({ key: Buffer.concat([PKCS8_HEADER, seed]), format: 'der', type: 'pkcs8' });
    this.publicKey = String(createPublicKey(this.key).export({ format: 'jwk' }).x);
  }

  sign(text: string): string {
    return sign(null, Buffer.from(text), this.key).toString('base64url');
  }

  hasSigned(text: string, signature: string): boolean {
    return isSignedBy(this.publicKey, text, signature);
  }
}

export function isSignedBy(publicKey: string, text: string, signature: string): boolean {
  const bytes = Buffer.from(signature, 'base64url');
  // A decoder ignores stray characters and spare bits, so several texts would pass for one signature.
  if (bytes.toString('base64url') !== signature || !/^[\w-]{43}$/.test(publicKey)) return false;
  const key = createPublicKey({ key: { kty: 'OKP', crv: 'Ed25519', x: publicKey }, format: 'jwk' });
  return verify(null, Buffer.from(text), key, bytes);
}
