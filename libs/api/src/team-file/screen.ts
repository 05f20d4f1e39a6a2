import { PLACEMENTS, type ScreenSettings } from '#lib/team';
import { flag, integer, matching, number, oneOf, Optional } from '../fields.js';

const geometry = matching(
  /^(6[4-9]\d|[7-9]\d\d|[1-3]\d{3})x(4[89]\d|[5-9]\d\d|[12]\d{3})$/,
  'must be a size from 640x480 to 3999x2999, such as 1440x900',
);

export class ScreenFile {
  @Optional(geometry, 'From 640x480 to 3999x2999. Default 1440x900.') geometry?: string;
  @Optional(flag, 'On the host, start when the agent first needs it. In a sandbox it always does.')
  auto_start?: boolean;
  @Optional(
    integer(),
    'Refuse to start with less memory free, in the container if there is one. Default 1536; 0 turns the check off.',
  )
  min_free_memory_mb?: number;
  @Optional(
    number,
    'Stop when the agent has not used it for this long, unless a person holds it. Default 30; 0 keeps it.',
  )
  idle_stop_minutes?: number;
  @Optional(
    oneOf(PLACEMENTS),
    "`terminal`: in the sandbox. `gateway`: on the server's host. `auto`, the default: where commands run.",
  )
  placement?: ScreenSettings['placement'];
}
