package preflight

import (
	"context"
	"errors"

	"meraki-collector/internal/telemetry/logging"
)

// An Outcome is how a step ended.
type Outcome string

// The outcomes. A step is skipped when one that it depends on has failed.
const (
	OK      Outcome = "ok"
	Warning Outcome = "warning"
	Failed  Outcome = "failed"
	Skipped Outcome = "skipped"
)

// A Result is one step's outcome, and what it found or what to change.
type Result struct {
	Step    string  `json:"step"`
	Outcome Outcome `json:"outcome"`
	Detail  string  `json:"detail"`
	Err     error   `json:"-"`
}

// A warning is a step's error that stops nothing.
type warning struct{ error }

// A notApplicable is a step's error that says why it has nothing to try.
type notApplicable struct{ error }

// A step finds out one thing, unless the step that it needs has failed.
type step struct {
	name  string
	needs string
	run   func(context.Context) (detail string, err error)
}

// passedStep returns a step that is already known to pass.
func passedStep(name, needs, detail string) step {
	return step{name: name, needs: needs, run: func(context.Context) (string, error) { return detail, nil }}
}

// stepWithError returns a step that is already known to fail or to warn.
func stepWithError(name, needs string, err error) step {
	return step{name: name, needs: needs, run: func(context.Context) (string, error) { return "", err }}
}

func runSteps(ctx context.Context, steps []step) []Result {
	var results []Result
	blockedBy := map[string]string{} // for each step that did not succeed, the failed step that is the cause
	for _, step := range steps {
		if blocker := blockedBy[step.needs]; blocker != "" {
			blockedBy[step.name] = blocker
			results = append(results, Result{Step: step.name, Outcome: Skipped, Detail: "needs the " + blocker})
			continue
		}
		result := step.result(ctx)
		if result.Outcome == Failed {
			blockedBy[step.name] = step.name
		}
		results = append(results, result)
	}
	return results
}

func (s step) result(ctx context.Context) Result {
	detail, err := s.run(ctx)
	if err != nil {
		detail = err.Error()
	}
	result := Result{Step: s.name, Detail: logging.Printable(detail)}
	switch {
	case err == nil:
		result.Outcome = OK
	case errors.As(err, new(warning)):
		result.Outcome = Warning
	case errors.As(err, new(notApplicable)):
		result.Outcome = Skipped
	default:
		result.Outcome = Failed
		result.Err = err
	}
	return result
}
