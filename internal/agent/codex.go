package agent

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/guardrails/guardrails/internal/edit"
	"github.com/guardrails/guardrails/internal/host"
	"github.com/guardrails/guardrails/internal/wire"
)

// Codex CLI, as observed on 0.177.4.
var codex = Agent{
	ID: "codex", Name: "Codex", Program: "codex",
	Variables: []string{"CODEX_HOME"},
	Dir:       func(h host.Host) string { return h.Folder("CODEX_HOME", ".codex") },

	Wire: func(s Setup) []wire.Wire {
		if s.Project != "" {
			return []wire.Wire{codexHooks(s)}
		}
		return []wire.Wire{codexHooks(s), newCodexTrust(s)}
	},
	NeedsTrust: true,
	InProject:  ".codex",
	Review:     "trust the project when Codex asks, and then trust each entry under /hooks",
	Notes: func(s Setup) string {
		if s.NoTrust {
			return "Codex skips the guard until you trust its entries under /hooks"
		}
		return "trust for the guard's entries, and no others, is recorded in " + s.file("config.toml")
	},

	Dialect: Dialect{
		Keys: commonKeys,
		Events: []EventName{
			{"PreToolUse", BeforeTool}, {"SessionStart", Start}, {"Stop", Stop},
			{"PostToolUse", AfterTool}, {"PreCompact", Compact}, {"SessionEnd", End},
		},
		Tools: []Tool{
			{Name: "Bash", Kind: Shell, Text: "command"},
			{Name: "apply_patch", Kind: Patches, Text: "command"},
			{Name: "view_image", Kind: Reads, Path: "path"},
			{Name: "spawn_agent", Kind: Acts},
		},
		Deny: exitTwo, Brief: addContext, StartsAgain: true, SendBack: decideBlock,
	},
	Inspect: inspectCodex,
	Ask:     askCodex,
	Probe: Probe{
		Protocol: Responses,
		Shell:    func(command string) ToolCall { return ToolCall{"exec_command", object("cmd", command)} },
		Scripted: launchCodex,
		Live: func(prompt string) []string {
			return []string{"exec", "--skip-git-repo-check", "--ephemeral", "-s", "workspace-write", prompt}
		},
	},
	Transcripts: &codexTranscripts,

	Evidence: RealCLI, Tested: "0.177.4",
	Escapes: "text typed into a running shell with `write_stdin`; cloud tasks; `--disable hooks`; a trusted project's `hooks = false`",
}

func codexHooks(s Setup) wire.Hooks {
	hooks := s.groups(s.file("hooks.json"), timeoutSeconds)
	usual, brief := hooks.Entry, s.groups(hooks.Path, codexEndSeconds).Entry
	hooks.KeepPlace, hooks.Entry = true, func(event, command string) edit.Object {
		if event == "SessionEnd" { // Codex warns of a longer timeout
			return brief(event, command)
		}
		return usual(event, command)
	}
	return hooks
}

// launchCodex uses a custom provider, which is sent no stored key.
func launchCodex(l *Launch) {
	l.setenv("CODEX_SQLITE_HOME=" + l.Scratch)
	l.Args = []string{"exec", "--skip-git-repo-check", "--ephemeral", "-m", "gpt-5.5", "--disable", "plugins",
		"-c", `model_provider="guardrails"`,
		"-c", `model_providers.guardrails={name="scripted",base_url="` + l.URL + `/v1",wire_api="responses"}`,
		"-c", "analytics.enabled=false", "-c", "notify=[]", "-c", "skills.bundled.enabled=false", l.Prompt}
	var servers []string // as one table, since a dotted key cannot hold a name with a dot
	for _, name := range load(wire.TOML(filepath.Join(l.Config, "config.toml"))).keys("mcp_servers") {
		servers = append(servers, toJSON(name)+"={enabled=false}")
	}
	l.Args = append(l.Args, "-c", "mcp_servers={"+strings.Join(servers, ",")+"}")
	l.Approve = []string{"-s", "workspace-write"}
}

func inspectCodex(in *Inspection) {
	user := load(wire.TOML(in.file("config.toml")))
	configs := []document{user}
	for _, name := range []string{"requirements.toml", "managed_config.toml"} {
		configs = append(configs, load(wire.TOML("/etc/codex/"+name)))
	}
	in.offIf(configs[1], true, "allow_managed_hooks_only")
	projects := in.projects()
	if slices.ContainsFunc(projects, func(dir string) bool { return user.get("projects", dir, "trust_level") == "trusted" }) {
		for _, dir := range projects {
			configs = append(configs, load(wire.TOML(filepath.Join(dir, ".codex", "config.toml"))))
		}
	}
	if profile, ok := user.get("profile").(string); ok {
		configs = append(configs, load(wire.TOML(in.file(profile+".config.toml"))))
		in.offIf(user, false, "profiles", profile, "features", "hooks")
	}
	for _, doc := range configs {
		in.offIf(doc, false, "features", "hooks")
		in.offIf(doc, false, "features", "codex_hooks")
	}
	hooks := load(wire.JSON(in.file("hooks.json")))
	checkCodexHooks(in, hooks)
	newCodexTrust(in.Setup).check(in, hooks, user)
}

func checkCodexHooks(in *Inspection, doc document) {
	in.droppedOn(doc, edit.BOM, edit.Comment, edit.TrailingComma)
	for _, key := range doc.keys() {
		if key != "hooks" && key != "description" {
			in.invalid(doc, "is not a key that Codex knows", key)
		}
	}
	for _, event := range doc.keys("hooks") {
		if !oneOf(event, "PreToolUse PostToolUse PermissionRequest SessionStart SessionEnd UserPromptSubmit Stop "+
			"SubagentStart SubagentStop PreCompact PostCompact") {
			continue // unknown events are skipped unread
		}
		in.eachHandler(doc, edit.Path{"hooks", event}, func(handler map[string]any, path edit.Path) {
			sound := map[string]bool{
				"type":      oneOf(handler["type"], "command prompt agent mcp_tool"),
				"command":   handler["type"] != "command" || isString(handler["command"]),
				"timeout":   handler["timeout"] == nil || isWhole(handler["timeout"]),
				"onFailure": handler["onFailure"] == nil || oneOf(handler["onFailure"], "block continue"),
			}
			for _, key := range slices.Sorted(maps.Keys(sound)) {
				if !sound[key] {
					in.invalid(doc, fmt.Sprintf("has no valid %q", key), path...)
				}
			}
		})
	}
}
