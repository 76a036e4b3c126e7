package main

import (
	"fmt"
	"slices"
	"strings"
)

// Every selector is reduced to the labels that identify the thing measured. So no
// query needs to name a job, and a second copy of an organization (while moving
// from another exporter, say) neither doubles a total nor breaks a join.

const (
	orgScope     = `org_id=~"$org"`
	networkScope = orgScope + `, network_id=~"$network"`

	topRows = 20

	timeRange = "$__range"
	// Grafana takes a date in milliseconds.
	toMilliseconds = " * 1000"
)

// scoped adds matchers to a selector, which may have some of its own.
func scoped(selector, scope string) string {
	if name, matchers, ok := strings.Cut(selector, "{"); ok {
		return name + "{" + scope + ", " + matchers
	}
	return selector + "{" + scope + "}"
}

// aggregate applies an operator such as max, keeping the labels.
func aggregate(operator, expr string, labels ...string) string {
	if len(labels) == 0 {
		return fmt.Sprintf("%s(%s)", operator, expr)
	}
	return fmt.Sprintf("%s by (%s) (%s)", operator, strings.Join(labels, ", "), expr)
}

func sum(expr string, labels ...string) string { return aggregate("sum", expr, labels...) }

var (
	orgKey     = []string{"org_id"}
	networkKey = []string{"org_id", "network_id"}
	serialKey  = []string{"org_id", "serial"}
	deviceKey  = []string{"org_id", "network_id", "serial"}
)

// perOrg, perNetwork and perDevice give one series for each chosen organization,
// network or device, and each value of the further labels.
func perOrg(selector string, labels ...string) string {
	return aggregate("max", scoped(selector, orgScope), slices.Concat(orgKey, labels)...)
}

func perNetwork(selector string, labels ...string) string {
	return aggregate("max", scoped(selector, networkScope), slices.Concat(networkKey, labels)...)
}

func perDevice(selector string, labels ...string) string {
	return aggregate("max", scoped(selector, networkScope), slices.Concat(deviceKey, labels)...)
}

// selected gives the series of the one device that is chosen.
func (p product) selected(selector string, labels ...string) string {
	return aggregate("max", p.scopedToSelected(selector), labels...)
}

// scopedToSelected narrows a selector to the one device that is chosen.
func (p product) scopedToSelected(selector string) string {
	return scoped(selector, orgScope+`, serial="$`+p.variable+`"`)
}

// offline counts the product's devices that are offline.
func (p product) offline() string {
	return countAmong(perDevice(scoped(p.statuses(), `status="offline"`)), perDevice(p.statuses()))
}

// countAmong is 0 when there are series but none in the subset, and absent when
// there are none at all: "no devices are down" must not be shown for "not known".
func countAmong(subset, all string) string {
	return fmt.Sprintf("count(%s) or 0 * count(%s)", subset, all)
}

// increaseOver gives what counters rose by in a window. It is rounded, as increase extrapolates.
func increaseOver(selector, window string, labels ...string) string {
	return "round(" + aggregate("max", fmt.Sprintf("increase(%s[%s])", selector, window), labels...) + ")"
}

func highest(expr string) string { return fmt.Sprintf("topk(%d, %s)", topRows, expr) }
func lowest(expr string) string  { return fmt.Sprintf("bottomk(%d, %s)", topRows, expr) }

// join copies labels from an info series. topk leaves one match even while an old
// and a new name overlap.
func join(expr, info string, on []string, labels ...string) string {
	key := strings.Join(on, ", ")
	return fmt.Sprintf("(%s) * on (%s) group_left (%s) topk by (%[2]s) (1, %[4]s)", expr, key, strings.Join(labels, ", "), info)
}

func withOrg(expr string) string {
	return join(expr, scoped("meraki_org_info", orgScope), orgKey, "org_name")
}

func withNetworkName(expr string) string {
	return join(expr, scoped("meraki_network_info", networkScope), networkKey, "network_name")
}

func withNetwork(expr string) string { return withOrg(withNetworkName(expr)) }

// orUnjoined adds the series of expr that a join has lost for want of a match.
func orUnjoined(joined, expr string, on []string) string {
	return fmt.Sprintf("%s or on (%s) %s", joined, strings.Join(on, ", "), expr)
}

// withDevice leaves the network out of the match, as slow groups lag when a device moves.
func withDevice(expr string) string {
	return withNetwork(join(expr, scoped("meraki_device_status_info", networkScope), serialKey, "name"))
}
