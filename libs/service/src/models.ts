import type { Store } from '#lib/log';
import { ModelError, SCRIPTED, scriptedModel, type ResolveModel } from '#lib/models';
import type { MusterOptions } from './options.js';

export function modelsFor(options: MusterOptions, _store: Store): { resolveModel: ResolveModel } {
  const usual = (options.env ?? process.env).MUSTER_MODEL;
  return {
    resolveModel({ script, name = usual || (script ? SCRIPTED : '') }) {
      if (name === SCRIPTED) return Promise.resolve(scriptedModel(script ?? []));
      const [provider = '', model = ''] = name.split('/');
      const found = options.providers?.[provider]?.(model);
      return found ? Promise.resolve(found) : Promise.reject(new ModelError('fatal', `No provider for ${name}.`));
    },
  };
}
