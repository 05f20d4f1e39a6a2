import { Feature } from '../feature.js';

export class Deliveries extends Feature {}
