package sizing

import (
	"cmp"

	"meraki-collector/internal/config"
	"meraki-collector/internal/ledger"
)

// Bytes that a sample takes on the wire, a little above those of a large organization after its first sweep.
const (
	remoteWrite1Bytes = 20
	remoteWrite2Bytes = 11
	otlpGzipBytes     = 10
	otlpPlainBytes    = 210
)

var (
	remoteWriteBytesByProtocol = map[string]float64{"1": remoteWrite1Bytes, "2": remoteWrite2Bytes}
	otlpBytesByCompression     = map[string]float64{"gzip": otlpGzipBytes, "none": otlpPlainBytes}
)

// A Destination is one place that the series are sent to. Each gets them all.
type Destination struct {
	Name           string  `json:"name"`
	PricedAs       string  `json:"priced_as"`
	BytesPerSample float64 `json:"bytes_per_sample"`
	OverInternet   bool    `json:"over_internet"`
}

// destinationsOf returns the destinations in the settings, or remote write if there is none yet.
func destinationsOf(in Input) []Destination {
	var destinations []Destination
	add := func(name string, address config.Secret, bytesPerSample float64) {
		receiver := cmp.Or(in.Receiver, ReceiverAt(address), Managed)
		destinations = append(destinations, Destination{
			Name:           name,
			PricedAs:       receiver,
			BytesPerSample: bytesPerSample,
			OverInternet:   overInternet(receiver, address),
		})
	}
	if cfg := in.Config.RemoteWrite; cfg.URL != "" || !in.Config.HasReceiver() {
		add(ledger.RemoteWrite, cfg.URL, remoteWriteBytesByProtocol[cfg.Protocol])
	}
	if cfg := in.Config.OTLP; cfg.URL != "" {
		add(ledger.OTLP, cfg.URL, otlpBytesByCompression[cfg.Compression])
	}
	return destinations
}
