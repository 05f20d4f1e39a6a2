import { Feature } from '../feature.js';

export class Father extends Feature {}
