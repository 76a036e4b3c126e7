package app

import (
	"context"
	"io"

	"meraki-collector/internal/ledger"
	"meraki-collector/internal/output"
	"meraki-collector/internal/output/jsonlines"
	"meraki-collector/internal/output/otlp"
)

// EventDestinations returns one for each place in the settings that events go to.
func (a *App) EventDestinations(ctx context.Context) ([]output.EventDestination, error) {
	var destinations []output.EventDestination
	if a.Config.Events.OTLP.URL != "" {
		destination, err := a.OTLPEvents(ctx)
		if err != nil {
			return nil, err
		}
		destinations = append(destinations, destination)
	}
	if a.Config.Events.Stdout {
		destinations = append(destinations, LinesTo("stdout", a.Stdout))
	}
	return destinations, nil
}

// OTLPEvents returns the destination that sends events as OTLP logs. The settings must have its URL.
func (a *App) OTLPEvents(ctx context.Context) (output.EventDestination, error) {
	cfg := a.Config.Events.OTLP
	client, err := a.endpoint(ctx, otlp.Protocol, cfg.Endpoint)
	if err != nil {
		return output.EventDestination{}, err
	}
	sink := otlp.Logs{Client: otlp.Client{Endpoint: client, Gzip: cfg.Compression == "gzip"}, Labels: commonLabels(a.Config)}
	return output.EventDestination{Name: ledger.OTLP, Sink: sink}, nil
}

// LinesTo returns a destination that writes events as JSON lines.
func LinesTo(name string, w io.Writer) output.EventDestination {
	return output.EventDestination{Name: name, Sink: jsonlines.Sink{Writer: w}}
}
