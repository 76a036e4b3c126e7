package status

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/meraki"
	"meraki-collector/internal/schedule"
	"meraki-collector/internal/telemetry"
)

// A Reason is an Answer for scripts.
type Reason string

// The reasons.
const (
	Fine             Reason = "fine"
	FilteredOut      Reason = "filtered_out"
	NotInProfile     Reason = "not_in_profile"
	SwitchedOff      Reason = "switched_off"
	Deferred         Reason = "deferred"
	Unsupported      Reason = "not_supported"
	Failing          Reason = "failing"
	NotYetPolled     Reason = "not_yet_polled"
	Derivable        Reason = "not_in_series_set"
	OverSeriesBudget Reason = "left_out_for_series_budget"
	Capped           Reason = "dropped_by_cap"
	Refused          Reason = "refused_by_receiver"
	LeftOut          Reason = "left_out_for_receiver"
	Undelivered      Reason = "undelivered"
	Stopped          Reason = "collector_stopped"
)

// An Answer says why a metric or a device's series are missing, or that they are not.
type Answer struct {
	Subject  string `json:"subject"`
	Reason   Reason `json:"reason"`
	Sentence string `json:"answer"`
}

// Why answers for a metric's name or a device's serial. It fails if it is neither.
func (s *State) Why(subject string) (Answer, error) {
	for _, g := range s.groups {
		if i := slices.IndexFunc(g.Families, func(f *group.Family) bool { return f.Name == subject }); i >= 0 {
			return s.whyMetric(g.Families[i]), nil
		}
	}
	if slices.ContainsFunc(telemetry.New(s.view.Config).Families, func(f telemetry.Family) bool {
		return f.Name == subject || f.Name == telemetry.FamilyOf(subject)
	}) {
		return s.whyOwn(subject), nil
	}
	serial := strings.ToUpper(subject)
	if strings.Contains(subject, "_") {
		return Answer{}, fmt.Errorf("%s is not a metric that this collector emits", subject)
	}
	if s.view.Inventory == nil {
		return s.withoutInventory(serial), nil
	}
	for _, d := range s.view.Inventory.AllDevices {
		if d.Serial == serial {
			return s.whyDevice(d), nil
		}
	}
	read := s.since(s.ledger.Record(group.DevicesNote.Job(), group.OrgKey).Polled)
	return Answer{}, fmt.Errorf("%s is neither a metric nor a serial in the inventory of organization %s, read %s ago", subject, s.orgID, Span(read))
}

func answer(subject string, reason Reason, format string, args ...any) Answer {
	return Answer{subject, reason, subject + " " + fmt.Sprintf(format, args...) + "."}
}

func (s *State) withoutInventory(subject string) Answer {
	if s.report.Error != "" {
		return answer(subject, Failing, "is failing, as is all collection: %s", s.report.Error)
	}
	return answer(subject, NotYetPolled, "is not yet polled: the inventory is still being read")
}

func (s *State) whyMetric(f *group.Family) Answer {
	name, g := f.Name, f.Group
	report := s.report.Groups[g.Name]
	if a, found := s.budgetTrouble(name); found {
		return a
	}
	switch {
	case !f.InSet(s.report.Lean):
		return answer(name, Derivable, "is not in the lean set: query %s, or set MERAKI_EXPORTER_CARDINALITY__SERIES=all", f.Omissions[0].PromQL())
	case report.Off != "" && !slices.Contains(s.report.Disabled, name):
		return answer(name, offReason(report.Off), "is not collected: it comes from %s, and %s", g.Name, explainOff(g, report.Off))
	case slices.Contains(s.report.Disabled, name):
		setting := "MERAKI_EXPORTER_CARDINALITY__DISABLED_METRICS"
		if f.PerPort() {
			setting = "MERAKI_EXPORTER_COLLECTORS__PORT_SERIES or " + setting
		}
		return answer(name, SwitchedOff, "is not collected: %s leaves it out", setting)
	case s.view.Inventory == nil:
		return s.withoutInventory(name)
	}
	e := s.metricEvidence(f)
	if e.series == 0 && s.filterHides(g) {
		return answer(name, FilteredOut, "is filtered out: the network filter leaves out everything that %s applies to", g.Name)
	}
	if a, found := s.trouble(name, e); found {
		return a
	}
	switch {
	case s.report.Lean && len(f.Omissions) > 0 && report.Targets > 0 && len(e.absent) == 0:
		return answer(name, Fine, "is fine: it has %s; the lean set leaves out those that follow from others (see docs/metrics.md)", e)
	case e.series > 0:
		return answer(name, Fine, "is fine: it has %s", e)
	case report.Targets == 0:
		return answer(name, Unsupported, "is not supported here: the organization has nothing that %s applies to", g.Name)
	case len(e.absent) > 0 && telemetry.Assess(s.report, s.ledger, s.now).Has(telemetry.KeyPermissions):
		return answer(name, Failing, "is failing: Meraki denies %s and other calls; %s", g.Name, meraki.PermissionAdvice)
	case len(e.absent) > 0:
		return answer(name, Unsupported, "is not supported here: Meraki says that the feature behind %s is not available, "+
			"which it can also say to a key that lacks the permission", g.Name)
	}
	return answer(name, Unsupported, "is not supported here, or has nothing to report: %s is polled, but Meraki's answers hold no value for it", g.Name)
}

// budgetTrouble answers for a family that the series budget leaves out.
func (s *State) budgetTrouble(subject string) (Answer, bool) {
	i := slices.IndexFunc(s.report.LeftOut, func(l schedule.LeftOut) bool { return l.Family == telemetry.FamilyOf(subject) })
	if i < 0 {
		return Answer{}, false
	}
	leftOut, how := s.report.LeftOut[i], "is left out"
	if leftOut.AccessOnly {
		how = "is kept only for uplinks"
	} else if leftOut.Family == group.DeviceUp {
		how = "is left out for some devices"
	}
	return answer(subject, OverSeriesBudget, "%s, to stay within MERAKI_EXPORTER_CARDINALITY__MAX_SERIES=%d; it would take about %d series more",
		how, s.report.MaxSeries, leftOut.Series), true
}

// leftOutFor lists the families that the series budget keeps a device from having in full.
func (s *State) leftOutFor(d *inventory.Device) []string {
	about := map[string]bool{}
	for _, j := range s.jobsAbout(d) {
		for f := range j.Yields() {
			about[f.Name] = true
		}
	}
	if e := s.ledger.Get(group.StatusNote.Job(), d.Serial); e == nil || e.Tally.Dropped() == 0 {
		delete(about, group.DeviceUp)
	}
	var families []string
	for _, l := range s.report.LeftOut {
		if about[l.Family] {
			families = append(families, l.Family)
		}
	}
	return families
}

func (s *State) whyOwn(name string) Answer {
	if a, found := s.budgetTrouble(name); found {
		return a
	}
	e := evidence{oldest: s.silence()}
	e.count(s.ledger.Get(telemetry.Job, group.OrgKey), func(family string) bool { return family == name || telemetry.FamilyOf(family) == name })
	if a, found := s.deliveryTrouble(name, e); found {
		return a
	}
	if e.series == 0 {
		return answer(name, Fine, "is fine: it is one of the collector's own, and has had nothing to report")
	}
	return answer(name, Fine, "is fine: it has %s", e)
}

func (s *State) whyDevice(d *inventory.Device) Answer {
	inv := s.view.Inventory
	if inv.Device(d.Serial) == nil {
		place := "no network"
		if i := slices.IndexFunc(inv.AllNetworks, func(n *inventory.Network) bool { return n.ID == d.NetworkID }); i >= 0 {
			place = fmt.Sprintf("network %q (%s)", inv.AllNetworks[i].Name, d.NetworkID)
		}
		return answer(d.Serial, FilteredOut, "is filtered out: it is in %s, which the network filter does not select", place)
	}
	e := s.deviceEvidence(d)
	leftOut := s.leftOutFor(d)
	if slices.Contains(leftOut, group.DeviceUp) {
		e.dropped = 0 // for the budget, not by a cap
	}
	if a, found := s.trouble(d.Serial, e); found {
		return a
	}
	if len(leftOut) > 0 {
		return answer(d.Serial, OverSeriesBudget, "has %s, but series of %s are left out to stay within MERAKI_EXPORTER_CARDINALITY__MAX_SERIES=%d",
			e, telemetry.Some(leftOut), s.report.MaxSeries)
	}
	switch status, _ := group.StatusNote.Fresh(group.In{View: s.view}, d.Serial); {
	case !(group.In{View: s.view}).Reachable(d.Serial):
		return answer(d.Serial, Fine, "is %s, so it is not asked for telemetry; it has %s", status, e)
	case len(e.offGroups) > 0:
		return answer(d.Serial, NotInProfile, "has %s, but none from %s: %s", e, telemetry.Some(e.offGroups), strings.Replace(e.off, "it is ", "", 1))
	case len(e.absent) > 0:
		return answer(d.Serial, Unsupported, "has %s, but none from %s: not supported there", e, telemetry.Some(e.absent))
	}
	return answer(d.Serial, Fine, "is fine: it has %s", e)
}

// trouble gives the gravest thing that keeps series from the receiver, if there is one.
func (s *State) trouble(subject string, e evidence) (Answer, bool) {
	if a, found := s.deliveryTrouble(subject, e); found {
		return a, true
	}
	switch {
	case s.ledger.Refusal.Reason != "":
		return answer(subject, Failing, "is failing, as is all collection: %s", s.ledger.Refusal.Reason), true
	case e.dropped > 0:
		return answer(subject, Capped, "has %d series dropped by a cap and %d kept: raise MERAKI_EXPORTER_CARDINALITY__MAX_SERIES_PER_FAMILY "+
			"or MERAKI_EXPORTER_MONITORING__MAX_CARDINALITY_PER_COLLECTOR", e.dropped, e.series), true
	case len(e.failing) > 0:
		return answer(subject, Failing, "is failing in %s (%s), and has %s", telemetry.Some(e.failing), e.err, e), true
	case len(e.deferred) > 0:
		return answer(subject, Deferred, "is deferred in %s, as the plan is over budget, and has %s", telemetry.Some(e.deferred), e), true
	case len(e.unpolled) > 0:
		return answer(subject, NotYetPolled, "is not yet polled in full by %s, and has %s", telemetry.Some(e.unpolled), e), true
	}
	return Answer{}, false
}

func (s *State) deliveryTrouble(subject string, e evidence) (Answer, bool) {
	if s.silence() > telemetry.Lookback {
		return answer(subject, Stopped, "is not being sent, as no tick has finished for %s; it had %s", Span(s.silence()), e), true
	}
	among := func(families []string) []string {
		return slices.DeleteFunc(slices.Clone(families), func(family string) bool { return !slices.Contains(e.families, family) })
	}
	for _, name := range slices.Sorted(maps.Keys(s.ledger.Destinations)) {
		h, receiver := s.ledger.Destinations[name].Health, telemetry.Receiver(name)
		switch leftOut := among(h.LeftOutFamilies); {
		case len(leftOut) > 0:
			return answer(subject, LeftOut, "has series left out, of %s, as %s cannot take more than %s", telemetry.Some(leftOut), receiver, h.Limit), true
		case len(among(h.Families)) > 0:
			return answer(subject, Refused, "was in a request that %s refused %s ago (%s)", receiver, Span(s.now.Sub(h.RefusedAt)), h.Refusal), true
		case h.Error != "" && e.series > 0:
			return answer(subject, Undelivered, "is collected, but %s is not taking it: %s", receiver, h.Error), true
		}
	}
	return Answer{}, false
}
