package app

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"net/http"
	"slices"
	"strings"

	"meraki-collector/internal/config"
	"meraki-collector/internal/ledger"
	"meraki-collector/internal/output"
	"meraki-collector/internal/output/remotewrite"
	"meraki-collector/internal/series"
)

// NewReceiverTransport returns the transport that reaches the receiver over the network.
func (a *App) NewReceiverTransport(ctx context.Context) (http.RoundTripper, error) {
	cfg := a.Config.RemoteWrite
	return remotewrite.NewTransport(ctx, cfg.Concurrency, remotewrite.Trust{
		CA: a.secret(cfg.CA, cfg.CASecret), Certificate: a.secret(cfg.Certificate, cfg.CertificateSecret), Key: a.secret(cfg.Key, ""),
	})
}

// RemoteWrite returns the destination for the remote-write URL. If none is set, its samples are only counted.
func (a *App) RemoteWrite(ctx context.Context) (*output.Destination, error) {
	cfg := a.Config.RemoteWrite
	sink, err := a.remoteWriteSink(ctx)
	if err != nil {
		return nil, err
	}
	// The URL's user and query may be secrets, of which not even a digest is stored.
	address, _, _ := strings.Cut(cfg.URL.Reveal(), "?")
	address = address[strings.LastIndex(address, "@")+1:]
	return &output.Destination{
		Name: ledger.RemoteWrite, Sink: sink, Labels: commonLabels(a.Config),
		ResendPeriod: output.ResendPeriod(cfg.ResendPeriod), OutboxMaxAge: cfg.OutboxMaxAge,
		MostSamples: cfg.MaxSamplesPerRequest, MostInFlight: cfg.Concurrency,
		Settings: crc32.ChecksumIEEE(fmt.Append(nil, address, cfg.Tenant, cfg.MaxSamplesPerRequest, cfg.Concurrency)),
	}, nil
}

func (a *App) remoteWriteSink(ctx context.Context) (output.Sink, error) {
	cfg := a.Config.RemoteWrite
	if cfg.URL == "" {
		return output.Discard{}, nil
	}
	transport := a.ReceiverTransport
	if transport == nil {
		var err error
		transport, err = a.NewReceiverTransport(ctx)
		if err != nil {
			return nil, err
		}
	}
	return remotewrite.New(cfg, remotewrite.Credentials{
		Password:    a.secret(cfg.Password, cfg.PasswordSecret),
		BearerToken: a.secret(cfg.BearerToken, cfg.BearerTokenSecret),
		Headers:     a.secret("", cfg.HeadersSecret),
		AWS:         a.AWS,
	}, transport)
}

// commonLabels returns the labels that a scrape would have added, sorted.
func commonLabels(cfg *config.Config) []series.Label {
	labels := []series.Label{
		{Name: "job", Value: cfg.RemoteWrite.Job},
		{Name: "instance", Value: cmp.Or(cfg.RemoteWrite.Instance, cfg.Meraki.OrgID, "unknown")}, // `check` may not know the organization
	}
	for name, value := range cfg.RemoteWrite.Labels {
		labels = append(labels, series.Label{Name: name, Value: value})
	}
	slices.SortFunc(labels, func(a, b series.Label) int { return strings.Compare(a.Name, b.Name) })
	return labels
}
