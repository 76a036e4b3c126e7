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

// A progress keeps one line of a terminal up to date. It is also the transport that
// counts requests, and the log's writer, so that it can erase its line before a log line is written.
type progress struct {
	terminal terminal
	next     http.RoundTripper

	mu       sync.Mutex
	requests int
}

// showProgress shows the time taken until stop is called, if w is a terminal.
func showProgress(w io.Writer, activity string) (stop func()) {
	screen, capable := capableTerminal(w)
	if !capable {
		return func() {}
	}
	p := &progress{terminal: screen}
	return p.start(activity)
}

// showPollingProgress is showProgress with a count of the calls to Meraki. It must be called before the App makes its client.
func showPollingProgress(w io.Writer, a *app.App, activity string) (stop func()) {
	screen, capable := capableTerminal(w)
	if !capable {
		return func() {}
	}
	p := &progress{terminal: screen}
	a.Log = logging.New(p, a.Config.Logging)
	// Making a client sets a.MerakiTransport. If that fails, the command will meet the same error and report it.
	_, err := a.Meraki()
	if err == nil {
		p.next = a.MerakiTransport
		a.MerakiTransport = p
	}
	return p.start(activity)
}

// start redraws the line a few times a second. stop may be called more than once.
func (p *progress) start(activity string) (stop func()) {
	ticker := time.NewTicker(time.Second / 4)
	stopDrawing := p.drawAt(ticker.C, activity, time.Now())
	return sync.OnceFunc(func() {
		ticker.Stop()
		stopDrawing()
	})
}

// drawAt redraws the line whenever a time arrives. stop erases the line.
func (p *progress) drawAt(times <-chan time.Time, activity string, started time.Time) (stop func()) {
	stopping := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		for {
			select {
			case now := <-times:
				p.draw(activity, now.Sub(started))
			case <-stopping:
				return
			}
		}
	})
	return func() {
		close(stopping)
		drawing.Wait()
		p.erase()
	}
}

func (p *progress) draw(activity string, elapsed time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.terminal.control(eraseLine)
	fmt.Fprint(p.terminal, activity, ": ", status.Span(elapsed))
	if p.requests > 0 {
		fmt.Fprint(p.terminal, withCommas(", %d API calls", p.requests))
	}
}

func (p *progress) erase() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.terminal.control(eraseLine)
}

// RoundTrip counts a request to Meraki.
func (p *progress) RoundTrip(request *http.Request) (*http.Response, error) {
	p.mu.Lock()
	p.requests++
	p.mu.Unlock()
	return p.next.RoundTrip(request)
}

// Write puts a log line in the place of the progress line.
func (p *progress) Write(line []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.terminal.control(eraseLine)
	return p.terminal.Write(line)
}
