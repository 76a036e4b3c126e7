package sizing

// A Fleet is several organizations under the same settings, and so with the same receivers.
type Fleet struct {
	Organizations    int     `json:"organizations"`
	Networks         int     `json:"networks"`
	Devices          int     `json:"devices"`
	Calls            float64 `json:"calls_per_300s"`
	Series           int     `json:"series"`
	SamplesPerSecond float64 `json:"samples_per_second"`
	Limits           []Limit `json:"receiver_limits"`
	Cost             Cost    `json:"monthly_cost_usd"`
}

// Total adds up organizations. A receiver's allowance, base fee and tiers apply once, to all that it takes.
func Total(reports []Report) Fleet {
	fleet := Fleet{Organizations: len(reports)}
	if len(reports) == 0 {
		return fleet
	}
	first := reports[0]
	c := Cost{PricedAs: first.Cost.PricedAs, Note: first.Cost.Note, Prices: first.Cost.Prices}
	for _, r := range reports {
		fleet.Networks += r.Networks
		fleet.Devices += r.Devices
		fleet.Series += r.Series
		fleet.Calls = round(fleet.Calls + r.Calls)
		fleet.SamplesPerSecond = round(fleet.SamplesPerSecond + r.SamplesPerSecond)
		c.Lambda = round(c.Lambda + r.Cost.Lambda)
		c.DynamoDB = round(c.DynamoDB + r.Cost.DynamoDB)
		c.Egress = round(c.Egress + r.Cost.Egress)
	}
	together := flow{series: float64(fleet.Series), samples: fleet.SamplesPerSecond}
	for _, d := range first.Destinations {
		c.Receiver = round(c.Receiver + c.Prices.receiverCost(together, d.PricedAs))
	}
	c.Total = round(c.Lambda + c.DynamoDB + c.Egress + c.Receiver)
	fleet.Cost = c
	fleet.Limits = limitsFor(together)
	return fleet
}
