export interface TeamBudget {
  daily_tokens: number;
}

export interface AgentBudget {}
