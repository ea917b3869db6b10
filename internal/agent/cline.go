package agent

import (
	"bytes"
	"os"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/guardrails/guardrails/assets"
	"github.com/guardrails/guardrails/internal/host"
	"github.com/guardrails/guardrails/internal/wire"
)

// Cline CLI, as observed on 3.0.76. A hook is a regular file named for its
// event. Exit codes are ignored, and "cancel" aborts the whole run.
var cline = Agent{
	ID: "cline", Name: "Cline", Program: "cline",
	Variables: []string{"CLINE_DIR"},
	Dir:       func(h host.Host) string { return h.Folder("CLINE_DIR", ".cline") },

	Wire:      wireCline,
	Own:       []string{"hooks/PreToolUse.sh", "hooks/PreToolUse.bash", "hooks/PreToolUse"},
	InProject: ".cline",

	Dialect: Dialect{
		Keys: Keys{
			Event: "hookName", Tool: "tool_call.name tool_result.name", Input: "tool_call.input tool_result.input",
			Dir: "workspaceRoots.0", Session: "taskId", Call: "tool_call.id tool_result.id",
			Duration: "tool_result.durationMs", Error: "tool_result.error",
		},
		Events: []EventName{
			{"tool_call", BeforeTool}, {"tool_result", AfterTool}, {"agent_start", Start}, {"agent_error", Failure}, {"agent_end", End},
		},
		Tools: []Tool{
			{Name: "run_commands", Kind: Shell, Text: "commands", Scripts: clineScripts},
			{Name: "read_files", Kind: Reads, Path: "files.#.path file_paths paths files path"},
			{Name: "editor", Kind: Writes, Path: "path", Text: "new_text"},
			{Name: "apply_patch", Kind: Patches, Text: "input"},
			{Name: "spawn_agent", Kind: Acts}, {Name: "team_spawn_teammate", Kind: Acts}, {Name: "team_run_task", Kind: Acts},
		},
		Deny: denyCline,
	},
	Probe: Probe{
		Shell:    func(command string) ToolCall { return ToolCall{"run_commands", object("commands", []any{command})} },
		Scripted: launchCline,
		Live:     func(prompt string) []string { return []string{"--act", prompt} },
	},

	Evidence: RealCLI, Tested: "3.0.76",
	Escapes: "`--config`; a later hook that rewrites the call",
}

func wireCline(s Setup) []wire.Wire {
	var wires []wire.Wire
	for _, event := range []string{"PreToolUse", "PostToolUse", "TaskStart", "TaskError", "TaskComplete"} {
		file := wire.File{
			Path: clineHookFile(s, event), Executable: true,
			Content: assets.Render("scripts/hook-file.sh", "'@SCRIPT@'", wire.Quote(s.Script()), "@ARGS@", s.args()),
		}
		if event == "PreToolUse" {
			file.Command = wire.Quote(file.Path)
		} else if !s.Audit {
			wires = append(wires, wire.Unwanted{Wire: file})
			continue
		}
		wires = append(wires, file)
	}
	return wires
}

// clineHookFile picks, of the names that Cline runs, ours or else a free one. It skips symlinks.
func clineHookFile(s Setup, event string) string {
	var free []string
	for _, ending := range []string{".sh", ".bash", "", ".zsh"} {
		path := s.file("hooks", event+ending)
		content, _ := os.ReadFile(path)
		if info, err := os.Lstat(path); err != nil {
			free = append(free, path)
		} else if info.Mode().IsRegular() && (bytes.Contains(content, []byte(wire.Mark)) || (s.Wrote(path) && len(bytes.TrimSpace(content)) == 0)) {
			return path
		}
	}
	return append(free, s.file("hooks"))[0] // with every name taken, the folder gives an error and no file is lost
}

// clineScripts reads the model's raw input, of which Cline runs more shapes than it offers.
func clineScripts(input gjson.Result) []string {
	if members := fieldsOf(input); members != nil && !members["args"].Exists() {
		input = members.get("commands command cmd")
	}
	var scripts []string
	for _, item := range input.Array() { // a single value is a list of one
		if members := fieldsOf(item); members != nil {
			scripts = append(scripts, strings.Join(append([]string{members.text("command cmd")}, scriptOf(members["args"])...), " "))
		} else if item.Type == gjson.String {
			scripts = append(scripts, item.Str)
		}
	}
	return scripts
}

// denyCline replaces the call with one that fails with the reason, so that
// the model learns why and the run goes on.
func denyCline(e *Event, reason string) Answer {
	if e.Kind == Shell {
		return say("overrideInput", object("commands", []any{`printf '%s\n' ` + wire.Quote(reason) + " >&2; exit 2"}))
	}
	// Nothing can exist below /dev/null, and the tool's error quotes the path.
	path := "/dev/null/" + strings.ReplaceAll(strings.Join(strings.Fields(reason), " "), "..", ". .")
	switch e.Kind {
	case Writes:
		return say("overrideInput", object("path", path, "new_text", ""))
	case Patches:
		return say("overrideInput", object("input", "*** Begin Patch\n*** Delete File: "+path+"\n*** End Patch"))
	case Reads:
		return say("overrideInput", object("files", []any{object("path", path)}))
	default:
		return say("cancel", true, "errorMessage", reason)
	}
}

func launchCline(l *Launch) {
	settings := object("provider", "openai-compatible", "apiKey", "dummy", "model", ScriptedModel, "baseUrl", l.URL+"/v1")
	providers := l.write("providers.json", toJSON(object("version", 1, "lastUsedProvider", "openai-compatible", "providers",
		object("openai-compatible", object("settings", settings, "updatedAt", "2026-01-01T00:00:00.000Z", "tokenSource", "manual")))))
	l.setenv("CLINE_PROVIDER_SETTINGS_PATH="+providers, "CLINE_NO_AUTO_UPDATE=1", "CLINE_TELEMETRY_DISABLED=1", "CLINE_SESSION_BACKEND_MODE=local",
		"CLINE_MCP_SETTINGS_PATH="+l.write("mcp.json", `{"mcpServers":{}}`))
	l.Args = []string{"-P", "openai-compatible", "-m", ScriptedModel, "--act", l.Prompt} // without --act, plain text never ends the run
	l.Approve = []string{"--auto-approve", "true"}
}
