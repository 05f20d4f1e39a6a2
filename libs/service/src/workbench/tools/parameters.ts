import type { JsonObject } from '#lib/json';
import type { OutsideTool, ToolContext, ToolResult } from '#lib/tools';

type Definition<Arguments> = Omit<OutsideTool, 'run' | 'parameters'> & {
  required: (keyof Arguments & string)[];
  properties: Record<keyof Arguments, JsonObject>;
  run: (args: Arguments, context: ToolContext) => ToolResult | Promise<ToolResult>;
};

/** Many models write null for an argument that they mean to leave out, so an optional one may be that. */
export function outsideTool<Arguments>({ required, properties, run, ...tool }: Definition<Arguments>): OutsideTool {
  const schemas = Object.entries<JsonObject>(properties).map(([name, schema]): [string, JsonObject] => [
    name,
    (required as string[]).includes(name) ? schema : { ...schema, type: [schema.type ?? null, 'null'] },
  ]);
  return {
    ...tool,
    parameters: { type: 'object', properties: Object.fromEntries(schemas), required, additionalProperties: false },
    run: (args, context) =>
      run(Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null)) as Arguments, context),
  };
}

export function text(description: string): JsonObject {
  return { type: 'string', description };
}

export function count(description: string, maximum?: number): JsonObject {
  return { type: 'integer', minimum: 0, ...(maximum && { maximum }), description };
}

export function flag(description: string): JsonObject {
  return { type: 'boolean', description };
}
