package config

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
)

const metricsPath = "/v1/metrics"

func (d *draft) otlpSection() section {
	o := &d.OTLP
	const intro = "[OTLP/HTTP](outputs.md#otlp) goes alone or beside remote write. " +
		"`REMOTE_WRITE__JOB`, `__INSTANCE`, `__LABELS`, `__RESEND_SECONDS` and `__OUTBOX_MAX_AGE_SECONDS` apply to it too."
	own := []setting{
		{"OTLP__ENDPOINT", "", address(&d.otlpBase, "http", "https"), "Base URL of the receiver, such as `https://otel.example.com:4318`. `/v1/metrics` is added to it."},
		{"OTLP__SIGNALS", "metrics", signals(&o.Signals), "What is sent. Setting it also lets the [standard variables](outputs.md#the-standard-variables) fill in what is unset."},
		{"OTLP__HEADERS", "", secretHeaders(&o.Headers), "Headers for every request, such as `api-key=...`. They count as a credential."},
		{"OTLP__HEADERS_SECRET", "", reference(&o.HeadersSecret), "Where more of them are stored in AWS, in the same form."},
		{"OTLP__COMPRESSION", "gzip", choice(&o.Compression, "gzip", "none"), "How requests are compressed."},
		{"OTLP__COUNTERS", "sum", choice(&o.Counters, "sum", "gauge"), "Counters go as cumulative sums. Use `gauge` for a receiver that takes only delta sums, such as Datadog or Dynatrace."},
		{"OTLP__STALE_MARKERS", "true", boolean(&o.StaleMarkers), "End a series with a point that has no recorded value. Turn it off if the receiver refuses such points."},
	}
	return section{"OTLP", intro, slices.Concat(own, tlsSettings("OTLP__", &o.Endpoint), requestSettings("OTLP__", &o.Endpoint))}
}

func signals(field *[]string) kind {
	const accepts = "a list of signals, of which there is one: metrics"
	return kind{accepts: accepts, set: func(value string) error {
		items, err := splitList(strings.ToLower(value))
		if err != nil {
			return err
		}
		*field = slices.Compact(items)
		if !slices.Equal(*field, []string{"metrics"}) {
			return mustBe(accepts, value)
		}
		return nil
	}}
}

// secretHeaders is for vendors' keys, whose header names do not always show what they are.
func secretHeaders(field *Secret) kind {
	k := headers(field)
	k.credential = always
	return k
}

// settleOTLP works out the URL that metrics go to.
func (d *draft) settleOTLP() error {
	source := d.nameOf("OTLP__ENDPOINT")
	switch {
	case d.otlpBase == "" && d.given["OTLP__SIGNALS"]:
		return fmt.Errorf("%[1]sOTLP__SIGNALS needs %[1]sOTLP__ENDPOINT, or %[2]sENDPOINT in the environment", prefix, standardPrefix)
	case d.otlpBase == "":
		return nil
	case source == standardMetricsPrefix+"ENDPOINT": // the standard has this one used as it is
		d.OTLP.URL = d.otlpBase
		return nil
	}
	base, _ := url.Parse(d.otlpBase.Reveal()) // it was checked when it was read
	if strings.HasSuffix(strings.TrimRight(base.Path, "/"), metricsPath) {
		return fmt.Errorf("%s is a base URL, to which %s is added: remove that from its end", source, metricsPath)
	}
	d.OTLP.URL = Secret(base.JoinPath(metricsPath).String())
	return nil
}
