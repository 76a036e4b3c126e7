package sizing

import "testing"

func TestAFleetHasOneAllowanceAndOneBaseFee(t *testing.T) {
	withinTheFreePlan := Report{Series: 6000, Destinations: []Destination{{PricedAs: Grafana}}, Cost: Cost{Lambda: 1, Total: 1, Prices: ListPrices}}
	got := Total([]Report{withinTheFreePlan, withinTheFreePlan, withinTheFreePlan})
	const receiver = 19 + 8*6.50 // 8,000 series past the allowance
	if got.Series != 18_000 || got.Cost.Receiver != receiver || got.Cost.Total != receiver+3 {
		t.Errorf("%+v", got)
	}
}
