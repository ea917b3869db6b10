package provision

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/guardrails/guardrails/internal/agent"
	"github.com/guardrails/guardrails/internal/host"
	"github.com/guardrails/guardrails/internal/wire"
)

// Schedule is a periodic check.
type Schedule struct {
	Every     time.Duration
	Fix       bool
	Output    string // where the check writes its metrics, if anywhere
	Scheduler string // "systemd", "launchd" or "cron"; "" picks one
}

// scheduler is one of the systems that can start the check.
type scheduler struct {
	name  string
	files func(h host.Host, s Schedule) map[string][]byte
	start func(h host.Host, s Schedule, changed bool) (started bool, err error)
	stop  func(h host.Host) error
}

func schedulers() []scheduler {
	return []scheduler{
		{"systemd", systemdUnits, startTimer, stopTimer},
		{"launchd", launchdAgent, startAgent, stopAgent},
		{"cron", cronScript, startCron, func(h host.Host) error { _, err := setCronLine(h, ""); return err }},
	}
}

// SetSchedule sets up the check, in the place of any earlier one. It names the
// scheduler, and reports whether anything changed.
func SetSchedule(h host.Host, s Schedule) (name string, changed bool, err error) {
	if !host.Exists(h.Binary()) {
		return "", false, fmt.Errorf("%s is missing; run guardrails install first", h.Binary())
	}
	name = cmp.Or(s.Scheduler, pickScheduler(h))
	i := slices.IndexFunc(schedulers(), func(one scheduler) bool { return one.name == name })
	if i < 0 {
		return "", false, fmt.Errorf("unknown scheduler %q; the schedulers are systemd, launchd and cron", name)
	}
	for path, content := range schedulers()[i].files(h, s) {
		change := &wire.Change{Path: path, After: content, Owned: true}
		change.Before, _ = os.ReadFile(path)
		if err := write(change); err != nil {
			return name, false, err
		}
		changed = changed || change.Written
	}
	started, err := schedulers()[i].start(h, s, changed)
	if err != nil {
		return name, changed, err
	}
	removed, err := removeSchedules(h, name)
	return name, changed || started || removed, err
}

// RemoveSchedule removes the check, and reports whether there was one.
func RemoveSchedule(h host.Host) (bool, error) { return removeSchedules(h, "") }

func removeSchedules(h host.Host, except string) (removed bool, err error) {
	for _, one := range schedulers() {
		paths := slices.DeleteFunc(slices.Collect(maps.Keys(one.files(h, Schedule{}))), func(path string) bool { return !host.Exists(path) })
		if one.name == except || len(paths) == 0 {
			continue
		}
		if err := one.stop(h); err != nil {
			return removed, err
		}
		for _, path := range paths {
			err, removed = errors.Join(err, os.Remove(path)), true
		}
	}
	return removed, err
}

func pickScheduler(h host.Host) string {
	if runtime.GOOS == "darwin" {
		return "launchd"
	}
	if _, err := tool(h, "", "systemctl", "--user", "show-environment"); err == nil {
		return "systemd"
	}
	return "cron"
}

func (s Schedule) command(h host.Host) []string {
	command := []string{h.Binary(), "check"}
	if s.Fix {
		command = append(command, "--fix")
	}
	if s.Output != "" {
		command = append(command, "--output", s.Output)
	}
	return command
}

// environment is what the check needs in order to see what the user's shell sees.
func environment(h host.Host, more ...string) []string {
	pairs := []string{"HOME=" + h.Home}
	for _, name := range slices.Concat([]string{"PATH"}, more, agent.Variables()) {
		if value := h.Getenv(name); value != "" {
			pairs = append(pairs, name+"="+value)
		}
	}
	return pairs
}

// tool runs one of the system's programs, and returns its output.
func tool(h host.Host, stdin, name string, args ...string) (string, error) {
	path := h.LookPath(name)
	if path == "" {
		return "", fmt.Errorf("%s is not on PATH; install it, or pick another --scheduler", name)
	}
	var stderr strings.Builder
	cmd := exec.Command(path, args...)
	cmd.Env, cmd.Stdin, cmd.Stderr = h.With("LC_ALL=C").Env, strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s %s: %w: %s", name, strings.Join(args, " "), err, strings.TrimSpace(stderr.String()))
	}
	return string(out), err
}

func mapped(texts []string, change func(string) string) []string {
	changed := make([]string, len(texts))
	for i, text := range texts {
		changed[i] = change(text)
	}
	return changed
}
