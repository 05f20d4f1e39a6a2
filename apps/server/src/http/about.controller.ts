import { createReadStream } from 'node:fs';
import { createRequire } from 'node:module';
import { Controller, Get, Header, Inject, StreamableFile } from '@nestjs/common';
import { openApiDocument, strictSchema, TeamFile } from '#lib/api';
import { Refusal } from '#lib/rules';
import { Muster } from '#lib/service';
import { Traffic } from '../traffic.js';
import { VERSION } from '../version.js';

/** The link that `muster serve` prints carries the token after the #, which a browser never sends. */
const DOCS_PAGE = `<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Muster API</title>
<link rel="icon" href="data:,"><link rel="stylesheet" href="/docs/swagger-ui.css">
<div id="api"></div><script src="/docs/swagger-ui.js"></script>
<script>
const token = new URLSearchParams(location.hash.slice(1)).get('token');
history.replaceState(null, '', location.pathname);
const ui = SwaggerUIBundle({
  url: '/openapi.json', dom_id: '#api', validatorUrl: null,
  onComplete: () => token && ui.preauthorizeApiKey('token', token),
});
</script></html>`;

function swaggerFile(name: string, type: string): StreamableFile {
  return new StreamableFile(createReadStream(createRequire(import.meta.url).resolve(`swagger-ui-dist/${name}`)), {
    type,
  });
}

/** What needs no token: the health checks and the description of the API. */
@Controller()
export class AboutController {
  constructor(
    @Inject(Muster) private readonly muster: Muster,
    @Inject(Traffic) private readonly traffic: Traffic,
  ) {}

  @Get('healthz')
  health(): object {
    return { status: 'ok', version: VERSION };
  }

  @Get('readyz')
  async readiness(): Promise<object> {
    if (this.traffic.isLeaving || !(await this.muster.isReady()))
      throw new Refusal('unavailable', 'This node is shutting down, or cannot reach its store.');
    return { status: 'ok' };
  }

  @Get('openapi.json')
  openApi(): object {
    return openApiDocument(VERSION);
  }

  @Get('team.schema.json')
  teamSchema(): object {
    return strictSchema(TeamFile);
  }

  @Get('docs')
  @Header('content-type', 'text/html; charset=utf-8')
  docs(): string {
    return DOCS_PAGE;
  }

  @Get('docs/swagger-ui.js')
  docsScript(): StreamableFile {
    return swaggerFile('swagger-ui-bundle.js', 'text/javascript');
  }

  @Get('docs/swagger-ui.css')
  docsStyle(): StreamableFile {
    return swaggerFile('swagger-ui.css', 'text/css');
  }
}
