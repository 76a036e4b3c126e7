package main

import (
	"net/http"

	"meraki-collector/internal/clock"
)

// A datedTransport tells a simulated receiver what time it is on the demo's clock.
// The header is added after signing, and SigV4 goes by X-Amz-Date, so a signature still holds.
type datedTransport struct{ next http.RoundTripper }

func withDate(next http.RoundTripper) http.RoundTripper { return datedTransport{next} }

func (t datedTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	dated := r.Clone(r.Context())
	dated.Header.Set("Date", clock.TimeOf(r.Context()).UTC().Format(http.TimeFormat))
	return t.next.RoundTrip(dated)
}
