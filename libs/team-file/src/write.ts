import { Document, visit } from 'yaml';

/** What a terminal would act on, or a reader take for a broken encoding. */
const UNPRINTABLE = /(?![\n\t])[\p{Cc}\u2028-\u202e\u2066-\u2069\ufeff\ufffd]/gu;

/** The team as YAML that reads back as the same team. */
export function teamFileText(file: object): string {
  const document = new Document(file, { aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_, scalar) {
      const { value } = scalar;
      // Only double quotes have escapes, and only they keep text that is all white space, or a key named <<.
      if (typeof value === 'string' && (value.search(UNPRINTABLE) >= 0 || /^(\s*|<<)$/.test(value)))
        scalar.type = 'QUOTE_DOUBLE';
    },
  });
  return document
    .toString({ lineWidth: 0, doubleQuotedAsJSON: true })
    .replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
