import { Feature } from '../feature.js';

export class Screens extends Feature {}
