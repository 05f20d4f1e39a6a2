/** Days and months are those of UTC. A total counts from the day that the team or the member was made. */
export type Budget = {
  daily_tokens?: number;
  monthly_tokens?: number;
  total_tokens?: number;
  daily_usd?: number;
  monthly_usd?: number;
  total_usd?: number;
};

export interface TeamBudget extends Budget {
  daily_tokens: number;
}

export interface AgentBudget {
  budget?: Budget;
}

/** The part of a team's settings that is its budget. */
export function budgetOf(settings: Budget): Budget {
  const { daily_tokens, monthly_tokens, total_tokens, daily_usd, monthly_usd, total_usd } = settings;
  const all = { daily_tokens, monthly_tokens, total_tokens, daily_usd, monthly_usd, total_usd };
  return Object.fromEntries(Object.entries(all).filter(([, limit]) => limit !== undefined));
}
