package poll

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/meraki"
	"meraki-collector/internal/meraki/wire"
)

// A fetch gets one page, with its retries. It runs beside the tick, and so touches none of its state.
type fetch struct {
	job     *group.Job
	uri     string
	granted time.Time // when its token was taken

	expectedRows int
	keepPrivate  bool

	session  *meraki.Session
	limit    time.Duration // for the page and its retries
	patience time.Duration // the wait past which even the tick's end is the request's own fault

	// largeAnswers has room for one, so that only one large answer is in memory at a time.
	largeAnswers chan struct{}
}

// A fetchResult is what became of a fetch.
type fetchResult struct {
	read  *read
	asked time.Time
	took  time.Duration

	page group.Page // nil if there was no body
	next string     // the link to the next page
	err  error
	// cutShort means that the tick ran out of time, which says nothing about the operation.
	cutShort bool
}

// run gets the page, and hands it over.
func (f fetch) run(ctx context.Context, of *read, answers chan<- fetchResult) {
	limited, cancel := context.WithTimeout(ctx, f.limit)
	defer cancel()

	large := false
	waitForRoom := func() error {
		if large {
			return nil
		}
		select {
		case f.largeAnswers <- struct{}{}:
			large = true
			return nil
		case <-limited.Done():
			return limited.Err()
		}
	}
	var page group.Page
	decode := func(body io.Reader) (err error) {
		page, err = f.job.Decode(body, wire.Options{ExpectedRows: f.expectedRows, KeepPrivate: f.keepPrivate, BeforeLarge: waitForRoom})
		if errors.As(err, new(*group.PanicError)) {
			return &meraki.OwnError{Err: err}
		}
		return err
	}

	request := f.job.Request
	began := time.Now()
	got, err := f.session.Get(limited, meraki.Call{
		Operation: request.Operation, URI: f.uri, Backwards: request.Backwards, Granted: f.granted, Decode: decode,
	})
	result := fetchResult{read: of, asked: f.granted, took: time.Since(began), next: got.Next}
	switch {
	case err == nil && !got.Empty:
		result.page = page
	case err == nil, errors.As(err, new(*meraki.Error)), errors.As(err, new(*meraki.KeyError)):
		result.err = err
	case errors.Is(limited.Err(), context.DeadlineExceeded) && (ctx.Err() == nil || result.took > f.patience):
		result.err = answerError(f.job, meraki.Timeout, fmt.Sprintf("no answer in %s", result.took.Round(time.Second)))
	default:
		result.cutShort = true
	}
	answers <- result
	if large {
		<-f.largeAnswers
	}
}

// answerError makes the error for something that we, and not the client, find wrong with a job's answer.
func answerError(j *group.Job, kind meraki.Kind, reason string) error {
	return &meraki.Error{Kind: kind, Operation: j.Request.Operation, Reason: reason}
}
