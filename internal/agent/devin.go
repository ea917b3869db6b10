package agent

import (
	"github.com/guardrails/guardrails/internal/host"
	"github.com/guardrails/guardrails/internal/wire"
)

// Devin CLI, from docs.devin.ai/cli/extensibility as of November 2026.
var devin = Agent{
	ID: "devin", Name: "Devin", Program: "devin",
	Variables: []string{"XDG_CONFIG_HOME"},
	Dir:       func(h host.Host) string { return h.Config("devin") },
	Signs:     func(h host.Host) bool { return host.Exists(h.Config("devin", "config.json")) }, // other tools make the folder

	Wire:      func(s Setup) []wire.Wire { return []wire.Wire{s.groups(s.file("config.json"), timeoutSeconds)} },
	InProject: ".devin",
	Review:    "trust the workspace, and review the entries under /hooks",

	Dialect: Dialect{
		Keys: commonKeys,
		Events: []EventName{
			{"PreToolUse", BeforeTool}, {"SessionStart", Start}, {"Stop", Stop},
			{"PostToolUse", AfterTool}, {"PostCompaction", Compact}, {"SessionEnd", End},
		},
		Tools:       devinTools,
		DirVariable: "DEVIN_PROJECT_DIR",
		// Its events look like Claude Code's, but keep its own tool names.
		Guest: func(e *Event) bool {
			_, known := (&Dialect{Tools: devinTools}).tool(e.payload.text("tool_name"))
			return known && e.payload["hook_event_name"].Exists() && !e.payload["turn_id"].Exists()
		},
		// Exit 2 is sure to block, and the JSON is sure to carry the reason.
		Deny: func(e *Event, reason string) Answer {
			answer := exitTwo(e, reason)
			answer.Stdout = decideBlock(reason).Stdout
			return answer
		},
		SendBack: decideBlock,
	},
	Probe: Probe{Live: func(prompt string) []string {
		return []string{"--permission-mode", "dangerous", "--respect-workspace-trust", "false", "-p", "--", prompt}
	}},

	Evidence: Documented,
	Escapes:  "text typed into a running shell with `write_to_process`; `--cloud`; `--config`",
}

var devinTools = []Tool{
	{Name: "exec", Kind: Shell, Text: "command", Dir: "workdir"},
	{Name: "read", Kind: Reads, Path: "file_path path"},
	{Name: "write", Kind: Writes, Path: "file_path path", Text: "content"},
	{Name: "edit", Kind: Writes, Path: "file_path path", Text: "new_string"},
	{Name: "apply_patch", Kind: Patches, Text: "patch input command"},
	{Name: "write_to_process", Kind: Acts}, {Name: "run_subagent", Kind: Acts},
}
