package sizing

import (
	"cmp"

	"meraki-collector/internal/config"
	"meraki-collector/internal/ledger"
)

// Bytes that a sample takes on the wire, a little above those of a large organization's steady ticks.
const (
	remoteWrite2Bytes = 11
	otlpGzipBytes     = 10
	otlpPlainBytes    = 210
)

// A Destination is one place that the series are sent to. Each gets them all.
type Destination struct {
	Name           string  `json:"name"`
	PricedAs       string  `json:"priced_as"`
	BytesPerSample float64 `json:"bytes_per_sample"`
	OverInternet   bool    `json:"over_internet"`
}

// destinationsOf returns those in the settings, or remote write if there is none yet.
func destinationsOf(in Input) []Destination {
	var destinations []Destination
	add := func(name string, address config.Secret, bytesPerSample float64) {
		receiver := cmp.Or(in.Receiver, ReceiverAt(address), Managed)
		destinations = append(destinations, Destination{name, receiver, bytesPerSample, overInternet(receiver, address)})
	}
	if cfg := in.Config.RemoteWrite; cfg.URL != "" || !in.Config.HasReceiver() {
		add(ledger.RemoteWrite, cfg.URL, map[string]float64{"1": wireBytesPerSample, "2": remoteWrite2Bytes}[cfg.Protocol])
	}
	if cfg := in.Config.OTLP; cfg.URL != "" {
		add(ledger.OTLP, cfg.URL, map[string]float64{"gzip": otlpGzipBytes, "none": otlpPlainBytes}[cfg.Compression])
	}
	return destinations
}
