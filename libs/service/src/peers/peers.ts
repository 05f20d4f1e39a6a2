import { Feature } from '../feature.js';

export class Peers extends Feature {}
