// Package fleet tests the files beside it, and the reports, against the programs that teams run.
package fleet

import (
	"testing"

	"github.com/guardrails/guardrails/internal/trial"
)

func TestMain(m *testing.M) { trial.Main(m) }
