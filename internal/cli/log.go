package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"github.com/guardrails/guardrails/internal/agent"
	"github.com/guardrails/guardrails/internal/guard"
	"github.com/guardrails/guardrails/internal/host"
	"github.com/guardrails/guardrails/internal/state"
)

// maxShownInput keeps a logged call to about one line of a terminal.
const maxShownInput = 120

type logFilter struct {
	since, until      time.Time
	agents            []string
	rule              string
	outcome           choice
	project, resolved string // the latter without symlinks
}

func (f logFilter) matches(line string) bool {
	if !strings.Contains(line, f.rule) { // spares most lines the look-ups
		return false
	}
	field := func(name string) string { return gjson.Get(line, name).Str }
	return (f.rule == "" || field("rule") == f.rule) &&
		(f.outcome.value == "" || field("outcome") == f.outcome.value) &&
		(len(f.agents) == 0 || slices.Contains(f.agents, field("agent"))) &&
		(f.project == "" || host.Within(field("dir"), f.project) || host.Within(field("dir"), f.resolved)) &&
		(f.since.IsZero() || !gjson.Get(line, "time").Time().Before(f.since)) &&
		(f.until.IsZero() || gjson.Get(line, "time").Time().Before(f.until))
}

func (p *Process) logCommand() *cobra.Command {
	filter := logFilter{outcome: choice{words: []string{
		state.Blocked, state.Asked, state.Held, state.Excepted, state.Allowed, state.Done, state.Failed, state.SentBack, state.Faulted,
	}}}
	var since, until string
	var limit int
	var summary, follow bool
	cmd := &cobra.Command{
		Use:     "log",
		Short:   "List the guard's recent decisions, from all projects",
		Long:    "Log lists what was stopped, or every call if audit = \"all\" is set. JSON comes as one record a line.",
		Example: "  guardrails log --since 2h --agent claude\n  guardrails log --summary\n  guardrails log --project . --follow",
		Args:    cobra.NoArgs,
	}
	agents, format := agentFlag(cmd, "only these agents"), formatFlag(cmd)
	flags := cmd.Flags()
	flags.StringVar(&since, "since", "", "only from this `time` on: 2h, 7d or 2027-01-31")
	flags.StringVar(&until, "until", "", "only before this `time`")
	flags.StringVar(&filter.rule, "rule", "", "only this rule's `id`")
	flags.Var(&filter.outcome, "outcome", "only this `outcome`, such as blocked")
	complete(cmd, "outcome", filter.outcome.words)
	flags.StringVar(&filter.project, "project", "", "only calls in this `folder` or below it")
	flags.IntVarP(&limit, "limit", "n", 50, "the most records to list; 0 lists all")
	flags.BoolVar(&summary, "summary", false, "count the records by rule")
	flags.BoolVarP(&follow, "follow", "f", false, "go on listing records as they come")
	cmd.MarkFlagsMutuallyExclusive("summary", "follow")
	cmd.RunE = func(*cobra.Command, []string) (err error) {
		if filter.agents = agent.IDs(*agents); filter.project != "" {
			filter.project = p.Abs(filter.project)
			filter.resolved = host.Resolve(filter.project)
		}
		if filter.since, err = parseTime(since); err != nil {
			return err
		}
		if filter.until, err = parseTime(until); err != nil {
			return err
		}
		if summary {
			return p.printSummary(filter, format.value)
		}
		newest, records := p.newRecords(filter, "", limit)
		if len(records) == 0 && format.value == "text" && !follow {
			p.say("No decisions are logged for this.")
		}
		p.printRecords(records, format.value)
		for follow {
			time.Sleep(200 * time.Millisecond)
			newest, records = p.newRecords(filter, newest, 0)
			p.printRecords(records, format.value)
		}
		return nil
	}
	return cmd
}

func parseTime(text string) (time.Time, error) {
	var ago period
	if text == "" {
		return time.Time{}, nil
	} else if ago.Set(text) == nil {
		return time.Now().Add(-time.Duration(ago)), nil
	}
	for _, layout := range []string{time.DateOnly, "2006-01-02 15:04", time.RFC3339} {
		if t, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a time such as 2h, 7d or 2027-01-31", text)
}

// newRecords returns the log's newest line, and the matching lines after seen, oldest first.
func (p *Process) newRecords(filter logFilter, seen string, limit int) (newest string, records []string) {
	for line := range state.Lines(state.LogPath(p.Host)) {
		if !strings.HasSuffix(line, "}") { // still being written
			continue
		}
		if newest = cmp.Or(newest, line); line == seen || (limit > 0 && len(records) == limit) {
			break
		}
		if filter.matches(line) && gjson.Valid(line) {
			records = append(records, line)
		}
	}
	slices.Reverse(records)
	return cmp.Or(newest, seen), records
}

func (p *Process) printRecords(records []string, format string) {
	if len(records) == 0 {
		return
	}
	if format == "json" {
		_, _ = io.WriteString(p.Stdout, inertJSON(strings.Join(records, "\n")+"\n"))
		return
	}
	rows := [][]string{{"TIME", "AGENT", "OUTCOME", "RULE", "FOLDER", "INPUT"}}
	for _, line := range records {
		field := func(name string) string { return gjson.Get(line, name).Str }
		rows = append(rows, []string{
			when(gjson.Get(line, "time").Time()), field("agent"), cmp.Or(field("outcome"), field("event")), field("rule"), field("dir"),
			guard.Shorten(cmp.Or(field("input"), field("reason")), maxShownInput),
		})
	}
	if p.headed {
		rows = rows[1:]
	}
	p.headed = true
	p.table(rows)
}

func (p *Process) printSummary(filter logFilter, format string) error {
	type count struct {
		Rule  string    `json:"rule"`
		Count int       `json:"count"`
		Last  time.Time `json:"last"`
	}
	counts := []*count{}
	byRule := map[string]*count{}
	for line := range state.Lines(state.LogPath(p.Host)) {
		if rule := gjson.Get(line, "rule").Str; rule != "" && filter.matches(line) {
			if byRule[rule] == nil {
				byRule[rule] = &count{Rule: rule, Last: gjson.Get(line, "time").Time()}
				counts = append(counts, byRule[rule])
			}
			byRule[rule].Count++
		}
	}
	slices.SortStableFunc(counts, func(a, b *count) int { return b.Count - a.Count })
	if format == "json" {
		return p.printJSON(map[string]any{"version": 1, "rules": counts})
	}
	rows := [][]string{{"RULE", "COUNT", "LAST"}}
	for _, c := range counts {
		rows = append(rows, []string{c.Rule, strconv.Itoa(c.Count), when(c.Last)})
	}
	p.table(rows)
	return nil
}
