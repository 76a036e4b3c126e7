package inventory

import "regexp"

// productsByModel is in order of precedence. Cisco's own model names share their
// first letters across products: C9300 is a switch and C9120 an access point.
var productsByModel = []struct {
	model   *regexp.Regexp
	product string
}{
	{regexp.MustCompile(`^CW?98`), WirelessController},
	{regexp.MustCompile(`^(MR|CW|C91)`), Wireless},
	{regexp.MustCompile(`^(MS|C9[2-6])`), Switch},
	{regexp.MustCompile(`^([vV]?MX|Z\d|C8)`), Appliance},
	{regexp.MustCompile(`^MV`), Camera},
	{regexp.MustCompile(`^MT`), Sensor},
	{regexp.MustCompile(`^MG`), Gateway},
}

// ProductOfModel guesses the product of a device that the API lists without one.
// It returns "" for a model that it does not know.
func ProductOfModel(model string) string {
	for _, p := range productsByModel {
		if p.model.MatchString(model) {
			return p.product
		}
	}
	return ""
}
