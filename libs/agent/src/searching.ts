import { costOf, ModelError, modelPrice, rateOf, SEARCH_OUTPUT, type Model, type Terms } from '#lib/models';
import { known } from '#lib/rules';
import type { OutsideTraits, SearchBill } from '#lib/team';
import type { Job } from './job.js';

/** The provider decides how much of what it finds the model reads, so this is a generous guess and no bound. */
const SEARCH_TOKENS = 64_000;

const NOTHING: SearchBill = { usage: { input: 0, cached: 0, output: 0 }, cost: 0 };

/** What the rules reserve for a web search by this model's provider. */
export function searchTraits({ id }: Model, { prices }: Terms): OutsideTraits['search'] {
  const price = modelPrice(prices, id);
  return { model: id, tokens: SEARCH_TOKENS, rate: price && rateOf(price, SEARCH_OUTPUT) };
}

/** Has a model's provider search the web. There is no bill for a search that broke off, since its use is unknown. */
export async function searchWith(
  { place, scope, signal }: Job,
  name: string,
  query: string,
): Promise<{ status: 'ok' | 'error'; result: string; bill?: SearchBill }> {
  const { account, id: stream } = place.host.stream;
  try {
    const { search } = await place.resolveModel({ account, name, script: undefined, scope });
    const price = modelPrice((await place.terms(account)).prices, name);
    const { report, usage, written = 0 } = await known(search, 'search')(query, stream, signal);
    return { status: 'ok', result: report, bill: { usage, cost: price && costOf(price, usage, written) } };
  } catch (error) {
    const isSpent = error instanceof ModelError && error.facts.spent;
    return { status: 'error', result: (error as Error).message, bill: isSpent ? undefined : NOTHING };
  }
}
