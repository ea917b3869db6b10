package agent

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/guardrails/guardrails/internal/edit"
	"github.com/guardrails/guardrails/internal/host"
	"github.com/guardrails/guardrails/internal/wire"
)

// codexTrust records trust for our entries. Codex silently skips a hook unless
// config.toml holds its hash under a key made of its file and its position.
type codexTrust struct {
	hooks   wire.Hooks
	config  wire.Config
	keyFile string
	record  bool
}

func newCodexTrust(s Setup) codexTrust {
	root := s.Root()
	if s.Getenv("CODEX_HOME") != "" {
		root = host.Resolve(root) // Codex does this to the variable, and not to the default
	}
	return codexTrust{codexHooks(s), wire.TOML(s.file("config.toml")), filepath.Join(root, "hooks.json"), !s.NoTrust}
}

func (t codexTrust) key(h wire.Handler) string {
	return fmt.Sprintf("%s:%s:%d:%d", t.keyFile, snakeCase(h.Event), h.Group, h.Index)
}

// codexHash is Codex's digest of one of our handlers: compact JSON with sorted
// keys, in which only what JSON requires is escaped.
func codexHash(h wire.Handler) string {
	handler := map[string]any{"async": false, "timeout": 600}
	maps.Copy(handler, h.Value)
	identity := map[string]any{"event_name": snakeCase(h.Event), "hooks": []any{handler}}
	if matcher, ok := h.Entry["matcher"]; ok {
		identity["matcher"] = matcher
	}
	text := strings.NewReplacer(`\\`, `\\`, `\u2028`, "\u2028", `\u2029`, "\u2029").Replace(toJSON(identity))
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(text)))
}

func snakeCase(name string) string {
	var out []rune
	for i, r := range name {
		if i > 0 && unicode.IsUpper(r) {
			out = append(out, '_')
		}
		out = append(out, unicode.ToLower(r))
	}
	return string(out)
}

// handlers splits the handlers of a hooks.json into ours and the others.
func (t codexTrust) handlers(source []byte) (ours, others []wire.Handler) {
	doc, _ := edit.Decode(edit.JSON, source) // the wire for the hooks reports a broken file
	for _, handler := range t.hooks.Handlers(doc) {
		if handler.Ours() {
			ours = append(ours, handler)
		} else {
			others = append(others, handler)
		}
	}
	return ours, others
}

// Add brings config.toml in line with the drafted hooks.json.
func (t codexTrust) Add(d *wire.Draft) error {
	file, err := d.Open(t.hooks.Path)
	if err != nil {
		return nil //nolint:nilerr // the wire for the hooks has reported it
	}
	oursBefore, othersBefore := t.handlers(file.Before)
	ours, others := t.handlers(file.After)
	e := d.Edit(t.config)
	state := func(key string) edit.Path { return edit.Path{"hooks", "state", key} }

	known, _ := e.Get("hooks", "state").(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(known)) {
		wasOurs := strings.HasPrefix(key, t.keyFile+":") && slices.ContainsFunc(oursBefore, func(h wire.Handler) bool {
			return edit.Get(known, key, "trusted_hash") == codexHash(h)
		})
		if wasOurs && !slices.ContainsFunc(ours, func(h wire.Handler) bool { return t.key(h) == key }) {
			e.Because("holds trust for a place that the guard has left")
			e.Delete(state(key))
		}
	}
	// A handler that followed ours in one group moves up when ours leaves, and its trust goes with it.
	for i := range min(len(others), len(othersBefore)) {
		if from, to := t.key(othersBefore[i]), t.key(others[i]); from != to && known[from] != nil {
			e.Set(state(to), known[from])
			e.Delete(state(from))
		}
	}
	for _, handler := range ours {
		path := wire.Join(state(t.key(handler)), "trusted_hash")
		if t.record && e.Get(path...) != codexHash(handler) {
			e.Because("has no trust, or stale trust, for the guard's " + handler.Event + " entry")
			e.Set(path, codexHash(handler))
		}
	}
	return e.Close()
}

// Remove follows the removal of our entries from the drafted hooks.json.
func (t codexTrust) Remove(d *wire.Draft) error { return t.Add(d) }

func (t codexTrust) check(in *Inspection, hooks, config document) {
	ours, _ := t.handlers(hooks.source)
	for _, handler := range ours {
		in.offIf(config, false, "hooks", "state", t.key(handler), "enabled")
		if !t.record && config.get("hooks", "state", t.key(handler), "trusted_hash") != codexHash(handler) {
			in.Waiting = append(in.Waiting, Problem{"Codex does not trust the guard's " + handler.Event + " entry", "trust it under /hooks"})
		}
	}
}
