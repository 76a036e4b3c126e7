package preflight

import (
	"context"
	"crypto/rand"
	"fmt"

	"meraki-collector/internal/ledger"
	"meraki-collector/internal/ledger/event"
	"meraki-collector/internal/ledger/series"
	"meraki-collector/internal/output"
)

// receiverSteps returns a step for each receiver, or one that says why there is none to try.
func (c *checker) receiverSteps(ctx context.Context, scraped bool) []step {
	only := func(detail string, err error) []step {
		return []step{settled("receiver", "settings", detail, err)}
	}
	if c.App == nil {
		return only("", nil) // it is skipped, as the settings have failed
	}
	err := c.Config.RequireReceiver()
	if err != nil && scraped {
		return only("none is set, so the series are only scraped", nil)
	}
	if err != nil {
		return only("", SettingError{fmt.Errorf("%w; or add --scraped, if you will use `run --listen`", err)})
	}
	destinations, err := c.Destinations(ctx)
	if err != nil {
		return only("", SettingError{err})
	}

	names := map[string]string{ledger.RemoteWrite: "receiver", ledger.OTLP: "otlp"}
	var steps []step
	for _, d := range destinations {
		steps = append(steps, step{names[d.Name], "settings", func(ctx context.Context) (string, error) { return c.sendTestSample(ctx, d) }})
	}
	return steps
}

// eventSteps returns a step for the OTLP receiver of events, if there is one.
func (c *checker) eventSteps() []step {
	if c.App == nil || c.Config.Events.OTLP.URL == "" {
		return nil
	}
	return []step{{"events", "settings", c.sendTestEvent}}
}

func (c *checker) sendTestEvent(ctx context.Context) (string, error) {
	destination, err := c.OTLPEvents(ctx)
	if err != nil {
		return "", SettingError{err}
	}
	test := event.Event{
		Time: c.Clock.Now(), ID: rand.Text(), Name: "meraki.collector.check", OrgID: c.Config.Meraki.OrgID, Message: "A test from meraki-collector check",
	}
	return "took one event, " + test.Name, destination.Sink.SendEvents(ctx, []event.Event{test}).Err
}

func (c *checker) sendTestSample(ctx context.Context, d *output.Destination) (string, error) {
	stamp := c.Clock.Now().UnixMilli()
	reply := d.Sink.Send(ctx, output.Request{Samples: []series.Sample{{Name: TestSeries, Value: 1}}, Timestamp: stamp, Labels: d.Labels})
	const detail = "took one sample of " + TestSeries
	switch {
	case reply.Outcome == output.Rejected:
		return "", fmt.Errorf("the test sample was refused: %w; check the receiver's URL and this machine's clock", reply.Err)
	case reply.Err == nil && reply.Notice != "":
		return "", warning{fmt.Errorf("%s, but %s", detail, reply.Notice)}
	}
	return detail, reply.Err
}
