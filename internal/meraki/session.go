package meraki

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"time"

	"meraki-collector/internal/budget"
	"meraki-collector/internal/meraki/wire"
	"meraki-collector/internal/telemetry/logging"
)

const maxRedirects = 5

// A Session is a client, spending one tick's budget before that tick's deadlines.
type Session struct {
	Client *Client
	Bucket *budget.Bucket
	// No retry starts after RetryUntil, and no request at all after Deadline.
	RetryUntil, Deadline time.Time
	Observe              func(Attempt) // optional; called from many goroutines
}

// An Attempt is one HTTP request, for counting.
type Attempt struct {
	Operation string
	Status    int
	Kind      Kind // "" for a success
	Waited    time.Duration
	RetryOf   *Error
}

// A Call asks for one page.
type Call struct {
	Operation string
	URI       string // a path below the base URL, or a Page's Next
	Backwards bool
	Granted   time.Time // when the caller took the first request's token; zero if it has not
	// Decode reads the body, once for each attempt that gets one.
	Decode func(io.Reader) error
}

// An OwnError is how Decode says that the fault is the caller's own, and not in the answer's JSON.
type OwnError struct{ Err error }

func (e *OwnError) Error() string { return e.Err.Error() }

// A Page is what is left of an answer once it is decoded.
type Page struct {
	Next  string // "" on the last page
	Empty bool   // there was no body
}

// Get makes a call, with a token for every request. A failure is an *Error. Any
// other error means that time ran out, which says nothing about the operation.
func (s *Session) Get(ctx context.Context, call Call) (Page, error) {
	c := s.Client
	var (
		u       *url.URL // nil unless a redirect has just named it
		failure *Error   // the latest; running out of time after one is that failure
	)
	orFailure := func(err error) error {
		if failure != nil {
			return failure
		}
		return err
	}
	for retries, redirects, refreshed := 0, 0, false; ; {
		attempt := Attempt{Operation: call.Operation}
		granted := call.Granted
		if u == nil {
			var err error
			u, err = c.locate(call.URI)
			if err != nil {
				return Page{}, &Error{Kind: Invalid, Operation: call.Operation, Reason: "the request's address is not a URL"}
			}
			attempt.RetryOf = failure
			redirects = 0
		}
		key, err := c.key.Get(ctx)
		if err != nil {
			return Page{}, &KeyError{err}
		}
		if !c.trusts(u) {
			reason := fmt.Sprintf("not following a link to %s, which must not get the key", logging.Excerpt(u.Scheme+"://"+u.Host, key))
			return Page{}, &Error{Kind: Invalid, Operation: call.Operation, Reason: reason}
		}
		call.Granted = (time.Time{})
		if granted.IsZero() {
			deadline := s.Deadline
			asked := c.clock.Now()
			if failure != nil {
				deadline = s.RetryUntil
			}
			if err := s.Bucket.Wait(ctx, deadline); err != nil {
				return Page{}, orFailure(err)
			}
			granted = c.clock.Now()
			attempt.Waited = granted.Sub(asked)
		}
		if c.clock.Now().After(s.Deadline) { // the process was frozen, and another tick may hold the budget
			return Page{}, orFailure(budget.ErrNoTime)
		}

		x := c.exchange(ctx, call, u, key, granted)
		attempt.Status = x.status
		if x.err != nil {
			attempt.Kind = x.err.Kind
		}
		if s.Observe != nil {
			s.Observe(attempt)
		}
		switch {
		case x.redirect != nil:
			redirects++
			if redirects > maxRedirects {
				return Page{}, &Error{Kind: Invalid, Operation: call.Operation, Status: x.status, Reason: "too many redirects"}
			}
			if c.trusts(x.redirect) && x.redirect.Path == u.Path {
				c.shard.Store(&x.redirect.Host)
			}
			u = x.redirect
			continue
		case x.err == nil:
			return Page{Next: x.next, Empty: x.empty}, nil
		case ctx.Err() != nil:
			return Page{}, orFailure(ctx.Err())
		}

		u = nil
		failure = x.err
		if failure.Retryable() && failure.Kind != RateLimited {
			c.shard.Store(nil) // it may have been retired; the base host knows where the organization is now
		}
		if x.status == http.StatusUnauthorized && !refreshed {
			refreshed = true
			if rotated, err := c.key.Refresh(ctx, key); err != nil {
				return Page{}, &KeyError{err}
			} else if rotated {
				continue
			}
		}
		pause := cmp.Or(min(failure.retryAfter, c.cfg.RetryAfterMax), backoff(retries))
		if failure.Kind == RateLimited {
			s.Bucket.Throttled(pause) // everyone waits, this call included
			pause = 0
		}
		resume := c.clock.Now().Add(pause)
		retries++
		if !failure.Retryable() || retries > c.cfg.MaxRetries || resume.After(s.RetryUntil) || c.clock.SleepUntil(ctx, resume) != nil {
			return Page{}, failure
		}
	}
}

func backoff(retries int) time.Duration {
	return time.Duration(float64(min(time.Second<<retries, time.Minute)) * (0.8 + 0.4*rand.Float64()))
}

// A KeyError means that the API key could not be read from where it is stored.
type KeyError struct{ Err error }

func (e *KeyError) Error() string {
	return fmt.Sprintf("cannot read the API key that MERAKI_EXPORTER_MERAKI__API_KEY_SECRET names: %v", e.Err)
}

func (e *KeyError) Unwrap() error { return e.Err }

// An Organization is one that the key can see.
type Organization struct {
	ID, Name string
	API      struct{ Enabled wire.Num }
}

// Organizations lists what the key can see. One page holds 9,000.
func (s *Session) Organizations(ctx context.Context) ([]Organization, error) {
	var organizations []Organization
	_, err := s.Get(ctx, Call{Operation: "getOrganizations", URI: "/organizations", Decode: func(body io.Reader) (err error) {
		organizations, err = wire.Rows[Organization](body)
		return err
	}})
	return organizations, err
}
