import { Feature } from '../feature.js';

export class Missions extends Feature {}
