// What the gateway sends, as far as the page reads it. Only the type checker uses this file.

export interface Offer {
  id: string;
  label: string;
}

export interface Settings {
  thinking: { requested: string; level: string; source: string; unset?: boolean };
  fast: { requested: string; mode: string; source: string; autoOnSeconds: number };
  verbose: string;
  trace: string;
  reasoning: string;
}

/** What a session stores. An absent field is inherited. */
export interface Overrides {
  thinkingLevel?: string;
  fastMode?: boolean | string;
  verboseLevel?: string;
  traceLevel?: string;
  reasoningLevel?: string;
}

export interface Row extends Overrides {
  key: string;
  updatedAt?: number;
  modelProvider: string | null;
  model: string | null;
  modelInherited: boolean;
  thinkingLevels: Offer[];
  fastModeApplies?: boolean;
  effective?: Settings;
  inherited?: Settings;
  notes?: string[];
  problem?: string;
  activeRunId?: string;
}

export type Block =
  { type: "text"; text: string } | { type: "thinking"; thinking: string } | { type: "toolCall"; name: string };

export interface Message {
  role: "user" | "assistant" | "toolResult";
  content: Block[];
  timestamp?: number;
  notice?: boolean;
  toolName?: string;
  isError?: boolean;
}

export interface Call {
  model: string;
  settings: Settings;
  fields: object;
  notes: string[];
}

export interface Model {
  id: string;
  name: string;
  provider: string;
  thinkingLevels: Offer[];
  thinkingDefault?: string;
  available: boolean;
  unavailableReason?: string;
}

export interface Provider {
  id: string;
  available: boolean;
  keyVariables: string[];
}

export interface Overview {
  agentRuntime: string;
  api: string | null;
  levels: (Offer & { fields: object; notes: string[] })[];
  defaultLevel: string;
  fastModeApplies: boolean;
  facts: { name: string; value: unknown; source: string }[];
}

export type Tree = string | { tag: string; attributes?: Record<string, string>; children: Tree[] };

export interface Rendered {
  blocks: Tree[];
  settledBlocks: number;
  settledLength: number;
}

export interface Hello {
  auth: { scopes: string[] };
  policy: { maxPayload: number; tickIntervalMs: number };
  snapshot: { sessionDefaults: { mainSessionKey: string } };
}

/** Each method's result. */
export interface Results {
  connect: Hello;
  "sessions.list": { sessions: Row[]; hasMore: boolean };
  "sessions.patch": { entry: Overrides & { key: string; updatedAt: number }; resolved: Omit<Row, "key"> };
  "chat.history": { messages: Message[]; sessionInfo: Row; nextOffset?: number };
  "chat.send": { status: string };
  "chat.abort": unknown;
  "models.list": { models: Model[]; levels: string[]; providers: Provider[] };
  "models.describe": Overview;
  "markdown.render": { documents: Rendered[] };
}

interface OfRun {
  runId: string;
  sessionKey: string;
}

export interface ChatEvent extends OfRun {
  state: "status" | "delta" | "final" | "aborted" | "error";
  deltaText?: string;
  replace?: boolean;
  message?: Message;
  errorMessage?: string;
}

export type AgentEvent = OfRun &
  (
    | { stream: "thinking"; data: { text: string; delta: string } }
    | { stream: "tool"; data: { phase: "start" | "end"; name: string; failed?: boolean; summary?: string } }
    | { stream: "notice" | "user" | "trace"; data: { text: string } }
    | { stream: "call"; data: Call }
  );

/** Each event's payload. `status` is the page's own: the connection came or went. */
export interface Events {
  chat: ChatEvent;
  agent: AgentEvent;
  "sessions.changed": { sessionKey?: string; reason: string; session?: Row };
  status: undefined;
}
