// Package telemetry holds the collector's own metrics.
package telemetry

import (
	"github.com/prometheus/client_golang/prometheus"

	"meraki-collector/internal/config"
	"meraki-collector/internal/ledger/series"
)

// A Family describes one of the collector's own metrics, for the docs.
type Family struct {
	Name, Type, Help string
	Labels           []string

	seriesPerLabelSet int
}

// Metrics is one tick's registry. Counters and histograms start from 0, and
// Gather adds them to the totals kept in state.
type Metrics struct {
	Families []Family
	registry *prometheus.Registry
	cfg      *config.Config
	gathered map[series.ID]float64

	// Counted as things happen.
	APIRequests, APIAttempts, APICalls, APIRetries, TokenWaits   *prometheus.CounterVec
	CollectorErrors, CollectionErrors                            *prometheus.CounterVec
	GroupAttempts, GroupFailures, GroupSkips, Backoffs, Unserved *prometheus.CounterVec
	LimitReached, CardinalityWarnings                            *prometheus.CounterVec
	WriteRequests, WriteBytes, WriteSamples, WriteFailures       *prometheus.CounterVec
	WriteDropped, StateUnits, StateLost, Ticks                   *prometheus.CounterVec
	UnannouncedChanges, droppedRows, WritePartlyRefused          *prometheus.CounterVec
	TokenWaitSeconds, QueueWaitSeconds, CollectorSeconds         *prometheus.HistogramVec

	EventsSent, EventsDropped *prometheus.CounterVec

	// Set from the state at the end of the tick.
	eventsWaiting                                                          *prometheus.GaugeVec
	up, buildInfo, orgStatus, profile, tokens, inventorySize               *prometheus.GaugeVec
	collectorSuccess, collectorStreak, collectorCadence, collectorSeries   *prometheus.GaugeVec
	CollectorUtilization, collectorActive                                  *prometheus.GaugeVec
	budget, effectiveBudget, budgetUtilization, overBudget                 *prometheus.GaugeVec
	demand, interval, stretch, shed, groupSuccess, groupAge, groupFailing  *prometheus.GaugeVec
	groupOverdue, groupLate, problem, progress, backlog, tickSeconds       *prometheus.GaugeVec
	productSeries, ownSeries, exposedSeries, totalSeries, familyCount      *prometheus.GaugeVec
	seriesSet, seriesBudget, budgetLeftOut                                 *prometheus.GaugeVec
	leftOut, familySeries, outboxSamples, outboxAge, chunks, manifestBytes *prometheus.GaugeVec
}

const (
	prefix           = "meraki_exporter_"
	collectorSeconds = prefix + "collector_duration_seconds"
)

// New returns an empty registry.
func New(cfg *config.Config) *Metrics {
	m := &Metrics{registry: prometheus.NewRegistry(), cfg: cfg, gathered: map[series.ID]float64{}}
	describe := func(kind, name, help string, labels []string) prometheus.Opts {
		m.Families = append(m.Families, Family{name, kind, help, labels, 1})
		return prometheus.Opts{Name: name, Help: help}
	}
	gaugeNamed := func(name, help string, labels ...string) *prometheus.GaugeVec {
		v := prometheus.NewGaugeVec(prometheus.GaugeOpts(describe("gauge", name, help, labels)), labels)
		m.registry.MustRegister(v)
		return v
	}
	gauge := func(name, help string, labels ...string) *prometheus.GaugeVec {
		return gaugeNamed(prefix+name, help, labels...)
	}
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		v := prometheus.NewCounterVec(prometheus.CounterOpts(describe("counter", prefix+name, help, labels)), labels)
		m.registry.MustRegister(v)
		return v
	}
	histogram := func(name, help string, buckets []float64, labels ...string) *prometheus.HistogramVec {
		describe("histogram", name, help, labels)
		m.Families[len(m.Families)-1].seriesPerLabelSet = len(buckets) + 3 // with +Inf, the count and the sum
		v := prometheus.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels)
		m.registry.MustRegister(v)
		return v
	}

	m.up = gaugeNamed("up", "1 if the tick could collect from Meraki, else 0. It is absent when ticks stop, and a scrape has Prometheus's own in its place.")
	m.problem = gauge("problem", "1 for each kind of problem that keeps data from the receiver, else 0. docs/troubleshooting.md explains the kinds.", "kind")
	m.buildInfo = gauge("build_info", "Always 1; carries the build.", "version", "commit")
	m.orgStatus = gauge("org_collection_status", "0 while the organization refuses us, priority 1 is overdue, or an organization or inventory call is failing, else 1.", "org_id")
	m.profile = gauge("collection_profile_info", "1 for the profile in use, 0 for the others.", "profile")
	m.Ticks = counter("ticks_total", "Ticks that ran to their end.")
	m.tickSeconds = gauge("tick_duration_seconds", "Time from the start of the tick to the end of its polling.")
	m.progress = gauge("cold_start_progress_ratio", "Share of targets that have been asked for at least once.")

	m.CollectorSeconds = histogram(collectorSeconds, "Time from a collector's first request of a tick to its last answer, if any succeeded.", cfg.Monitoring.HistogramBuckets, "collector")
	m.CollectorErrors = counter("collector_errors_total", "Fetches that failed after their retries.", "collector", "error_type")
	m.CollectionErrors = counter("collection_errors_total", "Ticks in which every fetch of a collector failed.", "collector", "error_type")
	m.collectorSuccess = gauge("collector_success_timestamp_seconds", "Unix time of the last tick in which the collector was not failing.", "collector")
	m.collectorStreak = gauge("collector_failure_streak", "Ticks in a row in which every fetch of the collector failed.", "collector")
	m.collectorCadence = gauge("collector_cadence_seconds", "The shortest interval among the collector's groups.", "collector")
	m.CollectorUtilization = gauge("collection_utilization_ratio", "Share of the minute between the collector's first request of the tick and its last answer.", "collector")
	m.collectorActive = gauge("collections_active", "1 if the collector had due requests left when the tick ended, so that its work goes on in the next, else 0.", "collector")
	m.APICalls = counter("collector_api_calls_total", "Fetches, each of which may take several requests.", "collector", "endpoint")

	m.APIRequests = counter("api_requests_total", "HTTP requests to Meraki, pages and retries included.", "endpoint", "method", "status_code")
	m.APIAttempts = counter("api_request_attempts_total", "The same requests, under other label names.", "operation", "status")
	m.APIRetries = counter("api_retry_total", "Requests that repeated a failed one.", "endpoint", "retry_reason")
	m.TokenWaits = counter("api_rate_limiter_throttled_total", "Requests that waited for a token of our own bucket when they were already a tick or more late. Not a count of 429s.", "org_id", "endpoint")
	m.TokenWaitSeconds = histogram(prefix+"api_rate_limiter_wait_seconds", "Waits for a token, whether or not the request was late.", []float64{0.01, 0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10, 30, 60}, "org_id", "endpoint")
	m.tokens = gauge("api_rate_limiter_tokens", "Tokens in the bucket at the end of polling.", "org_id")
	m.inventorySize = gauge("inventory_cache_size", "Rows of the inventory: networks and devices before the filter, availabilities after it.", "org_id", "cache_type")

	m.budget = gauge("scheduler_budget_rps", "The configured budget, in requests a second.")
	m.effectiveBudget = gauge("scheduler_effective_budget_rps", "The budget that the plan was solved for, after back-off and any egress share.")
	m.budgetUtilization = gauge("scheduler_budget_utilization_ratio", "Planned demand, deferred groups included, over the effective budget.")
	m.overBudget = gauge("scheduler_over_budget", "1 if stretching was not enough to fit the plan, else 0.")
	m.demand = gauge("scheduler_estimated_demand_rps", "The group's planned requests a second.", "group")
	m.interval = gauge("scheduler_interval_seconds", "The group's solved interval.", "group")
	m.stretch = gauge("scheduler_stretch_factor", "The group's interval over its floor.", "group")
	m.shed = gauge("scheduler_group_shed", "1 if the group is deferred to leftover budget, else 0.", "group")
	m.groupSuccess = gauge("scheduler_group_success_timestamp_seconds", "Unix time at which any of the group's values was last confirmed.", "group")
	m.groupAge = gauge("scheduler_group_data_age_seconds", "Time since the least recently confirmed of the group's targets was.", "group")
	m.groupOverdue = gauge("scheduler_group_overdue_seconds", "How far the group's latest target is past its own interval, which for some calls is longer than the group's.", "group")
	m.groupFailing = gauge("scheduler_group_failing_targets", "The group's targets whose last fetch failed.", "group")
	m.groupLate = gauge("scheduler_group_late_targets", "The group's targets that have had no answer for longer than their hold time; absent if none.", "group")
	m.droppedRows = counter("dropped_rows_total", "Rows of Meraki's answers, or series from them, left out as about nothing in the inventory (no_owner) or as repeats (duplicate).", "group", "reason")
	m.UnannouncedChanges = counter("unannounced_changes_total", "Changes that the daily sweep found and the change log never announced. The log names each one's group and network.")
	m.GroupAttempts = counter("scheduler_group_attempts_total", "Ticks in which the group was polled.", "group")
	m.GroupFailures = counter("scheduler_group_failures_total", "Ticks in which a fetch of the group failed.", "group")
	m.GroupSkips = counter("scheduler_group_skips_total", "Ticks that left due work of a deferred group undone.", "group")
	m.Backoffs = counter("scheduler_throttle_backoffs_total", "Cuts of the request rate after a 429.")
	m.backlog = gauge("scheduler_backlog_requests", "Requests that were still due when the tick ended.")
	m.QueueWaitSeconds = histogram(prefix+"task_queue_wait_seconds", "How long due work waited before it was started.", []float64{1, 5, 15, 30, 60, 120, 300, 900, 3600}, "phase")
	m.Unserved = counter("task_expired_before_start_total", "Due requests that a tick did not reach. They stay due.", "phase")

	m.seriesSet = gauge("series_set_info", "Always 1; carries the set of series in use, lean or all.", "set")
	m.seriesBudget = gauge("series_budget", "The most series that the collector may send; absent if there is no limit.")
	m.budgetLeftOut = gaugeNamed(LeftOutFamily, "About how many series of the family the series budget leaves out. ports is access if the uplinks' series are kept.", "metric", "ports")
	m.LimitReached = counter("cardinality_limit_reached_total", "Ticks in which the family was over a series limit.", "metric")
	m.CardinalityWarnings = counter("cardinality_warnings_total", "Times that the family grew past 1,000 (warning) or 10,000 (critical) series.", "metric_name", "severity")
	m.productSeries = gauge("cardinality_product_series", "Live series about the organization.")
	m.ownSeries = gauge("cardinality_exporter_series", "Live series about the collector, as of the tick before.")
	m.exposedSeries = gauge("cardinality_exposed_series", "All live series.")
	m.totalSeries = gauge("total_series", "All live series.")
	m.familyCount = gauge("cardinality_analyzed_metrics", "Families about the organization that have series.")
	m.familySeries = gauge("cardinality_family_series", "Live series of each family that has 1,000 or more.", "metric")
	m.collectorSeries = gauge("cardinality_collector_series", "Live series of each collector.", "collector")

	m.WriteRequests = counter("remote_write_requests_total", "Requests to the receiver. In each remote_write family, sent_by is otlp for the OTLP receiver, and absent for remote write.", sentByLabel)
	m.WriteBytes = counter("remote_write_bytes_total", "Compressed bytes sent to the receiver.", sentByLabel)
	m.WriteSamples = counter("remote_write_samples_total", "Samples that the receiver accepted, stale markers and re-sends included.", sentByLabel)
	m.WriteFailures = counter("remote_write_failures_total", "Times that sending stopped because the receiver failed.", sentByLabel)
	m.WriteDropped = counter("remote_write_dropped_samples_total", "Samples given up on: in a request that was refused, refused on a replay (and so probably stored before), expired in the outbox, or left_out for the receiver's limits.", "reason", sentByLabel)
	m.WritePartlyRefused = counter("remote_write_partly_refused_samples_total", "Samples in requests that met the receiver's series limit. It stores all but those of new series, and does not say how many those were.", sentByLabel)
	m.leftOut = gauge("remote_write_left_out_series", "Series that are not sent, as the receiver cannot take everything.", sentByLabel)
	m.outboxSamples = gauge("remote_write_outbox_samples", "Samples that earlier ticks had left undelivered.", sentByLabel)
	m.outboxAge = gauge("remote_write_outbox_age_seconds", "Age of the oldest of those samples.", sentByLabel)
	m.EventsSent = counter("events_sent_total", "Events that a destination accepted, repeats included.", "destination")
	m.EventsDropped = counter("events_dropped_total", "Events that will not arrive: capped in a storm, expired in the outbox, refused by a destination, or lost from the state.", "reason")
	m.eventsWaiting = gauge("events_waiting", "Events that earlier ticks had left undelivered.")
	m.StateUnits = counter("state_write_units_total", "Kilobytes written to state, each item rounded up, as DynamoDB bills them.")
	m.StateLost = counter("state_lost_chunks_total", "Parts of the state that were found missing or damaged.")
	m.chunks = gauge("state_chunks", "Chunks that the manifest names.")
	m.manifestBytes = gauge("state_manifest_bytes", "Size of the manifest.")
	return m
}
