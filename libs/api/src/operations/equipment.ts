import { Field, flag, text } from '../fields.js';
import { operation } from '../operation.js';
import { OfTeam } from '../shapes.js';

export class EquipmentLine {
  @Field(text()) name!: string;
  @Field(text()) description!: string;
}

export class ToolsetLine extends EquipmentLine {
  @Field(flag, "Members have it unless their `without` names it. Any other goes in a member's `tools`.")
  default!: boolean;
  @Field([text()], "Its single tools, which can be named instead. An MCP server's are not listed.") includes!: string[];
}

export class EquipmentView {
  @Field([ToolsetLine]) tools!: ToolsetLine[];
  @Field([EquipmentLine], "For a member's `skills`, which also needs the toolset `skills`.") skills!: EquipmentLine[];
}

export const equipmentOperations = {
  'equipment.list': operation({
    summary: "List the toolsets, MCP servers, HTTP tools and skills that a team's members can be given.",
    http: 'GET /v1/teams/{team}/equipment',
    role: 'viewer',
    scope: 'team',
    input: OfTeam,
    output: EquipmentView,
  }),
};
