import { Controller, Get, Headers, Inject, StreamableFile } from '@nestjs/common';
import { Refusal } from '#lib/rules';
import { FIRST_ACCOUNT, Muster } from '#lib/service';
import { bearer } from './requests.js';

@Controller()
export class MetricsController {
  constructor(@Inject(Muster) private readonly muster: Muster) {}

  /** The metrics add up all accounts, so only the operator's account may read them. */
  @Get('metrics')
  async metrics(@Headers('authorization') authorization: string | undefined): Promise<StreamableFile> {
    const { tokens, telemetry } = this.muster.parts;
    const { account, role } = await tokens.authenticate(bearer(authorization));
    if (account !== FIRST_ACCOUNT || role === 'agent') {
      throw new Refusal(
        'forbidden',
        `/metrics needs a token of the account ${FIRST_ACCOUNT}, with any role but agent.`,
      );
    }
    const text = await telemetry.scrape();
    return new StreamableFile(Buffer.from(text), { type: 'text/plain; version=0.0.4; charset=utf-8' });
  }
}
