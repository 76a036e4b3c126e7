package tick

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/meraki"
)

// MaxPages bounds a listing. The longest real one, of 50,000 devices, has a tenth as many.
const MaxPages = 1000

// A fetch is the requests of one task. It runs beside the tick, and so touches none of its state.
type fetch struct {
	job     *job
	targets []group.Target
	stamps  []uint32
	uri     string
	asked   time.Time
}

type result struct {
	fetch
	rows  group.Page // nil if there was no body
	next  string     // of a listing that is not finished
	pages int32
	took  time.Duration
	err   error
}

// run reads one page of a listing, whose place is kept in state, or all pages of anything else.
func (f fetch) run(ctx context.Context, session *meraki.Session, limit time.Duration) (res result) {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	began := time.Now()
	defer func() { res.took = time.Since(began) }()

	request := f.job.Request
	var page group.Page
	call := meraki.Call{
		Operation: request.Operation, URI: f.uri, Backwards: request.Backwards, Granted: f.asked,
		Decode: func(body io.Reader) (err error) {
			page, err = f.job.Decode(body, nil)
			return err
		},
	}
	res.fetch = f
	for seen := map[string]bool{}; ; {
		answer, err := session.Get(limited, call)
		if err != nil {
			// Running out of time is the operation's failure only if it had time enough.
			ownFault := ctx.Err() == nil && limited.Err() != nil || res.pages > 0 && time.Since(began) > time.Minute
			if res.err = err; ownFault && !errors.As(err, new(*meraki.Error)) {
				res.err = f.fault(meraki.Timeout, fmt.Sprintf("not finished after %d pages and %s", res.pages, time.Since(began).Round(time.Second)))
			}
			return res
		}
		res.pages++
		switch {
		case answer.Empty && (f.job.Essential || res.pages > 1):
			res.err = f.fault(meraki.Parsing, "the answer is empty")
			return res
		case answer.Empty:
			return res
		case res.rows == nil:
			res.rows = page
		default:
			res.rows.Append(page)
		}

		// Going backwards there is always a link; a short page is the end.
		if answer.Next == "" || request.FirstPageOnly || request.Backwards && page.Len() < request.PerPage {
			return res
		}
		if seen[call.URI] = true; seen[answer.Next] || res.pages >= MaxPages {
			res.err = f.endless()
			return res
		}
		if f.job.Listing() && !request.Gather {
			res.next = answer.Next
			return res
		}
		call.URI, call.Granted = answer.Next, time.Time{}
	}
}

func (f fetch) fault(kind meraki.Kind, reason string) error {
	return &meraki.Error{Kind: kind, Operation: f.job.Request.Operation, Reason: reason}
}

func (f fetch) endless() error {
	return f.fault(meraki.Invalid, fmt.Sprintf("the listing is incomplete: its pages repeat, or there are over %d", MaxPages))
}
