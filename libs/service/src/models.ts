import type { Store } from '#lib/log';
import { ModelError, type ResolveModel } from '#lib/models';
import type { MusterOptions } from './options.js';

export function modelsFor(options: MusterOptions, _store: Store): { resolveModel: ResolveModel } {
  return {
    resolveModel({ name = '' }) {
      const [provider = '', model = ''] = name.split('/');
      const found = options.providers?.[provider]?.(model);
      return found ? Promise.resolve(found) : Promise.reject(new ModelError('fatal', `No provider for ${name}.`));
    },
  };
}
