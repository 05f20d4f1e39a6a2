import { ValidateBy } from 'class-validator';
import type { Scalar } from '../../fields.js';

/** An event's `seq`, or a time, which stands for the last event at or before it. */
export type Point = string | number;

export const point: Scalar = {
  kind: 'string',
  schema: { type: ['string', 'integer'], examples: [42, '2027-01-31T09:30:00Z'] },
  constraints: [
    (options) =>
      ValidateBy(
        { name: 'point', validator: { validate: (value) => ['string', 'number'].includes(typeof value) } },
        { ...options, message: "must be an event's number or a time" },
      ),
  ],
};
export const POINT = "An event's `seq`, or an ISO time (UTC unless it has an offset).";
