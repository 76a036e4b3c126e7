package sizing

import (
	"fmt"
	"math"
	"strings"

	"github.com/go-json-experiment/json"

	"meraki-collector/internal/budget"
	"meraki-collector/internal/schedule"
)

// What a tick takes besides its calls. docs/sizing.md repeats these.
const (
	baseMemoryMB         = 35
	memoryBytesPerSeries = 30
	memoryBytesPerDevice = 8000
	smallestMemoryMB     = 128
	tickOverheadSeconds  = 1.5

	writeUnitsPerTick         = 25
	writeUnitsPerPolledSeries = 0.2 / 1000
	writeUnitsPerCall         = 0.55 // a long tick commits more often
	wireBytesPerSample        = 20
)

const secondsInMonth = 30 * 24 * 3600

// Lambda is the function's size and running time.
type Lambda struct {
	MemoryMB    int     `json:"memory_mb"` // to configure
	PeakMB      int     `json:"peak_mb"`
	TickSeconds float64 `json:"tick_seconds"`
}

func lambdaFor(f flow, devices int, limits budget.Limits) Lambda {
	l := Lambda{MemoryMB: smallestMemoryMB, PeakMB: baseMemoryMB + (int(f.series*memoryBytesPerSeries)+devices*memoryBytesPerDevice)>>20}
	// The function works harder at freeing memory from three quarters of its size.
	const usable, largestMemoryMB = 0.75, 10240
	for float64(l.PeakMB) > usable*float64(l.MemoryMB) && l.MemoryMB < largestMemoryMB {
		l.MemoryMB = min(2*l.MemoryMB, largestMemoryMB)
	}
	// Waiting for tokens is billed like any other time.
	wait := max(0, f.calls*schedule.TickPeriod.Seconds()-float64(limits.Burst)) / limits.Rate
	l.TickSeconds = round(wait + tickOverheadSeconds)
	return l
}

// Prices are in US dollars.
type Prices struct {
	Date string `json:"date"`

	LambdaGBSecond        float64 `json:"lambda_gb_second"`
	LambdaMillionRequests float64 `json:"lambda_million_requests"`
	MillionWriteUnits     float64 `json:"dynamodb_million_write_units"`
	EgressGB              float64 `json:"egress_gb"`

	ManagedMillionSamples      float64 `json:"amp_million_samples"`
	ManagedFirstTier           float64 `json:"amp_first_tier_million_samples"`
	ManagedLaterMillionSamples float64 `json:"amp_later_million_samples"`
	GrafanaMonth               float64 `json:"grafana_cloud_month"`
	GrafanaThousandSeries      float64 `json:"grafana_cloud_thousand_series"`
	SelfHostedThousandSeries   float64 `json:"self_hosted_thousand_series"`
}

// ListPrices are US East list prices before AWS's free tiers, from secondary sources.
var ListPrices = Prices{
	Date:           "2026",
	LambdaGBSecond: 0.0000133334, LambdaMillionRequests: 0.20, MillionWriteUnits: 0.625, EgressGB: 0.09,
	ManagedMillionSamples: 0.09, ManagedFirstTier: 2000, ManagedLaterMillionSamples: 0.035,
	GrafanaMonth: 19, GrafanaThousandSeries: 6.50,
}

// Override returns the prices with those in a JSON object in their place.
func (p Prices) Override(document []byte) (Prices, error) {
	p.Date += ", with overrides"
	notNegative := json.UnmarshalFunc(func(text []byte, price *float64) error {
		if err := json.Unmarshal(text, price); err != nil || *price < 0 || *price > 1e9 {
			return fmt.Errorf("%s is not a number from 0 to a billion", text)
		}
		return nil
	})
	err := json.Unmarshal(document, &p, json.RejectUnknownMembers(true), json.WithUnmarshalers(notNegative))
	return p, err
}

// Cost is an estimate for 30 days.
type Cost struct {
	Lambda   float64 `json:"lambda"`
	DynamoDB float64 `json:"dynamodb"`
	Egress   float64 `json:"egress"`
	Receiver float64 `json:"receiver"`
	Total    float64 `json:"total"`

	PricedAs string `json:"receiver_priced_as"`
	Note     string `json:"note"`
	Prices   Prices `json:"prices"`
}

func (p Prices) cost(f flow, l Lambda, destinations []Destination) Cost {
	const million, gigabyte = 1e6, 1 << 30
	tick := schedule.TickPeriod.Seconds()
	ticks := secondsInMonth / tick
	samples := f.samples * secondsInMonth
	c := Cost{
		Lambda:   round(ticks * (l.TickSeconds*float64(l.MemoryMB)/1024*p.LambdaGBSecond + p.LambdaMillionRequests/million)),
		DynamoDB: round(ticks * (writeUnitsPerTick + (writeUnitsPerCall*f.calls+writeUnitsPerPolledSeries*f.polled)*tick) / million * p.MillionWriteUnits),
		Prices:   p, Note: "an estimate, from prices dated " + p.Date,
	}
	var receivers []string
	for _, d := range destinations {
		if d.OverInternet {
			c.Egress += samples * d.BytesPerSample / gigabyte * p.EgressGB
		}
		c.Receiver += p.receiverCost(f, d.PricedAs)
		receivers = append(receivers, d.PricedAs)
	}
	c.PricedAs = strings.Join(receivers, " and ")
	c.Egress = round(c.Egress)
	c.Receiver = round(c.Receiver)
	c.Total = round(c.Lambda + c.DynamoDB + c.Egress + c.Receiver)
	return c
}

func (p Prices) receiverCost(f flow, receiver string) float64 {
	switch receiver {
	case Managed:
		millions := f.samples * secondsInMonth / 1e6
		first := min(millions, p.ManagedFirstTier)
		return first*p.ManagedMillionSamples + (millions-first)*p.ManagedLaterMillionSamples
	case Grafana:
		billed := math.Max(f.series, f.samples*60) // a series includes one sample a minute
		if billed <= grafanaFreeSeries {
			return 0
		}
		return p.GrafanaMonth + (billed-grafanaFreeSeries)/1000*p.GrafanaThousandSeries
	}
	return f.series / 1000 * p.SelfHostedThousandSeries
}
