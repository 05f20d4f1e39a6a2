import { Feature } from '../feature.js';

export class Credits extends Feature {}
