import { TEAM_TOOLS, COMPOSER } from '#lib/team';
import type { OutsideTool, ToolScope } from '#lib/tools';
import { Feature } from '../feature.js';
import { buildingTools } from './building.js';
import { lookingTools } from './looking.js';

/** Agent Father's outside tools. `sub_spawn` is a rule, and its prompt is with the other prompts. */
export class Father extends Feature {
  private readonly composer: readonly OutsideTool[] = [
    ...lookingTools(this.parts),
    ...buildingTools(this.parts, (name) => this.isOwn(name)),
  ];

  override tools({ member }: ToolScope): readonly OutsideTool[] {
    return member.profile.father ? this.composer : [];
  }

  private isOwn(name: string): boolean {
    return TEAM_TOOLS.get(name)?.toolset === COMPOSER || this.composer.some((tool) => tool.name === name);
  }
}
