/** A skill in the Agent Skills format, with its folder read in. */
export interface DeclaredSkill {
  name: string;
  description: string;
  /** The body of its `SKILL.md`. */
  instructions: string;
  files?: { path: string; text: string }[];
}

export interface WorkbenchSettings {
  skills?: DeclaredSkill[];
  hosts?: string[];
}

export interface WorkbenchProfile {
  /** Left out: all of the team's skills and the bundled ones. */
  skills?: string[];
}

/** Where a member's file tools and terminal work, if that is not the team's whole workspace. */
export interface Workplace {
  /** Within the team's workspace. */
  folder: string;
  /** In place of the hosts that the team's commands may reach. */
  hosts?: string[];
}

/** A file that came with a message or a tool's result. Its bytes are kept beside the log. */
export interface Attachment {
  name: string;
  media_type: string;
  size: number;
  /** The digests of the blobs that hold it, in order. */
  parts: string[];
  /** Where a copy was put in the workspace. */
  path?: string;
  /** What a model reads in its place, and whether that is only the beginning. */
  text?: string;
  cut?: true;
  /** Set if a model is shown the file itself: how many images or pages that makes. */
  pictures?: number;
}
