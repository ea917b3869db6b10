package hook_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/guardrails/guardrails/internal/host"
	"github.com/guardrails/guardrails/internal/trial"
)

const projectFile = ".agents/guardrails.toml"

func TestLifecycleEventsAreSilentWithNothingSet(t *testing.T) {
	h := installed(t)
	for _, name := range []string{"SessionStart", "Stop", "PostToolUse", "PreCompact", "SessionEnd", "Later"} {
		wantSilence(t, fire(h, claude(h, name), "claude"))
	}
	trial.Has(t, h.Run(0, "log"), "No decisions")
}

func TestReadFirst(t *testing.T) {
	h := installed(t)
	h.Write("docs/RULES.md", "rules")
	h.Must(os.Symlink("docs/RULES.md", h.Abs("link.md")))
	h.Write(projectFile, `read_first = "docs/RULES.md"`)
	wantSilence(t, fire(h, bash(h, "make"), "claude"))
	trial.Has(t, h.Run(0, "verify"), "not trusted")
	h.Run(0, "trust")

	for _, id := range []string{"s1", "../../escape", strings.Repeat("long", 200), ""} {
		use := func(tool string, input map[string]any) trial.Result {
			return fire(h, claude(h, "PreToolUse", "session_id", id, "tool_name", tool, "tool_input", input), "claude")
		}
		wantSilence(t, use("Read", map[string]any{"file_path": "other.md"}))
		wantSilence(t, use("Grep", map[string]any{"path": "docs/RULES.md"}))
		for _, command := range []string{"make", "echo docs/RULES.md", "cat docs/RULES.md; make", "cat docs/RULES.md > copy"} {
			wantBlock(t, use("Bash", map[string]any{"command": command}), "RULES.md")
		}
		wantBlock(t, use("Write", map[string]any{"file_path": "a"}), "RULES.md")
		wantBlock(t, use("Agent", map[string]any{}), "RULES.md")
		wantSilence(t, use("Read", map[string]any{"file_path": "link.md"}))
		wantSilence(t, use("Agent", map[string]any{}))
	}
	wantSilence(t, fire(h, bash(h, "cd docs && sed -n 1,200p RULES.md"), "codex"))
	wantSilence(t, fire(h, bash(h, "make"), "codex"))

	files, _ := filepath.Glob(h.State("conversations", "*.json"))
	for _, file := range files {
		h.Must(os.Chtimes(file, time.Time{}, time.Now().Add(-25*time.Hour)))
	}
	wantBlock(t, fire(h, bash(h, "make"), "codex"), "RULES.md")
}

func TestInstructions(t *testing.T) {
	h := installed(t)
	h.Write("STANDING.md", "\ufeffBe \"brief\".\r\n")
	h.Write(projectFile, `instructions = "STANDING.md"`)
	wantSilence(t, fire(h, claude(h, "SessionStart"), "claude"))
	h.Run(0, "trust")
	for _, source := range []string{"startup", "compact"} {
		answer := fire(h, claude(h, "SessionStart", "source", source), "claude").Stdout
		if got := gjson.Get(answer, "hookSpecificOutput.additionalContext").Str; got != `Be "brief".` {
			t.Errorf("got %s", answer)
		}
	}

	call := `{"type":"tool_call","toolName":"bash","sessionId":"s","input":{"command":"ls"}}`
	for range 2 {
		wantBlock(t, fire(h, call, "pi"), `Be "brief".`)
		wantSilence(t, fire(h, call, "pi"))
		wantSilence(t, fire(h, `{"type":"session_compact","sessionId":"s"}`, "pi"))
	}
}

func TestStopGate(t *testing.T) {
	h := installed(t)
	h.Write("src/a.go", "good")
	h.Write(projectFile, "[stop]\ncheck = \"grep -q 'good' src/a.go && touch checked\"\nfiles = [\"**/*.go\"]\n")
	trial.Has(t, h.Run(2, "attest"), "not trusted")
	h.Run(0, "trust")
	stop := func(again bool) string {
		return gjson.Get(fire(h, claude(h, "Stop", "stop_hook_active", again), "codex").Stdout, "reason").Str
	}
	finishes := func(again bool) {
		t.Helper()
		if reason := stop(again); reason != "" {
			t.Errorf("sent back: %s", reason)
		}
	}

	reason := stop(false)
	trial.Has(t, reason, "missing")
	trial.Has(t, h.Run(2, "attest", "--", "true"), "only the configured check")
	if host.Exists(h.Abs("checked")) {
		t.Fatal("the check ran unasked")
	}
	_, command, _ := strings.Cut(reason, "run: ")
	if r := h.Exec("", "/bin/sh", "-c", command); r.Status != 0 {
		t.Fatalf("%s: %s", command, r)
	}
	h.Write("notes.txt", "not covered")
	finishes(true)

	info, _ := os.Stat(h.Abs("src/a.go"))
	h.Write("src/a.go", "evil")
	h.Must(os.Chtimes(h.Abs("src/a.go"), info.ModTime(), info.ModTime()))
	trial.Has(t, stop(false), "stale")
	h.Run(1, "attest")
	trial.Has(t, stop(true), "failed")
	finishes(true)
	finishes(true)
	trial.Has(t, stop(false), "failed") // the user's next turn has retries of its own
}

func TestACallOutsideTheProjectIsUnderItsSettings(t *testing.T) {
	h := installed(t)
	h.Write(projectFile, `protect = ["secret.txt"]`)
	wantBlock(t, fire(h, bash(h, "echo > project/secret.txt", "cwd", h.Home), "codex"), "protect")
}
