package agent

import (
	"path/filepath"
	"slices"

	"github.com/guardrails/guardrails/internal/edit"
	"github.com/guardrails/guardrails/internal/host"
	"github.com/guardrails/guardrails/internal/wire"
)

// Hermes Agent, from its source as of late 2026. A plugin is the way in,
// because several of its front ends never register shell hooks.
var hermes = Agent{
	ID: "hermes", Name: "Hermes", Program: "hermes",
	Variables: []string{"HERMES_HOME"},
	Dir:       hermesHome,
	Profiles:  hermesProfiles,

	Wire: wireHermes,
	Own:  []string{hermesPlugin},
	KillSwitches: func(h host.Host) []string {
		return []string{h.Path(".hermes", ".hooks-disabled"), filepath.Join(hermesHome(h), ".hooks-disabled")}
	},

	Dialect: Dialect{
		Keys: commonKeys,
		Events: []EventName{
			{"pre_tool_call", BeforeTool}, {"post_tool_call", AfterTool}, {"on_session_start", Start}, {"on_session_end", End},
		},
		Tools: []Tool{
			{Name: "terminal", Kind: Shell, Text: "command", Dir: "workdir"},
			{Name: "read_file", Kind: Reads, Path: "path"},
			{Name: "search_files", Kind: Searches, Path: "path"},
			{Name: "write_file", Kind: Writes, Path: "path", Text: "content"},
			{Name: "patch", Kind: Writes, Path: "path", Text: "new_string patch"},
			{Name: "execute_code", Kind: Acts}, {Name: "delegate_task", Kind: Acts},
		},
		Deny: exitTwo,
	},
	Inspect: func(in *Inspection) {
		in.offIfSet("HERMES_SAFE_MODE", "HERMES_IGNORE_USER_CONFIG")
		for _, home := range hermesProfiles(in.Host) {
			in.offIfListed(load(wire.YAML(filepath.Join(home, "config.yaml"))), []string{"command-guard"}, "plugins", "disabled")
		}
	},
	Probe: Probe{Live: func(prompt string) []string { return []string{"chat", "-Q", "--yolo", "-q", prompt} }},

	Evidence: Documented,
	Escapes:  "`execute_code`; input sent to a background process; `--safe-mode`; a profile made since the last install",
}

const hermesPlugin = "plugins/command-guard"

func hermesHome(h host.Host) string { return h.Folder("HERMES_HOME", ".hermes") }

// hermesProfiles lists every home of Hermes: each profile is a whole one.
func hermesProfiles(h host.Host) []string {
	root := hermesHome(h)
	if filepath.Base(filepath.Dir(root)) == "profiles" {
		root = filepath.Dir(filepath.Dir(root))
	}
	return append([]string{root}, foldersIn(filepath.Join(root, "profiles"))...)
}

func wireHermes(s Setup) []wire.Wire {
	var wires []wire.Wire
	for _, home := range hermesProfiles(s.Host) {
		config := wire.YAML(filepath.Join(home, "config.yaml"))
		wires = append(wires,
			s.adapter("hermes/plugin.yaml", filepath.Join(home, hermesPlugin, "plugin.yaml")),
			s.adapter("hermes/__init__.py", filepath.Join(home, hermesPlugin, "__init__.py")),
			wire.Items{
				Config: config, List: edit.Path{"plugins", "enabled"}, Want: hermesEnabled(config),
				Ours: func(item string) bool { return item == "command-guard" },
			})
	}
	return wires
}

// hermesEnabled names the plugins to enable. Hermes' migration to config
// version 21 enables the user's plugins only if there is no list yet, so whoever
// starts the list before then must name them too.
func hermesEnabled(config wire.Config) []string {
	doc, names := load(config), []string{"command-guard"}
	version, _ := doc.get("_config_version").(float64)
	for _, dir := range foldersIn(filepath.Join(filepath.Dir(config.Path), "plugins")) {
		manifest := load(wire.YAML(filepath.Join(dir, "plugin.yaml")))
		if manifest.source == nil {
			manifest = load(wire.YAML(filepath.Join(dir, "plugin.yml")))
		}
		name, named := manifest.get("name").(string)
		if !named {
			name = filepath.Base(dir)
		}
		inherited := manifest.source != nil && version < 21 && doc.get("plugins", "enabled") == nil &&
			!slices.Contains(doc.list("plugins", "disabled"), any(name))
		if inherited && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
