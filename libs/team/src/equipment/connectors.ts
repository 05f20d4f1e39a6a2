export interface ConnectorSettings {
  mcp?: { name: string }[];
  http?: { name: string }[];
}
