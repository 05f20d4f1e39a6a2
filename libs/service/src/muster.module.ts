import { Inject, Module, type DynamicModule, type FactoryProvider, type OnApplicationShutdown } from '@nestjs/common';
import { Muster } from './muster.js';
import type { MusterOptions } from './options.js';

type AsyncOptions = Pick<DynamicModule, 'imports'> & Pick<FactoryProvider<MusterOptions>, 'inject' | 'useFactory'>;

const OPTIONS = Symbol('MusterOptions');

/** Runs Muster inside a Nest application. Inject `Muster` to call it. */
@Module({})
export class MusterModule implements OnApplicationShutdown {
  constructor(@Inject(Muster) private readonly muster: Muster) {}

  static forRoot(options: MusterOptions): DynamicModule {
    return MusterModule.forRootAsync({ useFactory: () => options });
  }

  /** For options that need the application's own providers, as tools that call its services do. */
  static forRootAsync({ imports, inject, useFactory }: AsyncOptions): DynamicModule {
    return {
      module: MusterModule,
      global: true,
      imports,
      providers: [
        { provide: OPTIONS, inject, useFactory },
        { provide: Muster, inject: [OPTIONS], useFactory: (options: MusterOptions) => Muster.open(options) },
      ],
      exports: [Muster],
    };
  }

  onApplicationShutdown(): Promise<void> {
    return this.muster.close();
  }
}
