import { getMetadataStorage } from 'class-validator';
import type { Shape } from './fields.js';

/** Gives the message of the first constraint that a field's value breaks. */
export type FieldCheck = (instance: object, value: unknown) => string | undefined;

/**
 * The class-validator constraints of a shape's field. They are looked up once, because `validateSync` searches the
 * constraints of all classes on every call.
 */
export function checkOf(shape: Shape, property: string): FieldCheck {
  const storage = getMetadataStorage();
  const declared = storage
    .getTargetValidationMetadatas(shape, '', false, false)
    .filter((rule) => rule.propertyName === property);
  const rules = declared.flatMap((rule) =>
    storage.getTargetValidatorConstraints(rule.constraintCls).map(({ instance }) => ({ rule, instance })),
  );
  return (object, value) => {
    for (const { rule, instance } of rules) {
      const passes = (item: unknown): boolean =>
        instance.validate(item, {
          value: item,
          constraints: rule.constraints,
          targetName: shape.name,
          object,
          property,
        }) === true;
      if (!(rule.each && Array.isArray(value) ? value.every(passes) : passes(value))) return String(rule.message);
    }
    return undefined;
  };
}
