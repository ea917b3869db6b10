package agent

import (
	"path/filepath"

	"github.com/guardrails/guardrails/internal/host"
	"github.com/guardrails/guardrails/internal/wire"
)

// OpenCode, as observed on 1.19.5.
var opencode = Agent{
	ID: "opencode", Name: "OpenCode", Program: "opencode",
	Variables: []string{"XDG_CONFIG_HOME"},
	Dir:       func(h host.Host) string { return h.Config("opencode") },

	Wire:      func(s Setup) []wire.Wire { return []wire.Wire{s.adapter("opencode.ts", s.file(opencodeFile))} },
	Own:       []string{opencodeFile},
	InProject: ".opencode",

	Dialect: Dialect{
		Keys: Keys{Event: "type", Tool: "input.tool", Input: "output.args input.args", Dir: "cwd", Session: "input.sessionID", Call: "input.callID"},
		Events: []EventName{
			{"tool.execute.before", BeforeTool}, {"tool.execute.after", AfterTool}, {"session.created", Start},
			{"session.compacted", Compact}, {"session.idle", End}, {"session.error", Failure},
		},
		Tools: []Tool{
			{Name: "bash", Kind: Shell, Text: "command", Dir: "workdir"},
			{Name: "read", Kind: Reads, Path: "filePath"},
			{Name: "grep", Kind: Searches, Path: "path"},
			{Name: "write", Kind: Writes, Path: "filePath", Text: "content"},
			{Name: "edit", Kind: Writes, Path: "filePath", Text: "newString"},
			{Name: "apply_patch", Kind: Patches, Text: "patchText"},
			{Name: "task", Kind: Acts},
		},
		Deny: exitTwo,
	},
	Inspect: func(in *Inspection) { in.offIfSet("OPENCODE_PURE") },
	Probe: Probe{
		Shell:    func(command string) ToolCall { return ToolCall{"bash", object("command", command)} },
		Scripted: launchOpenCode,
		Live:     func(prompt string) []string { return []string{"run", "--auto", prompt} },
	},

	Evidence: RealCLI, Tested: "1.19.5",
	Escapes: "`!` commands, and shell snippets in custom commands; `--pure`",
}

const opencodeFile = "plugins/command-guard.ts"

// launchOpenCode runs on a mirror of the config, into which OpenCode would
// insert "$schema". Offline, npm fails at once instead of delaying the start.
func launchOpenCode(l *Launch) {
	config := l.mirror(l.Config, "config/opencode", "plugins", "plugin", "opencode.json", "opencode.jsonc", "config.json")
	state := l.mirror(filepath.Dir(l.State()), "state", filepath.Base(l.State())) // a pause lives there
	servers := map[string]any{}
	for _, doc := range loadJSON(filepath.Join(config, "opencode.json"), filepath.Join(config, "opencode.jsonc"), filepath.Join(config, "config.json")) {
		for name := range doc.object("mcp") {
			servers[name] = object("enabled", false)
		}
	}
	model := "guardrails/" + ScriptedModel
	l.setenv("XDG_CONFIG_HOME="+filepath.Dir(config), "XDG_STATE_HOME="+state,
		"XDG_DATA_HOME="+filepath.Join(l.Scratch, "data"), "XDG_CACHE_HOME="+filepath.Join(l.Scratch, "cache"),
		"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1", "npm_config_offline=true",
		"OPENCODE_CONFIG_CONTENT="+toJSON(object(
			"model", model, "small_model", model, "share", "disabled", "mcp", servers, "enabled_providers", []any{"guardrails"},
			"provider", object("guardrails", object("npm", "@ai-sdk/openai-compatible", "models", object(ScriptedModel, map[string]any{}),
				"options", object("baseURL", l.URL+"/v1", "apiKey", "dummy"))))))
	l.Args = []string{"run", "-m", model, "--title", "probe", l.Prompt}
	l.Approve = []string{"--auto"}
}
