package preflight

import (
	"context"
	"crypto/rand"
	"fmt"

	"meraki-collector/internal/cli/exit"
	"meraki-collector/internal/ledger"
	"meraki-collector/internal/ledger/event"
	"meraki-collector/internal/ledger/series"
	"meraki-collector/internal/output"
)

// TestSeries is the name of the one sample that is sent. Nothing else uses it.
const TestSeries = "meraki_exporter_check"

// receiverSteps returns a step for each receiver, or one that says why there is none to try.
func (c *checker) receiverSteps(ctx context.Context, scraped bool) []step {
	if err := c.app.Config.RequireReceiver(); err != nil {
		if scraped {
			return []step{passedStep("receiver", "settings", "none is set, so the series are only scraped")}
		}
		err = fmt.Errorf("%w; or add --scraped, if you will use `run --listen`", err)
		return []step{stepWithError("receiver", "settings", exit.Usage(err))}
	}
	destinations, err := c.app.Destinations(ctx)
	if err != nil {
		return []step{stepWithError("receiver", "settings", exit.Usage(err))}
	}

	var steps []step
	for _, destination := range destinations {
		send := func(ctx context.Context) (string, error) { return c.sendTestSample(ctx, destination) }
		steps = append(steps, step{name: stepName(destination), needs: "settings", run: send})
	}
	return steps
}

// eventSteps returns a step for the OTLP receiver of events, if there is one.
func (c *checker) eventSteps() []step {
	if c.app.Config.Events.OTLP.URL == "" {
		return nil
	}
	return []step{{name: "events", needs: "settings", run: c.sendTestEvent}}
}

// stepName is the destination's own name, except for remote write, which is the usual receiver.
func stepName(destination *output.Destination) string {
	if destination.Name == ledger.RemoteWrite {
		return "receiver"
	}
	return destination.Name
}

func (c *checker) sendTestEvent(ctx context.Context) (string, error) {
	destination, err := c.app.OTLPEvents(ctx)
	if err != nil {
		return "", exit.Usage(err)
	}
	test := event.Event{
		Time:    c.app.Clock.Now(),
		ID:      rand.Text(),
		Name:    "meraki.collector.check",
		OrgID:   c.app.Config.Meraki.OrgID,
		Message: "A test from meraki-collector check",
	}
	reply := destination.Sink.SendEvents(ctx, []event.Event{test})
	return "took one event, " + test.Name, reply.Err
}

func (c *checker) sendTestSample(ctx context.Context, destination *output.Destination) (string, error) {
	reply := destination.Sink.Send(ctx, output.Request{
		Samples:   []series.Sample{{Name: TestSeries, Value: 1}},
		Timestamp: c.app.Clock.Now().UnixMilli(),
		Labels:    destination.Labels,
	})
	const detail = "took one sample of " + TestSeries
	switch {
	case reply.Outcome == output.Rejected:
		return "", fmt.Errorf("the test sample was refused: %w; check the receiver's URL and this machine's clock", reply.Err)
	case reply.Err == nil && reply.Notice != "":
		return "", warning{fmt.Errorf("%s, but %s", detail, reply.Notice)}
	}
	return detail, reply.Err
}
