//go:build system

package fleet

import (
	"os"
	"testing"

	"github.com/guardrails/guardrails/internal/trial"
)

func TestPlaybook(t *testing.T) {
	t.Parallel()
	trial.Need(t, "ansible-playbook")
	h := trial.Named(t, "dév home") // Ansible itself cannot work in one with a quote
	h.Setenv("PATH=/usr/bin", "ANSIBLE_PIPELINING=1")
	h.Write("~/.profile", `export PATH="$HOME/fakes:/usr/bin" CLAUDE_CONFIG_DIR="$HOME/moved"`)
	h.Write("~/moved/settings.json", `{"model": "theirs"}`)
	h.Write("~/metrics/other.prom", "")
	h.Fake("crontab", `if [ "$1" = - ]; then cat >~/crontab; else touch ~/crontab; cat ~/crontab; fi`)
	h.Fake("systemctl", "exit 1")
	// The layout of a checkout after a release.
	h.Write("fleet/playbook.yml", read(t, "playbook.yml"))
	h.Write("fleet/team.txt", read(t, "team.txt"))
	for _, arch := range []string{"amd64_v1", "arm64_v8.0"} {
		h.Write("dist/guardrails_linux_"+arch+"/guardrails", read(t, trial.Binary()))
	}
	h.Write("vars.yml", "guardrails_rules: team.txt\nguardrails_textfile_dir: ~/metrics\nansible_python_interpreter: /usr/bin/python3\n")
	play := func() string {
		return h.Isolated(1000, nil, "ansible-playbook --inventory localhost, --connection local --extra-vars @vars.yml fleet/playbook.yml")
	}

	trial.Has(t, play(), "changed=5 ")
	trial.Has(t, h.Read("~/moved/settings.json"), "deny-dangerous.sh", `"model": "theirs"`)
	trial.Has(t, h.Run(1, "explain", "make deploy-production"), "team.deploy-production")
	trial.Has(t, h.Read("~/crontab"), "guardrails-check.sh")
	trial.Has(t, h.Read("~/.local/bin/guardrails-check.sh"), "--fix", "/metrics/guardrails-dev.prom", "CLAUDE_CONFIG_DIR")
	trial.Has(t, h.Read("~/metrics/guardrails-dev.prom"), `guardrails_agent_guarded{user="dev",agent="claude"} 1`)

	h.Must(os.RemoveAll(h.Path("metrics", "guardrails-dev.prom"))) // it holds the time
	before := h.Snapshot()
	trial.Has(t, play(), "changed=0 ")
	h.Must(os.Remove(h.Path("metrics", "guardrails-dev.prom")))
	h.Unchanged(before)

	h.Write("~/moved/settings.json", "{}")
	trial.Has(t, play(), "changed=1 ")
	trial.Has(t, h.Read("~/moved/settings.json"), "deny-dangerous.sh")
}
