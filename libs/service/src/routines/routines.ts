import { Feature } from '../feature.js';

export class Routines extends Feature {}
