// Written by guardrails install. It hands Pi's events to the guard.
import { audit, consult } from "./consult.ts";

type Event = { toolName?: string; toolCallId?: string; input?: unknown; isError?: boolean };
type Context = { cwd?: string; sessionManager?: { getSessionId(): string } };
type Pi = { on(type: string, handler: (event: Event, context?: Context) => object | undefined): void };

export default function commandGuard(pi: Pi): void {
  const audited = audit ? ["tool_result", "session_start", "session_shutdown"] : [];
  for (const type of ["tool_call", "session_compact", ...audited]) {
    pi.on(type, (event, context) => {
      const reason = consult("pi", () => {
        const { toolName, toolCallId, input, isError } = event;
        const sessionId = context?.sessionManager?.getSessionId();
        return { type, toolName, toolCallId, input, isError, sessionId, cwd: context?.cwd };
      });
      return reason ? { block: true, reason } : undefined;
    });
  }
}
