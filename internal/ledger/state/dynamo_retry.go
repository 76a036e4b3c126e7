package state

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/smithy-go"
)

// The SDK retries a failed request a few times. This file adds what it leaves
// out: a request that hangs, throttling that lasts, and batches left half done.

// pace says how long to wait for DynamoDB.
type pace struct {
	item, batch time.Duration // for one call, so that a dead connection does not use up the tick
	pause       time.Duration // before the first retry; it doubles after that
}

var defaultPace = pace{item: 5 * time.Second, batch: 15 * time.Second, pause: 50 * time.Millisecond}

// maxTries bounds the tries that achieve nothing, for callers without a deadline.
const maxTries = 8

var (
	errUnprocessed = errors.New("throttled: no item of the batch was processed")
	throttles      = retry.IsErrorThrottles(retry.DefaultThrottles)
)

// call runs f until it is neither throttled nor cut off by timeout.
func (d *Dynamo) call(ctx context.Context, action string, timeout time.Duration, f func(context.Context) error) error {
	for try := 1; ; try++ {
		attempt, cancel := context.WithTimeout(ctx, timeout)
		err := f(attempt)
		cancel()
		if err == nil {
			return nil
		}
		passing := errors.Is(err, context.DeadlineExceeded) || errors.Is(err, errUnprocessed) || throttles.IsErrorThrottle(err).Bool()
		if !passing || try == maxTries || ctx.Err() != nil {
			return d.explain(action, err)
		}
		if stop := sleep(ctx, d.pace.pause<<(try-1)); stop != nil {
			return d.explain(action, fmt.Errorf("%w (%w)", err, stop))
		}
	}
}

// inBatches sends all of work, size at a time; send returns what was left unprocessed.
func inBatches[T any](ctx context.Context, d *Dynamo, action string, work []T, size int, send func(context.Context, []T) ([]T, error)) error {
	for batch := range slices.Chunk(work, size) {
		for round := 0; len(batch) > 0; round++ {
			if round > 0 {
				if err := sleep(ctx, d.pace.pause<<min(round-1, 4)); err != nil {
					return d.explain(action, fmt.Errorf("throttled with %d items of a batch left: %w", len(batch), err))
				}
			}
			err := d.call(ctx, action, d.pace.batch, func(ctx context.Context) error {
				left, err := send(ctx, batch)
				if err != nil {
					return err
				}
				if len(left) == len(batch) {
					return errUnprocessed
				}
				batch = left
				return nil
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// sleep waits between half of most and all of it, so that throttled callers drift apart.
func sleep(ctx context.Context, most time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(most/2 + rand.N(most/2)):
		return nil
	}
}

func (d *Dynamo) explain(action string, err error) error {
	advice := ""
	if api, ok := errors.AsType[smithy.APIError](err); ok {
		switch api.ErrorCode() {
		case "ResourceNotFoundException":
			advice = " (no such table in this account and region; check MERAKI_EXPORTER_STATE__TABLE)"
		case "AccessDeniedException":
			advice = " (access denied; check MERAKI_EXPORTER_STATE__TABLE and the IAM policy)"
		case "ValidationException":
			advice = ` (check that MERAKI_EXPORTER_STATE__TABLE names a table whose only key is the string "pk")`
		}
	}
	return fmt.Errorf("%s in DynamoDB table %q%s: %w", action, d.table, advice, err)
}
