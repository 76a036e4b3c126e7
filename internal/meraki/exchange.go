package meraki

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"meraki-collector/internal/clock"
	"meraki-collector/internal/meraki/wire"
	"meraki-collector/internal/telemetry/logging"
	"meraki-collector/internal/telemetry/version"
)

// MaxBodyBytes bounds one answer after decompression. The largest real pages,
// of 5,000 devices or clients, are under a fifth of it.
const MaxBodyBytes = 32 << 20

// An exchange is the outcome of one HTTP request.
type exchange struct {
	status   int // 0 if there was no answer
	redirect *url.URL
	next     string // the link to the next page
	empty    bool
	err      *Error
}

// exchange makes one request, with no retry.
func (c *Client) exchange(ctx context.Context, call Call, u *url.URL, key string, granted time.Time) exchange {
	ctx, cancel := context.WithTimeout(clock.WithTime(ctx, granted), c.cfg.Timeout)
	defer cancel()
	request := &http.Request{Method: http.MethodGet, URL: u, Host: u.Host, Header: http.Header{
		"Authorization":   {"Bearer " + key},
		"Accept":          {"application/json"},
		"Accept-Encoding": {"gzip"},                                               // the transport would copy the whole request to add it
		"User-Agent":      {"MerakiCollector/" + version.Version + " OpenSource"}, // Meraki asks for "Application/version Vendor"
	}}

	var x exchange
	response, err := c.transport.RoundTrip(request.WithContext(ctx))
	if err != nil {
		x.err = &Error{Kind: Connectivity, Reason: err.Error()}
	} else {
		defer func() { _ = response.Body.Close() }()
		response.Request = request // which relative links are resolved against
		x = readResponse(response, call, granted)
	}
	if x.err == nil {
		return x
	}

	if errors.Is(ctx.Err(), context.DeadlineExceeded) && x.status < 300 {
		x.err = &Error{Kind: Timeout, Reason: "no answer in time"}
	}
	x.err.Operation = call.Operation
	x.err.Status = x.status
	x.err.Reason = logging.Excerpt(x.err.Reason, key)
	return x
}

func readResponse(response *http.Response, call Call, asked time.Time) exchange {
	x := exchange{status: response.StatusCode}
	body := &cappedReader{r: response.Body}
	if location, err := response.Location(); x.status/100 == 3 && err == nil {
		x.redirect = location
		return x
	}
	if x.status/100 != 2 {
		reason, fromMeraki := reasonIn(body, x.status)
		x.err = &Error{Kind: kindOfStatus(x.status), Reason: reason, FromMeraki: fromMeraki, retryAfter: clock.RetryAfter(response.Header, asked)}
		return x
	}

	err := call.Decode(body)
	_, _ = io.CopyN(io.Discard, body, 512) // reaching the end checks gzip's sum, and frees the connection for reuse
	x.empty = errors.Is(err, wire.ErrNoBody)
	x.err = bodyError(body.err, err, response.Header.Get("Content-Type"))
	if x.err == nil {
		x.next, x.err = nextPage(response, call.Backwards)
	}
	return x
}

// bodyError says what was wrong with a body, given the errors of reading and of decoding it. It is nil if nothing was.
func bodyError(reading, decoding error, contentType string) *Error {
	limit, pastLimit := errors.AsType[wire.LimitError](decoding)
	switch {
	case errors.Is(reading, errTooLong):
		return &Error{Kind: Invalid, Reason: reading.Error()}
	case reading != nil:
		return &Error{Kind: Connectivity, Reason: "the answer was cut off: " + reading.Error()}
	case decoding == nil, errors.Is(decoding, wire.ErrNoBody):
		return nil
	case pastLimit:
		return &Error{Kind: Invalid, Reason: limit.Error()}
	case errors.As(decoding, new(*OwnError)):
		return &Error{Kind: Invalid, Reason: decoding.Error()}
	case errors.As(decoding, new(*wire.Errors)):
		return &Error{Kind: kindOfReport(decoding.Error()), Reason: decoding.Error()}
	case errors.Is(decoding, io.ErrUnexpectedEOF):
		return &Error{Kind: Connectivity, Reason: "the answer was cut off"}
	}
	return &Error{Kind: Parsing, Reason: fmt.Sprintf("the answer (%s) is not JSON rows", contentType)}
}

// nextPage returns the address of the page after this one, or "" if it is the last.
func nextPage(response *http.Response, backwards bool) (string, *Error) {
	relation := "next"
	if backwards {
		relation = "prev"
	}
	target := link(response.Header.Values("Link"), relation)
	if target == "" {
		return "", nil
	}
	next, err := response.Request.URL.Parse(target)
	if err != nil {
		return "", &Error{Kind: Parsing, Reason: "the link to the next page is not a URL"}
	}
	next.User = nil
	return next.String(), nil
}

// reasonIn returns the words of a failed answer: those of Meraki's error object, if it is one.
func reasonIn(body io.Reader, status int) (reason string, fromMeraki bool) {
	text, _ := io.ReadAll(io.LimitReader(body, 4096)) // the status alone is enough to go on
	_, err := wire.Rows[struct{}](bytes.NewReader(text))
	if errors.As(err, new(*wire.Errors)) && err.Error() != "" {
		return err.Error(), true
	}
	return cmp.Or(strings.TrimSpace(string(text)), http.StatusText(status), "no reason given"), false
}

var errTooLong = fmt.Errorf("the answer is over the limit of %d MiB", MaxBodyBytes>>20)

// cappedReader enforces MaxBodyBytes, and keeps a transport fault apart from a JSON one.
type cappedReader struct {
	r    io.Reader
	read int
	err  error
}

func (c *cappedReader) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	c.read += n
	if c.read > MaxBodyBytes {
		n = 0
		err = errTooLong
	}
	if err != nil && !errors.Is(err, io.EOF) {
		c.err = err
	}
	return n, err
}
