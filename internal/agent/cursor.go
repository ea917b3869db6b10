package agent

import (
	"github.com/guardrails/guardrails/internal/edit"
	"github.com/guardrails/guardrails/internal/host"
	"github.com/guardrails/guardrails/internal/wire"
)

// Cursor, IDE and CLI, from cursor.com/docs/hooks as of November 2026.
var cursor = Agent{
	ID: "cursor", Name: "Cursor", Program: "cursor-agent",
	Dir: func(h host.Host) string { return h.Path(".cursor") },

	Wire: func(s Setup) []wire.Wire {
		config := wire.JSON(s.file("hooks.json"))
		return []wire.Wire{
			s.hooks(config, func(event, command string) edit.Object {
				// Background workers cannot start hooks, so failing closed would refuse all their commands.
				entry := object("command", command, "timeout", timeoutSeconds, "failClosed", false)
				if event == "preToolUse" {
					entry = append(entry, object("matcher", "Read|Grep|Write|Delete|Task")...)
				}
				return entry
			}),
			wire.Version{Config: config, Key: "version", Number: 1},
		}
	},
	InProject: ".cursor",
	Review:    "trust the workspace",

	Dialect: Dialect{
		Keys: Keys{
			Event: "hook_event_name", Tool: "tool_name", Input: "tool_input", Dir: "cwd workspace_roots.0", Workspace: "workspace_roots.0",
			Session: "conversation_id session_id", Call: "tool_use_id", Duration: "duration",
		},
		Events: []EventName{
			{"beforeShellExecution", BeforeTool}, {"preToolUse", BeforeTool}, {"sessionStart", Start}, {"stop", Stop},
			{"postToolUse", AfterTool}, {"postToolUseFailure", ToolFailed}, {"preCompact", Compact}, {"sessionEnd", End},
		},
		Tools: []Tool{
			{Name: "Shell", Kind: Shell, Text: "command", Dir: "working_directory cwd"},
			{Name: "Read", Kind: Reads, Path: "file_path path"},
			{Name: "Grep", Kind: Searches, Path: "file_path path"},
			{Name: "Write", Kind: Writes, Path: "file_path path", Text: "content contents new_string"},
			{Name: "Delete", Kind: Deletes, Path: "file_path path"},
			{Name: "Task", Kind: Acts},
		},
		Refine: func(e *Event) {
			if status := e.payload.text("status"); e.Moment == Stop && status != "" && status != "completed" {
				e.Moment = End // aborted or failed: nothing to send back
			}
		},
		DirVariable: "CURSOR_PROJECT_DIR",
		Marker:      "cursor_version",
		// Empty output counts as a failure, and "allow" leaves Cursor's own approval in force.
		Pass: `{"permission":"allow"}`,
		// Versions differ in which message reaches the model.
		Deny: func(_ *Event, reason string) Answer {
			return say("permission", "deny", "user_message", reason, "agent_message", reason)
		},
		Brief:    func(text string) Answer { return say("additional_context", text) },
		SendBack: func(reason string) Answer { return say("followup_message", reason) },
	},
	Probe: Probe{Live: func(prompt string) []string { return []string{"-p", "--force", "--trust", prompt} }},

	Evidence: Documented,
	Escapes:  "cloud and background agents; a first prompt that starts before the hooks have loaded",
}
