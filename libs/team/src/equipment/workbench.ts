export interface WorkbenchSettings {
  skills?: { name: string }[];
  hosts?: string[];
}

export interface WorkbenchProfile {
  skills?: string[];
}

/** Where a member's file tools and terminal work, if that is not the team's whole workspace. */
export interface Workplace {
  /** Within the team's workspace. */
  folder: string;
  /** In place of the hosts that the team's commands may reach. */
  hosts?: string[];
}
