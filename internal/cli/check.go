package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"html"
	"os/exec"
	"time"

	"github.com/spf13/cobra"

	"github.com/guardrails/guardrails/e2e"
	"github.com/guardrails/guardrails/internal/agent"
	"github.com/guardrails/guardrails/internal/state"
	"github.com/guardrails/guardrails/verify"
)

func (p *Process) checkCommand() *cobra.Command {
	var fix bool
	var output string
	var older period
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Run the periodic check now",
		Long: "Check proves again each agent that was updated, verifies, stores the report, and raises a desktop\n" +
			"notification if the state has changed.",
		Example: "  guardrails check --fix",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			previous, _ := state.Load[verify.Report](p.State("check.json")) // an unreadable one is as old as none
			if older > 0 && time.Since(previous.Time).Abs() < time.Duration(older) {
				return nil
			}
			ctx, stop := interruptible()
			defer stop()
			report, err := p.check(ctx, fix)
			if err != nil {
				return err
			}
			p.printReport(report)
			if news := report.News(&previous); news != "" {
				p.notify(ctx, news)
			}
			err = state.Save(p.State("check.json"), report)
			if output != "" {
				err = errors.Join(err, p.writeReport(report, "prometheus", output))
			}
			return cmp.Or(err, findingIf(!report.OK))
		},
	}
	cmd.Flags().BoolVar(&fix, "fix", false, "repair what is the guard's own")
	cmd.Flags().StringVar(&output, "output", "", "also write Prometheus metrics to this `file`")
	cmd.Flags().Var(&older, "if-older", "do nothing if the last check is younger than this")
	return cmd
}

func (p *Process) check(ctx context.Context, fix bool) (*verify.Report, error) {
	report, err := p.verify(ctx, nil, fix)
	if err != nil {
		return nil, err
	}
	var due []*agent.Agent
	for i, a := range agent.All() {
		row := report.Agents[i]
		if a.Probe.Scripted != nil && row.Proof != nil && (row.OnlyProofFailed || (row.Proof.Stale && row.Status != verify.Unguarded)) {
			due = append(due, a)
		}
	}
	if due == nil {
		return report, nil
	}
	probes, err := e2e.Run(ctx, p.Host, e2e.Options{Agents: due, Timeout: probeTimeout, Executable: p.executable})
	if err != nil {
		return nil, err
	}
	again, err := p.verify(ctx, nil, false)
	if err != nil {
		return nil, err
	}
	again.Repaired = report.Repaired
	for _, row := range probes.Agents {
		if row.Status == e2e.Inconclusive {
			again.OK, again.Problems = false, append(again.Problems,
				agent.Problem{Cause: row.ID + " was updated, and could not be proved again", Remedy: "run guardrails e2e --agent " + row.ID})
		}
	}
	return again, nil
}

// notify passes the text as an argument, so that it stays text. Without a desktop there is the stored report.
func (p *Process) notify(ctx context.Context, text string) {
	text = printable(p.Tilde(text))
	for _, command := range [][]string{
		{"notify-send", "--", "guardrails", html.EscapeString(text)},
		{"osascript", "-e", "on run argv", "-e", `display notification (item 1 of argv) with title "guardrails"`, "-e", "end run", "--", text},
	} {
		if path := p.LookPath(command[0]); path != "" {
			ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
			cmd := exec.CommandContext(ctx, path, command[1:]...)
			cmd.Env = p.Env
			if err := cmd.Run(); err != nil {
				p.complain(fmt.Errorf("%s: %w", command[0], err))
			}
			cancel()
			return
		}
	}
}
