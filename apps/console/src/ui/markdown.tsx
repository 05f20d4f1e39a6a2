import { lazy, memo, Suspense, type ReactNode } from 'react';
import { Boundary } from './boundary.js';
import { MarkedNames } from './marked-names.js';
import './markdown.css';

const Parsed = lazy(() => import('./markdown-parser.js'));

const HAS_MARKUP = /[*_`#>|[~\\]|^[ \t]*(?:[-+=]|\d+[.)])|https?:|www\./m;
/** Parsing takes more than linear time on some texts, and must not freeze the page. */
const LONGEST = 30_000;
const DEEPLY_NESTED = /^(?:[ \t]*(?:>|[-*+] |\d+[.)] )){20}/m;

/** The text is shown as it is until the parser has loaded, and for good if it has no need of one. */
export const Markdown = memo(function Markdown({ text }: { text: string }): ReactNode {
  const plain = (
    <p>
      <MarkedNames>{text.trim()}</MarkedNames>
    </p>
  );
  const isParsed = text.length <= LONGEST && HAS_MARKUP.test(text) && !DEEPLY_NESTED.test(text);
  return (
    <div className="markdown">
      <Boundary fallback={plain}>
        <Suspense fallback={plain}>{isParsed ? <Parsed text={text} /> : plain}</Suspense>
      </Boundary>
    </div>
  );
});
