import type { ErrandContext, RunErrand } from '#lib/agent';
import type { Json, JsonObject } from '#lib/json';
import { Feature } from '../feature.js';
import { InOrder } from '../in-order.js';
import { JOBS } from './jobs.js';
import { Site } from './site.js';

/** The errands of missions: git, the gate's commands, and the workspace's files. */
export class Missions extends Feature {
  override readonly errands: Record<string, RunErrand> = Object.fromEntries(
    Object.keys(JOBS).map((job): [string, RunErrand] => [job, (input, context) => this.run(job, input, context)]),
  );

  /** By stream, so that no older text lands on a newer one. */
  private readonly writes = new InOrder();

  private run(job: string, input: JsonObject, context: ErrandContext): Promise<Json> {
    const carryOut = async (): Promise<Json> => {
      const site = await Site.of(this.parts.features.workbench, context);
      return JOBS[job as keyof typeof JOBS](input as never, site) as Promise<Json>;
    };
    return job.startsWith('mission.write') ? this.writes.run(context.host.stream.id, carryOut) : carryOut();
  }
}
