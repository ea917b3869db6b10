package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/guardrails/guardrails/internal/host"
	"github.com/guardrails/guardrails/provision"
)

func (p *Process) uninstallCommand() *cobra.Command {
	var r provision.Request
	cmd := &cobra.Command{
		Use:   "uninstall",
		Short: "Remove what install added",
		Long: "Uninstall gives each config its original bytes back, and keeps whatever you changed since.\n" +
			"Your rules, settings, log and backups stay.",
		Example: "  guardrails uninstall --dry-run\n  guardrails uninstall --agent cursor",
		Args:    cobra.NoArgs,
	}
	agents := agentFlag(cmd, "unwire only these agents")
	cmd.Flags().BoolVar(&r.DryRun, "dry-run", false, "show the changes as a diff, and write nothing")
	cmd.Flags().StringVar(&r.Project, "project", "", "unwire only the project in this `folder`")
	cmd.RunE = func(*cobra.Command, []string) error {
		if r.Agents = *agents; r.Project != "" {
			r.Project = host.Resolve(p.Abs(r.Project))
		}
		var scheduleErr error
		if everything := r.Agents == nil && r.Project == ""; everything && !r.DryRun {
			scheduleErr = p.removeSchedule(false)
		} else if everything && provision.Scheduled(p.Host) {
			p.say("The schedule would be removed.")
		}
		steps, err := provision.Uninstall(p.Host, r)
		if err != nil {
			return err
		}
		if r.DryRun {
			return p.printDiffs(steps)
		}
		if len(steps) == 0 {
			p.say("Nothing of the guard's is there.")
			return nil
		}
		rows := [][]string{{"AGENT", "RESULT", "FILES"}}
		for _, step := range steps {
			row, _ := stepRow(step, "removed")
			rows = append(rows, row)
		}
		p.table(rows)
		p.say("")
		p.say("Your rules stay in %s, and the backups in %s", p.Hooks(), provision.Backups(p.Host))
		return cmp.Or(scheduleErr, p.printErrors(steps))
	}
	return cmd
}
