import { lookup } from 'node:dns';
import { isIP, type LookupFunction } from 'node:net';
import ipaddr from 'ipaddr.js';
import { SettingError } from '#lib/settings';

export const ALLOWED_ADDRESSES = 'MUSTER_ALLOWED_ADDRESSES';

type Range = ReturnType<typeof ipaddr.parseCIDR>;

/** All public IPv6 addresses are in here. Outside it are several ways to spell a private IPv4 one. */
const GLOBAL_V6 = ipaddr.parseCIDR('2000::/3');

export class AddressRefused extends Error {
  override readonly name = 'AddressRefused';

  constructor(host: string) {
    super(`${host} is not a public address. The operator can allow it in ${ALLOWED_ADDRESSES}.`);
  }
}

/** Keeps a URL that an account has set from reaching into the server's own network. */
export class AddressGuard {
  private readonly allowed: Range[];

  /** `allowed` holds the addresses and CIDR ranges that the operator lets through. */
  constructor(allowed: string[] = []) {
    this.allowed = allowed.map((entry) => {
      const range = isIP(entry) ? `${entry}/${isIP(entry) === 4 ? 32 : 128}` : entry;
      if (ipaddr.isValidCIDR(range)) return ipaddr.parseCIDR(range);
      throw new SettingError(`${ALLOWED_ADDRESSES} takes addresses and ranges such as 10.1.0.0/16, not "${entry}".`);
    });
  }

  allows(address: string): boolean {
    const parsed = ipaddr.process(address);
    const within = (range: Range): boolean => range[0].kind() === parsed.kind() && parsed.match(range);
    const isPublic = parsed.range() === 'unicast' && (parsed.kind() === 'ipv4' || within(GLOBAL_V6));
    return isPublic || this.allowed.some(within);
  }

  /** Judges a host that is written as an address, which is never looked up. A name is left to `lookup`. */
  refusalOf(hostname: string): AddressRefused | undefined {
    const host = hostname.replace(/^\[|\]$/g, '');
    return isIP(host) && !this.allows(host) ? new AddressRefused(host) : undefined;
  }

  /** For `net.connect`. It judges the very addresses that are then dialled, so a name cannot change in between. */
  readonly lookup: LookupFunction = (hostname, options, done) => {
    lookup(hostname, { ...options, all: true }, (error, found) => {
      if (error) return done(error, []);
      const addresses = found.filter(({ address }) => this.allows(address));
      const [first] = addresses;
      if (!first) done(new AddressRefused(hostname), []);
      else if (options.all) done(null, addresses);
      else done(null, first.address, first.family);
    });
  };
}
