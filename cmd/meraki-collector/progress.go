package main

import (
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"meraki-collector/internal/app"
	"meraki-collector/internal/cli/status"
	"meraki-collector/internal/telemetry/logging"
)

const eraseLine = "\r\x1b[K"

// A progress keeps one line of a terminal up to date. It is the transport that
// counts requests, and the log's writer, so that a log line replaces it.
type progress struct {
	terminal terminal
	next     http.RoundTripper

	mu       sync.Mutex
	requests int
}

// showProgress shows the time taken until stop is called, if w is a terminal. Given
// an App that has yet to make its client, it shows the calls to Meraki too.
func showProgress(w io.Writer, a *app.App, doing string) (stop func()) {
	t, capable := capableTerminal(w)
	if !capable {
		return func() {}
	}
	p := &progress{terminal: t}
	if a != nil {
		a.Log = logging.New(p, a.Config.Logging)
		if _, err := a.Meraki(); err == nil { // which picks the transport; the command will meet any error itself
			p.next = a.MerakiTransport
			a.MerakiTransport = p
		}
	}
	ticker := time.NewTicker(time.Second / 4)
	stopShowing := p.show(doing, time.Now(), ticker.C)
	return sync.OnceFunc(func() { ticker.Stop(); stopShowing() })
}

func (p *progress) show(doing string, started time.Time, ticks <-chan time.Time) (stop func()) {
	stopping := make(chan struct{})
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			select {
			case now := <-ticks:
				p.mu.Lock()
				p.terminal.control(eraseLine)
				fmt.Fprint(p.terminal, doing, ": ", status.Span(now.Sub(started)))
				if p.requests > 0 {
					fmt.Fprint(p.terminal, grouped(", %d API calls", p.requests))
				}
				p.mu.Unlock()
			case <-stopping:
				_, _ = p.Write(nil) // erases the line
				return
			}
		}
	}()
	return func() { close(stopping); <-stopped }
}

func (p *progress) RoundTrip(r *http.Request) (*http.Response, error) {
	p.mu.Lock()
	p.requests++
	p.mu.Unlock()
	return p.next.RoundTrip(r)
}

func (p *progress) Write(line []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.terminal.control(eraseLine)
	return p.terminal.Write(line)
}
