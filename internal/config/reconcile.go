package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// reconcile applies the rules that span settings.
func (d *draft) reconcile() error {
	d.mergePins()
	d.noteStretchLimits()
	d.resolveDisabledMetrics()
	return cmp.Or(d.settleRoot(), d.checkCredentials(), d.settleOTLP(metricsSignal), d.settleCollectors(), d.settlePorts())
}

func (d *draft) noteStretchLimits() {
	d.Scheduler.MaxStretchFactorSet = d.given["SCHEDULER__MAX_STRETCH_FACTOR"]
	d.Scheduler.MaxIntervalSet = d.given["SCHEDULER__MAX_INTERVAL_SECONDS"]
}

func (d *draft) settleRoot() error {
	if !d.Meraki.AllowCustomBaseURL && !slices.Contains(regionalRoots, d.Meraki.BaseURL) {
		return fmt.Errorf("%[1]sMERAKI__API_BASE_URL is not a regional root such as %[2]s: to send the key there, set %[1]sMERAKI__ALLOW_CUSTOM_API_BASE_URL=true",
			prefix, Nearest(d.Meraki.BaseURL, regionalRoots))
	}
	if d.Meraki.BaseURL == chinaRoot {
		d.API.Timeout = max(d.API.Timeout, 45*time.Second)
	}
	return nil
}

func (d *draft) checkCredentials() error {
	const rw, otlp = "REMOTE_WRITE__", "OTLP__"
	for _, rivals := range [][]string{
		{"MERAKI__API_KEY", "MERAKI__API_KEY_SECRET"},
		{rw + "PASSWORD", rw + "PASSWORD_SECRET"},
		{rw + "TLS_CA", rw + "TLS_CA_SECRET"},
		{rw + "TLS_CERT", rw + "TLS_CERT_SECRET"},
		{otlp + "TLS_CA", otlp + "TLS_CA_SECRET"},
		{otlp + "TLS_CERT", otlp + "TLS_CERT_SECRET"},
		{rw + "USERNAME", rw + "BEARER_TOKEN", rw + "BEARER_TOKEN_SECRET", rw + "SIGV4_REGION"},
	} {
		if set := d.among(rivals...); len(set) > 1 {
			return fmt.Errorf("%s and %s are both set: keep one", set[0], set[1])
		}
	}
	if set := d.among(rw+"PASSWORD", rw+"PASSWORD_SECRET"); len(set) > 0 && d.RemoteWrite.Username == "" {
		return fmt.Errorf("%s needs %s%sUSERNAME", set[0], prefix, rw)
	}
	for _, section := range []string{rw, otlp} {
		if d.given[section+"TLS_KEY"] && len(d.among(section+"TLS_CERT", section+"TLS_CERT_SECRET")) == 0 {
			return fmt.Errorf("%s needs %s%sTLS_CERT", d.nameOf(section+"TLS_KEY"), prefix, section)
		}
	}
	set := d.among(rw+"USERNAME", rw+"BEARER_TOKEN", rw+"BEARER_TOKEN_SECRET", rw+"SIGV4_REGION")
	if len(set) > 0 && hasUserinfo(d.RemoteWrite.URL.Reveal()) {
		return fmt.Errorf("%s%sURL holds credentials and %s is set too: keep one", prefix, rw, set[0])
	}
	return nil
}

// among returns the full names of those settings that the user set.
func (d *draft) among(names ...string) (set []string) {
	for _, name := range names {
		if d.given[name] {
			set = append(set, prefix+name)
		}
	}
	return set
}

func (d *draft) settleCollectors() error {
	d.Collectors.Enabled = slices.DeleteFunc(d.Collectors.Enabled, func(name string) bool { return slices.Contains(d.disabled, name) })
	if len(d.Collectors.Enabled) == 0 {
		return fmt.Errorf("no collector is left to run: check %s", strings.Join(d.among("COLLECTORS__ENABLED_COLLECTORS", "COLLECTORS__DISABLE_COLLECTORS"), " and "))
	}
	return nil
}

func (d *draft) settlePorts() error {
	const none = "none"
	both := d.given["API__MS_PORT_METRICS_ENABLED"] && d.given["COLLECTORS__PORT_SERIES"]
	if both && d.portMetrics == (d.Collectors.PortSeries == none) {
		return fmt.Errorf("%[1]sAPI__MS_PORT_METRICS_ENABLED=%[2]t contradicts %[1]sCOLLECTORS__PORT_SERIES=%[3]s: keep one", prefix, d.portMetrics, d.Collectors.PortSeries)
	}
	if !d.portMetrics {
		d.Collectors.PortSeries = none
	}
	return nil
}

func (d *draft) mergePins() {
	merged := map[string]time.Duration{
		"ms_port_usage":          d.portUsage,
		"ms_packet_stats":        d.packetStats,
		"clients_app_usage":      d.clientAppUsage,
		"clients_signal_quality": d.clientSignal,
	}
	maps.DeleteFunc(merged, func(_ string, interval time.Duration) bool { return interval == 0 })
	maps.Copy(merged, d.Scheduler.Pins)
	d.Scheduler.Pins = merged
}

// resolveDisabledMetrics spells out each name or pattern as the families that it matches, so that others can compare exactly.
func (d *draft) resolveDisabledMetrics() {
	families := d.known.Families
	if len(families) == 0 {
		return
	}
	var resolved []string
	for _, name := range d.Cardinality.DisabledMetrics {
		pattern := compileGlob(name)
		before := len(resolved)
		for _, family := range families {
			if pattern.MatchString(family) || strings.TrimSuffix(family, "_total") == strings.TrimSuffix(name, "_total") {
				resolved = append(resolved, family)
			}
		}
		if len(resolved) == before {
			resolved = append(resolved, name)
			d.notices = append(d.notices, fmt.Sprintf("%sCARDINALITY__DISABLED_METRICS names %s, which is never emitted; did you mean %s?",
				prefix, quote(name), Nearest(name, families)))
		}
	}
	d.Cardinality.DisabledMetrics = resolved
}
