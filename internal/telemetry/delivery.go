package telemetry

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"meraki-collector/internal/ledger"
)

// sentByLabel tells the destinations apart in the remote_write_* families.
const sentByLabel = "sent_by"

// SentBy returns a destination's value of that label. Remote write, which the families are named after, has none.
func SentBy(destination string) string {
	if destination == ledger.RemoteWrite {
		return ""
	}
	return destination
}

// Receiver returns what messages call a destination's receiver.
func Receiver(destination string) string {
	switch destination {
	case ledger.RemoteWrite:
		return "the receiver"
	case ledger.OTLP:
		return "the OTLP receiver"
	}
	return "the " + destination + " receiver"
}

// dropReasons is why samples can be given up on.
var dropReasons = []string{"refused", "replayed", "expired", "left_out"}

func (m *Metrics) setDestinations(s GaugeInputs) {
	for name, destination := range s.Ledger.Destinations {
		sentBy := SentBy(name)
		outbox := s.AtStart.Outboxes[name]
		set(m.outboxSamples, outbox.Samples, sentBy)
		set(m.outboxAge, outbox.Age(s.Now).Round(time.Second).Seconds(), sentBy)
		set(m.leftOut, destination.Health.LeftOut, sentBy)
		// Counters start at 0, so that increase() sees their first step.
		for _, counter := range []*prometheus.CounterVec{m.WriteRequests, m.WriteBytes, m.WriteSamples, m.WriteFailures, m.WritePartlyRefused} {
			counter.WithLabelValues(sentBy)
		}
		for _, reason := range dropReasons {
			m.WriteDropped.WithLabelValues(reason, sentBy)
		}
	}
}
