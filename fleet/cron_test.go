//go:build system

package fleet

import (
	"os"
	"testing"

	"github.com/guardrails/guardrails/internal/trial"
)

// privateCrontabs lets the real crontab and cron work inside trial's isolation.
const privateCrontabs = `mkdir -p /var/spool/cron/crontabs /etc/pam.d /etc/cron.d
for part in auth account session; do echo "$part required pam_permit.so"; done >/etc/pam.d/cron
`

func TestRealCronRunsTheCheck(t *testing.T) {
	t.Parallel()
	trial.Need(t, "cron")
	if os.Getuid() != 0 && os.Getenv("CI") == "" {
		t.Skip("cron runs only as root")
	}
	h := trial.Named(t, `dév's "$HOME" 100% a=b`)
	h.Setenv("PATH="+h.Path("fakes")+":/usr/bin:/usr/sbin", "CLAUDE_CONFIG_DIR="+h.Path("moved"))
	h.Fake("notify-send", `echo "$3" >~/notice`)
	h.Run(0, "install", "--agent", "claude")
	h.Write("~/moved/settings.json", "{}")
	const theirs = "0 3 1 1 * true  # theirs\n"
	h.Write("theirs", theirs)

	h.Isolated(0, nil, privateCrontabs+`crontab theirs
		~/.local/bin/guardrails schedule --scheduler cron --every 1m --fix --output 100%.prom
		env -i /usr/sbin/cron -f &
		timeout 300 sh -c 'until [ -e 100%.prom ]; do sleep 0.2; done'
		~/.local/bin/guardrails schedule --remove
		crontab -l >after`)

	trial.Has(t, h.Read("100%.prom"), `guardrails_agent_guarded{user="dev",agent="claude"} 1`)
	trial.Has(t, h.Read("~/moved/settings.json"), "deny-dangerous.sh")
	trial.Has(t, h.Read("~/notice"), "is repaired: ~/moved/settings.json")
	if got := h.Read("after"); got != theirs {
		t.Errorf("the crontab ends as %q", got)
	}
}
