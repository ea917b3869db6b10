package agent

import (
	"path/filepath"
	"slices"

	"github.com/guardrails/guardrails/internal/edit"
	"github.com/guardrails/guardrails/internal/host"
	"github.com/guardrails/guardrails/internal/wire"
)

// Claude Code, as observed on 2.1.358.
var claude = Agent{
	ID: "claude", Name: "Claude Code", Program: "claude",
	Variables: []string{"CLAUDE_CONFIG_DIR"},
	Dir:       func(h host.Host) string { return h.Folder("CLAUDE_CONFIG_DIR", ".claude") },

	// The entry is a command line and has no "args": Grok reads this file too, and drops them.
	Wire:      func(s Setup) []wire.Wire { return []wire.Wire{s.groups(s.file("settings.json"), timeoutSeconds)} },
	InProject: ".claude",
	Review:    "accept the folder's trust prompt, and review the entries under /hooks",

	Dialect: Dialect{
		Keys: commonKeys, Events: claudeEvents,
		Tools: []Tool{
			{Name: "Bash", Kind: Shell, Text: "command"},
			{Name: "Monitor", Kind: Shell, Text: "command", Optional: true},
			{Name: "PowerShell", Kind: PowerShell, Text: "command"},
			{Name: "Read", Kind: Reads, Path: "file_path"},
			{Name: "Grep", Kind: Searches, Path: "path"},
			{Name: "Write", Kind: Writes, Path: "file_path", Text: "content"},
			{Name: "Edit", Kind: Writes, Path: "file_path", Text: "new_string"},
			{Name: "MultiEdit", Kind: Writes, Path: "file_path", Text: "edits.#.new_string"},
			{Name: "NotebookEdit", Kind: Writes, Path: "notebook_path", Text: "new_source"},
			{Name: "Agent", Kind: Acts}, {Name: "Task", Kind: Acts}, {Name: "Workflow", Kind: Acts},
		},
		Deny: exitTwo, Brief: addContext, StartsAgain: true, SendBack: decideBlock,
		Ask: func(reason string) Answer {
			return say("hookSpecificOutput",
				object("hookEventName", "PreToolUse", "permissionDecision", "ask", "permissionDecisionReason", reason))
		},
	},
	Inspect: inspectClaude,
	Probe: Probe{
		Protocol: Messages,
		Shell:    func(command string) ToolCall { return ToolCall{"Bash", object("command", command)} },
		Scripted: launchClaude,
		Live: func(prompt string) []string {
			return []string{"-p", prompt, "--no-session-persistence", "--permission-mode", "dontAsk", "--allowedTools", "Bash"}
		},
	},
	Transcripts: &claudeTranscripts,

	Evidence: RealCLI, Tested: "2.1.358",
	Escapes: "cloud sessions; `!` commands, typed or inside a skill; `--bare`, `--safe-mode`; a project's `disableAllHooks`",
}

var claudeEvents = []EventName{
	{"PreToolUse", BeforeTool}, {"SessionStart", Start}, {"Stop", Stop},
	{"PostToolUse", AfterTool}, {"PostToolUseFailure", ToolFailed}, {"PreCompact", Compact}, {"SessionEnd", End},
}

// launchClaude redirects through --settings, which beats the "env" of the
// user's settings as the environment does not, and blanks their credentials.
func launchClaude(l *Launch) {
	l.setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "ANTHROPIC_BASE_URL="+l.URL, "ANTHROPIC_API_KEY=dummy")
	settings := object("apiKeyHelper", "", "env", object(
		"ANTHROPIC_BASE_URL", l.URL, "ANTHROPIC_API_KEY", "dummy", "ANTHROPIC_AUTH_TOKEN", "dummy", "ANTHROPIC_CUSTOM_HEADERS", "",
		"CLAUDE_CODE_USE_BEDROCK", "0", "CLAUDE_CODE_USE_VERTEX", "0", "CLAUDE_CODE_USE_FOUNDRY", "0",
		"NO_PROXY", "127.0.0.1", "no_proxy", "127.0.0.1"))
	l.Args = []string{"-p", l.Prompt, "--no-session-persistence", "--strict-mcp-config",
		"--permission-mode", "dontAsk", "--settings", toJSON(settings)}
	l.Approve = []string{"--allowedTools", "Bash"}
}

func claudeManagedSettings() []document {
	var paths []string
	for _, dir := range []string{"/etc/claude-code", "/Library/Application Support/ClaudeCode"} {
		dropIns, _ := filepath.Glob(dir + "/managed-settings.d/*.json")
		paths = append(append(paths, dir+"/managed-settings.json"), dropIns...)
	}
	return loadJSON(paths...)
}

func inspectClaude(in *Inspection) {
	user, managed := load(wire.JSON(in.file("settings.json"))), claudeManagedSettings()
	for _, doc := range slices.Concat([]document{user}, in.inProjects(".claude/settings.json", ".claude/settings.local.json"), managed) {
		in.offIf(doc, true, "disableAllHooks")
	}
	for _, doc := range managed {
		in.offIf(doc, true, "allowManagedHooksOnly")
	}
	for _, name := range []string{"CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"} {
		in.offIfSet(name)
		for _, doc := range append(managed, user) {
			if value := doc.get("env", name); truthy(value) {
				in.offIf(doc, value, "env", name)
			}
		}
	}
	in.droppedOn(user, edit.Comment, edit.TrailingComma)
	checkClaudeTypes(in, user)
	checkClaudeHooks(in, user)
}
