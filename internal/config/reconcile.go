package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// reconcile applies the rules that span settings, and returns the first error.
func (d *draft) reconcile() error {
	d.mergePins()
	d.noteStretchLimits()
	d.resolveDisabledMetrics()
	return cmp.Or(
		d.resolveAPIRoot(),
		d.checkCredentials(),
		d.resolveOTLPURL(metricsSignal),
		d.resolveCollectors(),
		d.resolvePortSeries(),
	)
}

func (d *draft) noteStretchLimits() {
	d.Scheduler.MaxStretchFactorSet = d.isGiven("SCHEDULER__MAX_STRETCH_FACTOR")
	d.Scheduler.MaxIntervalSet = d.isGiven("SCHEDULER__MAX_INTERVAL_SECONDS")
}

func (d *draft) resolveAPIRoot() error {
	if !d.Meraki.AllowCustomBaseURL && !slices.Contains(regionalRoots, d.Meraki.BaseURL) {
		return fmt.Errorf("%[1]sMERAKI__API_BASE_URL is not a regional root such as %[2]s: "+
			"to send the key there, set %[1]sMERAKI__ALLOW_CUSTOM_API_BASE_URL=true",
			prefix, Nearest(d.Meraki.BaseURL, regionalRoots))
	}
	if d.Meraki.BaseURL == chinaRoot {
		d.API.Timeout = max(d.API.Timeout, 45*time.Second)
	}
	return nil
}

func (d *draft) resolveCollectors() error {
	isDisabled := func(name string) bool { return slices.Contains(d.disabledCollectors, name) }
	d.Collectors.Enabled = slices.DeleteFunc(d.Collectors.Enabled, isDisabled)
	if len(d.Collectors.Enabled) == 0 {
		variables := d.givenAmong("COLLECTORS__ENABLED_COLLECTORS", "COLLECTORS__DISABLE_COLLECTORS")
		return fmt.Errorf("no collector is left to run: check %s", strings.Join(variables, " and "))
	}
	return nil
}

func (d *draft) resolvePortSeries() error {
	const none = "none"
	bothGiven := d.isGiven("API__MS_PORT_METRICS_ENABLED") && d.isGiven("COLLECTORS__PORT_SERIES")
	hasPortSeries := d.Collectors.PortSeries != none
	if bothGiven && d.portMetrics != hasPortSeries {
		return fmt.Errorf("%[1]sAPI__MS_PORT_METRICS_ENABLED=%[2]t contradicts %[1]sCOLLECTORS__PORT_SERIES=%[3]s: keep one",
			prefix, d.portMetrics, d.Collectors.PortSeries)
	}
	if !d.portMetrics {
		d.Collectors.PortSeries = none
	}
	return nil
}

// mergePins adds the settings that each pin one group to SCHEDULER__GROUP_INTERVAL_OVERRIDES, which wins.
func (d *draft) mergePins() {
	merged := map[string]time.Duration{
		"ms_port_usage":          d.portUsagePin,
		"ms_packet_stats":        d.packetStatsPin,
		"clients_app_usage":      d.clientAppUsagePin,
		"clients_signal_quality": d.clientSignalPin,
	}
	maps.DeleteFunc(merged, func(_ string, interval time.Duration) bool { return interval == 0 })
	maps.Copy(merged, d.Scheduler.Pins)
	d.Scheduler.Pins = merged
}

// resolveDisabledMetrics replaces each name or pattern by the families that it matches, so that other packages need only compare names.
func (d *draft) resolveDisabledMetrics() {
	families := d.known.Families
	if len(families) == 0 {
		return
	}
	var resolved []string
	for _, name := range d.Cardinality.DisabledMetrics {
		matches := familiesMatching(name, families)
		if len(matches) > 0 {
			resolved = append(resolved, matches...)
			continue
		}
		resolved = append(resolved, name)
		d.notices = append(d.notices, fmt.Sprintf("%sCARDINALITY__DISABLED_METRICS names %s, which is never emitted; did you mean %s?",
			prefix, quote(name), Nearest(name, families)))
	}
	d.Cardinality.DisabledMetrics = resolved
}

// familiesMatching returns the families that a pattern matches, or that a name stands for with or without a final _total.
func familiesMatching(name string, families []string) []string {
	pattern := compileGlob(name)
	stem := strings.TrimSuffix(name, "_total")
	var matches []string
	for _, family := range families {
		if pattern.MatchString(family) || strings.TrimSuffix(family, "_total") == stem {
			matches = append(matches, family)
		}
	}
	return matches
}
