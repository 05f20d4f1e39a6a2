import { Field, flag, integer, Optional, text } from './fields.js';
import { protoText } from './proto-text.js';
import { protoPackage } from './proto.js';
import { Done } from './shapes.js';

function shape(fields) {
  class Input {}
  for (const [name, decorate] of Object.entries(fields)) decorate(Input.prototype, name);
  return Input;
}

function generate(fields, numbers = {}, name = 'thing.do') {
  const operation = { summary: 'Does it.', role: 'owner', input: shape(fields), output: Done };
  return protoPackage({ [name]: operation }, numbers);
}

function request({ services }) {
  const { fields, reserved } = services.get('ThingService')[0].request;
  return { ...Object.fromEntries(fields.map(({ name, number }) => [name, number])), reserved };
}

it('never gives a number to another field, or to another type', () => {
  const first = generate({ a: Field(text()), b: Field(text()), c: Field(text()) });
  const second = generate({ added: Field(flag), c: Optional(text()), a: Field(integer()) }, first.numbers);
  const third = generate({ b: Field(text()), c: Field([text()]) }, second.numbers);

  expect(request(first)).toEqual({ a: 1, b: 2, c: 3, reserved: [] });
  expect(request(second)).toEqual({ c: 3, added: 4, a: 5, reserved: [1, 2] });
  expect(request(third)).toEqual({ b: 2, c: 6, reserved: [1, 3, 4, 5] });
  expect(protoText(second)).toContain('reserved 1, 2;');
});

it('gives a streaming method to a take that can wait', () => {
  const methods = (fields, name) => protoText(generate(fields, {}, name)).match(/rpc .*/g);
  expect(methods({ wait: Optional(integer()) }, 'tool_call.take')).toEqual([
    'rpc Take(ToolCallServiceTakeRequest) returns (ToolCallServiceTakeResponse);',
    'rpc TakeStream(ToolCallServiceTakeStreamRequest) returns (stream ToolCallServiceTakeStreamResponse);',
  ]);
  expect(methods({}, 'thing.take')).toHaveLength(1);
  expect(methods({ wait: Optional(integer()) }, 'thing.get')).toHaveLength(1);
});

it('copes with a shape that holds itself, and with two shapes of one name', () => {
  class Tree {}
  Optional([Tree])(Tree.prototype, 'children');
  const written = protoText(generate({ tree: Field(Tree), one: Field(shape({})), other: Field(shape({})) }));

  expect(written).toContain('message Tree {\n  TreeList children = 1;\n}');
  expect(written).toContain('message TreeList {\n  repeated Tree items = 1;\n}');
  expect(written).toContain('  Input one = 2;\n  Input2 other = 3;');
});
