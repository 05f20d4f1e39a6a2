import * as openid from 'openid-client';
import { reasonOf } from '#lib/network';
import { Refusal, type Instant } from '#lib/rules';
import type { Secret } from './credentials.js';
import type { OAuthClient } from './operator-file.js';

/** What must be kept between the start of a login and its end. */
export type Pending = { device_code: string } | { verifier: string; state: string };

export interface Started {
  pending: Pending;
  url: string;
  user_code?: string;
  interval?: number;
  /** In seconds. */
  expires_in: number;
}

const TIMEOUT_SECONDS = 20;
const DEVICE_GRANT = 'urn:ietf:params:oauth:grant-type:device_code';
/** A token is replaced this long before it expires, so that none expires on its way. */
const MARGIN = 60_000;

function secretFrom(tokens: openid.TokenEndpointResponse, now: Instant, earlier?: string): Secret {
  const { access_token: value, refresh_token: refresh = earlier, expires_in } = tokens;
  if (expires_in === undefined) return { value, refresh };
  const life = expires_in * 1000;
  return { value, refresh, due: now + life - (refresh ? Math.min(MARGIN, life / 2) : 0) };
}

/** The OAuth server's own code for what it refused. */
export function codeOf(error: unknown): string | undefined {
  const isAnswer = error instanceof openid.ResponseBodyError || error instanceof openid.AuthorizationResponseError;
  return isAnswer ? error.error : undefined;
}

/** One of the operator's clients at its OAuth server. */
export class OAuthServer {
  private constructor(
    private readonly client: OAuthClient,
    private readonly config: openid.Configuration,
  ) {}

  static async find(client: OAuthClient): Promise<OAuthServer> {
    const { issuer, client_id, client_secret, token_endpoint, authorization_endpoint } = client;
    const endpoints = {
      token_endpoint,
      authorization_endpoint,
      device_authorization_endpoint: client.device_authorization_endpoint,
    };
    // The operator's file takes plain HTTP only on loopback.
    const execute = issuer.startsWith('http:') ? [openid.allowInsecureRequests] : [];
    const config = token_endpoint
      ? new openid.Configuration({ issuer, ...endpoints }, client_id, client_secret)
      : await openid.discovery(new URL(issuer), client_id, client_secret, undefined, {
          execute,
          timeout: TIMEOUT_SECONDS,
        });
    for (const step of execute) step(config);
    config.timeout = TIMEOUT_SECONDS;
    return new OAuthServer(client, config);
  }

  /** PKCE if there is somewhere for the browser to return to, else a device code. */
  async start(redirect_uri: string | undefined): Promise<Started> {
    const { config, client } = this;
    const parameters = { ...client.parameters, ...(client.scope && { scope: client.scope }) };
    if (redirect_uri === undefined) {
      if (!config.serverMetadata().device_authorization_endpoint)
        throw new Refusal('invalid', `${client.name} has no login by device code. Log in with a browser.`);
      const answer = await openid.initiateDeviceAuthorization(config, parameters);
      const { device_code, user_code, expires_in, interval = 5 } = answer;
      const url = answer.verification_uri_complete ?? answer.verification_uri;
      return { pending: { device_code }, url, user_code, interval, expires_in };
    }
    const [verifier, state] = [openid.randomPKCECodeVerifier(), openid.randomState()];
    const challenge = {
      code_challenge: await openid.calculatePKCECodeChallenge(verifier),
      code_challenge_method: 'S256',
    };
    const url = openid.buildAuthorizationUrl(config, { ...parameters, ...challenge, redirect_uri, state });
    return { pending: { verifier, state }, url: url.href, expires_in: 600 };
  }

  async finish(pending: Pending, redirectedTo: string | undefined, now: Instant): Promise<Secret> {
    if ('device_code' in pending)
      return secretFrom(await openid.genericGrantRequest(this.config, DEVICE_GRANT, pending), now);
    if (redirectedTo === undefined || !URL.canParse(redirectedTo))
      throw new Refusal('invalid', 'redirected_to must be the URL that the browser came back with.');
    const checks = { pkceCodeVerifier: pending.verifier, expectedState: pending.state };
    return secretFrom(await openid.authorizationCodeGrant(this.config, new URL(redirectedTo), checks), now);
  }

  async refresh(token: string, now: Instant): Promise<Secret> {
    return secretFrom(await openid.refreshTokenGrant(this.config, token), now, token);
  }
}

/** The library's errors hold the request and the answer, and so tokens. What this gives has neither. */
export function refusalFrom(error: unknown, client: string): Refusal {
  if (error instanceof Refusal) return error;
  const code = codeOf(error);
  const status = error instanceof openid.ResponseBodyError ? error.status : 0;
  if (code && status < 429)
    return new Refusal('invalid', `The OAuth server of ${client} refused: ${code.slice(0, 60)}.`);
  if (error instanceof openid.ClientError && error.code === 'OAUTH_INVALID_RESPONSE')
    return new Refusal('invalid', `What the OAuth server of ${client} sent does not fit this login. Start again.`);
  const reason = error instanceof TypeError ? reasonOf(error) : (error as Error).message;
  return new Refusal('unavailable', `The OAuth server of ${client} gave no usable answer: ${reason}`);
}
