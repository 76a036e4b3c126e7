package telemetry

import (
	"strconv"
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/meraki"
)

// Attempt counts an HTTP request to Meraki.
func (m *Metrics) Attempt(a meraki.Attempt) {
	status := strconv.Itoa(a.Status)
	if a.Status == 0 {
		status = string(a.Kind)
	}
	m.APIRequests.WithLabelValues(a.Operation, "GET", status).Inc()
	m.APIAttempts.WithLabelValues(a.Operation, status).Inc()
	m.TokenWait(a.Operation, a.Waited, false)
	if e := a.RetryOf; e != nil {
		reason := string(e.Kind)
		if e.Kind == meraki.RateLimited {
			reason = "http_" + strconv.Itoa(e.Status) + "_rate_limit"
		}
		m.APIRetries.WithLabelValues(a.Operation, reason).Inc()
	}
}

// TokenWait counts a wait for a token, if there was one to speak of. Most are only the pace of a tick
// that has time for everything, so a request counts as throttled only if it is late.
func (m *Metrics) TokenWait(operation string, waited time.Duration, late bool) {
	if waited >= time.Millisecond {
		m.TokenWaits.WithLabelValues(m.cfg.Meraki.OrgID, operation).Add(flag(late))
		m.TokenWaitSeconds.WithLabelValues(m.cfg.Meraki.OrgID, operation).Observe(waited.Seconds())
	}
}

// A DropReason says why a row gave no series.
type DropReason string

// The reasons.
const (
	NoOwner   DropReason = "no_owner"
	Duplicate DropReason = "duplicate"
)

// DropRows counts rows that were left out, if there were any.
func (m *Metrics) DropRows(g *group.Group, reason DropReason, rows int) {
	if rows > 0 {
		m.droppedRows.WithLabelValues(g.Name, string(reason)).Add(float64(rows))
	}
}
