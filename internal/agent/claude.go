package agent

import (
	"path/filepath"
	"slices"
	"strings"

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
		Deny: exitTwo, Ask: askPermission, Brief: addContext, StartsAgain: true, SendBack: decideBlock,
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
// It runs on a copy of the settings, which a new version may migrate.
func launchClaude(l *Launch) {
	l.linkAllBut("claude", "settings.json", ".claude.json", ".credentials.json")
	l.setenv("CLAUDE_CONFIG_DIR="+l.mirror(l.Config, "claude", "settings.json"),
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "ANTHROPIC_BASE_URL="+l.URL, "ANTHROPIC_API_KEY=dummy")
	env := object("ANTHROPIC_BASE_URL", l.URL, "ANTHROPIC_API_KEY", "dummy", "ANTHROPIC_AUTH_TOKEN", "dummy", "ANTHROPIC_CUSTOM_HEADERS", "",
		"CLAUDE_CODE_ENABLE_TELEMETRY", "0", "NO_PROXY", "127.0.0.1", "no_proxy", "127.0.0.1")
	for provider := range strings.FieldsSeq("BEDROCK VERTEX FOUNDRY MANTLE ANTHROPIC_AWS ANTHROPIC_GOOGLE_CLOUD GATEWAY") {
		env = append(env, object("CLAUDE_CODE_USE_"+provider, "0")...)
	}
	settings := object("apiKeyHelper", "", "env", env)
	l.Args = []string{"-p", l.Prompt, "--no-session-persistence", "--strict-mcp-config",
		"--permission-mode", "default", "--settings", toJSON(settings)}

	// An "ask" rule of the user's outranks --allowedTools, so a hook answers the prompt for the control.
	allow := object("hookSpecificOutput", object("hookEventName", "PermissionRequest", "decision", object("behavior", "allow")))
	answer := object("matcher", "Bash", "hooks", []any{object("type", "command", "command", "grep -q 'git push' || echo "+wire.Quote(toJSON(allow)))})
	settings = append(settings, object("hooks", object("PermissionRequest", []any{answer}))...)
	l.Approve = []string{"--settings", toJSON(settings), "--allowedTools", "Bash"}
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
	in.offIfSetIn(append(managed, user), "CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE")
	in.droppedOn(user, edit.Comment, edit.TrailingComma)
	checkClaudeTypes(in, user)
	checkClaudeHooks(in, user)
}
