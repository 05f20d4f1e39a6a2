import { Feature } from '../feature.js';

export class Bots extends Feature {}
