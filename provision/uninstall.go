package provision

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/guardrails/guardrails/internal/agent"
	"github.com/guardrails/guardrails/internal/host"
	"github.com/guardrails/guardrails/internal/state"
	"github.com/guardrails/guardrails/internal/wire"
)

// Uninstall takes away what install added, and keeps the rules. Without agents
// or a project it takes the scripts and the program too, once nothing calls them.
func Uninstall(h host.Host, r Request) ([]*Step, error) {
	return run(h, "", r, func(w *Workstation) []*Step {
		var steps []*Step
		for _, a := range agent.All() {
			if r.Agents == nil || slices.Contains(r.Agents, a) {
				steps = append(steps, w.unwiring(a, r)...)
			}
		}
		if r.Agents == nil && r.Project == "" {
			steps = append(steps, w.undo(agent.Setup{Host: h}, append(w.coreWires(), program{to: w.Hooks(LocalTests)})))
		}
		return steps
	}, func(w *Workstation, steps []*Step) error {
		for _, a := range agent.All() {
			if r.Project == "" && (r.Agents == nil || slices.Contains(r.Agents, a)) && !w.Declined(a) {
				w.receipt.Declined = append(w.receipt.Declined, a.ID)
			}
		}
		return w.uninstall(steps)
	})
}

// unwiring plans for each place where the receipt has the agent, and for the
// present one, where an entry may have arrived with dotfiles.
func (w *Workstation) unwiring(a *agent.Agent, r Request) []*Step {
	var steps []*Step
	for _, s := range w.receipt.Sites {
		if s.Agent != a.ID || (r.Project != "" && s.Project != r.Project) {
			continue
		}
		then := w.Host
		for _, name := range a.Variables {
			then = then.With(name + "=")
		}
		setup := w.setup(then.With(s.Env...), a, s.Project)
		steps = append(steps, w.undo(setup, a.Wire(setup)))
	}
	setup := w.setup(w.Host, a, r.Project)
	if (r.Project == "" || a.InProject != "") && !w.receipt.HandMade && !slices.ContainsFunc(steps, func(s *Step) bool { return s.Root() == setup.Root() }) {
		if step := w.undo(setup, a.Wire(setup)); len(step.Pending()) > 0 {
			steps = append(steps, step)
		}
	}
	return steps
}

// undo plans to take wires out. A file that nobody else has changed gets its original bytes back.
func (w *Workstation) undo(setup agent.Setup, wires []wire.Wire) *Step {
	step := plan(setup, w.newDraft(), wires, wire.Wire.Remove)
	for _, change := range step.Draft.Changes {
		original, known := w.original(change.Path)
		if known && (w.untouched(change) || change.Owned || (len(change.Before) == 0 && original == nil)) {
			change.After = original
		}
		change.Owned = change.Owned || change.Path == w.Binary()
	}
	return step
}

func (w *Workstation) uninstall(steps []*Step) error {
	failed := false
	for _, step := range steps {
		if step.Agent == nil && failed {
			step.fail(errors.New("the scripts and the program stay, as an agent may still call them"))
			continue
		}
		for _, change := range step.Pending() {
			var err error
			if change.Path != w.Binary() {
				_, err = w.backUp(change.Path, change.Before)
			}
			if err == nil {
				err = write(change)
			}
			step.fail(err)
		}
		if step.Errors != nil {
			failed = true
			continue
		}
		for _, change := range step.Draft.Changes {
			delete(w.receipt.Files, change.Path)
		}
		w.receipt.HandMade = w.receipt.HandMade && step.Agent != nil
		w.receipt.Sites = slices.DeleteFunc(w.receipt.Sites, func(s site) bool {
			return step.Agent != nil && s.Agent == step.Agent.ID && s.Root == step.Root()
		})
	}
	w.removeEmptyFolders()
	return state.Save(receiptPath(w.Host), w.receipt)
}

func (w *Workstation) removeEmptyFolders() {
	slices.Sort(w.receipt.Folders)
	for _, dir := range slices.Backward(w.receipt.Folders) {
		_ = os.RemoveAll(filepath.Join(dir, "__pycache__")) // Python's cache of our adapter
		if info, err := os.Lstat(dir); err == nil && info.IsDir() {
			_ = os.Remove(dir) // fails unless it is empty
		}
	}
	w.receipt.Folders = slices.DeleteFunc(w.receipt.Folders, func(dir string) bool { return !host.Exists(dir) })
}
