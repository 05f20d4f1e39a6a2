import { Feature } from '../feature.js';

export class Workbench extends Feature {}
