import { Feature } from '../feature.js';

export class Webhooks extends Feature {}
