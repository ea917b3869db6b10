package agent

import (
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/guardrails/guardrails/internal/edit"
	"github.com/guardrails/guardrails/internal/host"
	"github.com/guardrails/guardrails/internal/wire"
)

// GitHub Copilot CLI, as observed on 1.0.102. A hook that exits with any
// failure blocks the call there, and its stderr is dropped.
var copilot = Agent{
	ID: "copilot", Name: "Copilot CLI", Program: "copilot",
	Variables: []string{"COPILOT_HOME"},
	Dir:       func(h host.Host) string { return h.Folder("COPILOT_HOME", ".copilot") },

	Wire: func(s Setup) []wire.Wire {
		hooks := s.hooks(wire.JSON(s.file(copilotFile)), func(_, command string) edit.Object {
			return object("type", "command", "command", command, "timeoutSec", timeoutSeconds)
		})
		hooks.Private = true
		return []wire.Wire{hooks, wire.Version{Config: hooks.Config, Key: "version", Number: 1}}
	},
	Own:       []string{copilotFile},
	InProject: ".github",
	Review:    "trust the folder when Copilot asks",

	Dialect: Dialect{
		Keys: Keys{Tool: "toolName tool_name", Input: "toolArgs tool_input", Dir: "cwd", Session: "sessionId session_id"},
		Events: []EventName{
			{"preToolUse", BeforeTool}, {"sessionStart", Start}, {"agentStop", Stop},
			{"postToolUse", AfterTool}, {"preCompact", Compact}, {"errorOccurred", Failure}, {"sessionEnd", End},
		},
		Tools: []Tool{
			{Name: "bash", Kind: Shell, Text: "command"},
			{Name: "powershell", Kind: PowerShell, Text: "command"},
			{Name: "view", Kind: Reads, Path: "path"},
			{Name: "grep", Kind: Searches, Path: "paths path"},
			{Name: "create", Kind: Writes, Path: "path", Text: "file_text"},
			{Name: "edit", Kind: Writes, Path: "path", Text: "new_str"},
			{Name: "apply_patch", Kind: Patches, Text: "input"},
			{Name: "task", Kind: Acts},
			// An entry under Claude Code's event names gets Claude Code's tool names.
			{Name: "Bash", Kind: Shell, Text: "command"},
			{Name: "Read", Kind: Reads, Path: "path"},
			{Name: "Write", Kind: Writes, Path: "path", Text: "file_text"},
			{Name: "Edit", Kind: Writes, Path: "path", Text: "new_str"},
		},
		Refine: refineCopilot,
		Deny: func(_ *Event, reason string) Answer {
			return say("permissionDecision", "deny", "permissionDecisionReason", reason)
		},
		Ask: func(reason string) Answer {
			return say("permissionDecision", "ask", "permissionDecisionReason", reason)
		},
		Brief:    func(text string) Answer { return say("additionalContext", text) },
		SendBack: decideBlock,
	},
	Inspect: func(in *Inspection) {
		projects := in.inProjects(".github/copilot/settings.json", ".github/copilot/settings.local.json",
			".claude/settings.json", ".claude/settings.local.json")
		for _, doc := range append(projects, load(wire.JSON(in.file(copilotFile)))) {
			in.offIf(doc, true, "disableAllHooks")
		}
	},
	Probe: Probe{
		Shell: func(command string) ToolCall {
			return ToolCall{"bash", object("command", command, "description", "probe")}
		},
		Scripted: launchCopilot,
		Live:     func(prompt string) []string { return []string{"--yolo", "-p", prompt} },
	},

	Evidence: RealCLI, Tested: "1.0.102",
	Escapes: "the cloud agent; `!` commands; a trusted project's `disableAllHooks`",
}

const copilotFile = "hooks/command-guard.json"

func launchCopilot(l *Launch) {
	l.Host = l.Without(func(name string) bool { return strings.HasPrefix(name, "COPILOT_PROVIDER_") }) // the user's own keys and protocol
	l.setenv("COPILOT_OFFLINE=true", "COPILOT_PROVIDER_BASE_URL="+l.URL+"/v1", "COPILOT_MODEL="+ScriptedModel, "COPILOT_AUTO_UPDATE=false")
	l.Args = []string{"-p", l.Prompt}
	for _, name := range load(wire.JSON(filepath.Join(l.Config, "mcp-config.json"))).keys("mcpServers") {
		l.Args = append(l.Args, "--disable-mcp-server", name)
	}
	l.Approve = []string{"--yolo"}
}

// refineCopilot tells events apart by their keys, as they carry no name.
func refineCopilot(e *Event) {
	for _, sign := range []EventName{
		{"toolResult tool_result", AfterTool}, {"toolName tool_name", BeforeTool}, {"stopReason stop_reason", Stop},
		{"source", Start}, {"trigger", Compact}, {"error", Failure}, {"reason", End},
	} {
		if e.payload.get(sign.Name).Exists() {
			e.Moment = sign.Moment
			break
		}
	}
	if inner := gjson.Parse(e.Input.Str); inner.IsObject() && gjson.Valid(e.Input.Str) {
		e.Input = inner // earlier versions send the arguments as JSON text
	}
}
