package provision

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/guardrails/guardrails/internal/agent"
	"github.com/guardrails/guardrails/internal/host"
	"github.com/guardrails/guardrails/internal/state"
	"github.com/guardrails/guardrails/internal/wire"
)

// Request says what to install or uninstall.
type Request struct {
	Agents  []*agent.Agent // nil means every one that is found, or wired
	Project string
	Packs   []string
	NoTrust bool
	Repair  bool // keep the choices of the last install, and wire Agents only
	DryRun  bool
}

// Install plans and applies. The steps carry their own errors.
func Install(h host.Host, executable string, r Request) ([]*Step, error) {
	return run(h, executable, r, func(w *Workstation) []*Step {
		if !r.Repair {
			w.choose(r)
		}
		steps := []*Step{w.Core(r.Packs)}
		for _, a := range agent.All() {
			found := r.Agents == nil && !r.Repair && (a.Found(h) || w.Wired(a)) && (r.Project == "" || a.InProject != "")
			if found || slices.Contains(r.Agents, a) {
				steps = append(steps, w.Wiring(a, r.Project))
			}
		}
		return steps
	}, (*Workstation).install)
}

// choose takes down the choices that later checks and repairs must follow.
func (w *Workstation) choose(r Request) {
	if r.Project == "" && (r.NoTrust || r.Agents == nil || slices.ContainsFunc(r.Agents, func(a *agent.Agent) bool { return a.NeedsTrust })) {
		w.receipt.NoTrust = r.NoTrust
	}
	if shell := w.Getenv("SHELL"); filepath.IsAbs(shell) && shell != w.StandIn() {
		w.receipt.Shell = shell
	}
}

// run plans and applies under the lock, and starts over if a file changes meanwhile.
func run(h host.Host, executable string, r Request, plan func(*Workstation) []*Step, apply func(*Workstation, []*Step) error) ([]*Step, error) {
	if !r.DryRun {
		unlock, err := state.Lock(filepath.Dir(receiptPath(h)), time.Minute)
		if err != nil {
			return nil, err
		}
		defer unlock()
	}
	for attempt := 1; ; attempt++ {
		w, err := Open(h, executable)
		if err != nil {
			return nil, err
		}
		steps := plan(w)
		if r.DryRun {
			return steps, nil
		}
		err = apply(w, steps)
		if err != nil || attempt == 3 || !slices.ContainsFunc(steps, func(s *Step) bool { return errors.Is(s.Errors.ErrorOrNil(), errChanged) }) {
			return steps, err
		}
	}
}

// install saves the backups and the receipt before it touches a file, so that
// a run that is killed leaves nothing that the next one cannot finish or undo.
func (w *Workstation) install(steps []*Step) error {
	for _, step := range steps {
		if err := w.enter(step); err != nil {
			return err
		}
	}
	if err := state.Save(receiptPath(w.Host), w.receipt); err != nil {
		return err
	}
	for i, step := range steps {
		if i > 0 && !host.Exists(w.Script()) { // some agents refuse every call when a hook is missing
			step.fail(fmt.Errorf("%s: is missing, so the agent was left as it is", w.Script()))
			continue
		}
		for _, change := range step.Draft.Changes {
			err := write(change)
			if errors.Is(err, errReadOnly) {
				step.Snippets = append(step.Snippets, step.Alone(func(path string) bool { return path == change.Path })...)
			}
			if step.fail(err); err == nil {
				w.written(change)
			}
		}
	}
	host.Sweep(Backups(w.Host))
	host.Sweep(filepath.Dir(receiptPath(w.Host)))
	return state.Save(receiptPath(w.Host), w.receipt)
}

// enter backs up the files that a step will change, and enters them in the receipt.
func (w *Workstation) enter(step *Step) error {
	if a := step.Agent; a != nil {
		here := site{Agent: a.ID, Root: step.Root(), Project: step.Project}
		for _, name := range a.Variables {
			if value := w.Getenv(name); value != "" {
				here.Env = append(here.Env, name+"="+w.Abs(value))
			}
		}
		if !slices.ContainsFunc(w.receipt.Sites, func(s site) bool { return s.Agent == a.ID && s.Root == here.Root }) {
			w.receipt.Sites = append(w.receipt.Sites, here)
		}
		w.receipt.Declined = slices.DeleteFunc(w.receipt.Declined, func(id string) bool { return id == a.ID && step.Project == "" })
	}
	for _, change := range step.Pending() {
		w.receipt.Folders = append(w.receipt.Folders, missingFolders(change.Path, w.receipt.Folders)...)
		r := w.receipt.Files[change.Path]
		if change.Path != w.Binary() {
			_, err := w.backUp(change.Path, change.Before)
			if err == nil {
				r.Original, err = w.backUp(change.Path, w.withoutGuard(step, change))
			}
			if err != nil {
				return err
			}
		}
		r.Written, r.Added = state.Digest(string(change.After)), slices.Concat(r.Added, change.Added)
		if _, isRules := w.stamps[change.Path]; !isRules {
			w.receipt.Files[change.Path] = r
		}
	}
	return nil
}

// withoutGuard is what uninstall should leave of a file, as things stand.
func (w *Workstation) withoutGuard(step *Step, c *wire.Change) []byte {
	original, known := w.original(c.Path)
	switch {
	case known && (c.Owned || w.untouched(c)):
		return original
	case c.Owned && !w.handMade(c):
		return nil
	case c.Owned || c.Before == nil || (!known && (w.receipt.HandMade || !bytes.Contains(c.Before, []byte("/.agents/hooks/")))):
		return c.Before
	}
	stripped, err := plan(step.Setup, w.newDraft(), step.wires, wire.Wire.Remove).Draft.Open(c.Path)
	if err != nil {
		return c.Before
	}
	return stripped.After
}

// written notes what holds only once a file is as planned.
func (w *Workstation) written(c *wire.Change) {
	if stamps, isRules := w.stamps[c.Path]; isRules {
		w.receipt.Rules[c.Path] = stamps
	} else if r, known := w.receipt.Files[c.Path]; known && c.After == nil {
		delete(w.receipt.Files, c.Path)
	} else if known {
		r.Added = c.Added
		w.receipt.Files[c.Path] = r
	}
}

func missingFolders(path string, known []string) []string {
	var missing []string
	for dir := filepath.Dir(path); !host.Exists(dir) && !slices.Contains(known, dir); dir = filepath.Dir(dir) {
		missing = append(missing, dir)
	}
	return missing
}
