import { Feature } from '../feature.js';

export class Connectors extends Feature {
  readonly credentials = this.parts.credentials;
}
