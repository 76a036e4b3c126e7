package status

import (
	"fmt"
	"maps"
	"slices"
	"time"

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

// An Answer says why some series are missing, or that they are not.
type Answer struct {
	Subject  string `json:"subject"`
	Reason   Reason `json:"reason"`
	Sentence string `json:"answer"`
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
	name := f.Name
	g := f.Group
	report := s.report.Groups[g.Name]
	if a, found := s.budgetTrouble(name); found {
		return a
	}
	switch {
	case !f.InSet(s.report.Lean):
		return answer(name, Derivable, "is not in the lean set: query %s, or set MERAKI_EXPORTER_CARDINALITY__SERIES=all", f.Omissions[0].PromQL())
	case report.Off != "" && !slices.Contains(s.report.Disabled, name):
		return answer(name, offReason(report.Off), "is not collected: it comes from %s, and %s", g.Name, ExplainOff(g, report.Off))
	case slices.Contains(s.report.Disabled, name):
		setting := "MERAKI_EXPORTER_CARDINALITY__DISABLED_METRICS"
		if f.PerPort() {
			setting = "MERAKI_EXPORTER_COLLECTORS__PORT_SERIES or " + setting
		}
		return answer(name, SwitchedOff, "is not collected: %s leaves it out", setting)
	case s.view.Inventory == nil:
		return s.withoutInventory(name)
	}
	e := s.groupEvidence(g, func(family string) bool { return family == name })
	a := s.fromEvidence(name, g, e)
	partlyDerivable := s.report.Lean && len(f.Omissions) > 0 && report.Targets > 0 && len(e.absent) == 0
	if partlyDerivable && (a.Reason == Fine || a.Reason == Unsupported) {
		return answer(name, Fine, "is fine: it has %s; the lean set leaves out those that follow from others (see docs/metrics.md)", e)
	}
	return a
}

func (s *State) whyGroup(g *group.Group) Answer {
	report := s.report.Groups[g.Name]
	var families, leftOut []string
	for _, f := range g.Families {
		families = append(families, f.Name)
	}
	for _, l := range s.report.LeftOut {
		if slices.Contains(families, l.Family) {
			leftOut = append(leftOut, l.Family)
		}
	}
	e := s.groupEvidence(g, func(family string) bool { return slices.Contains(families, family) })
	switch {
	case report.Off == schedule.AllLeftOut && len(leftOut) > 0:
		return s.partlyLeftOut(g.Name, e, leftOut)
	case report.Off != "":
		return answer(g.Name, offReason(report.Off), "is not collected: %s", ExplainOff(g, report.Off))
	case s.view.Inventory == nil:
		return s.withoutInventory(g.Name)
	}
	a := s.fromEvidence(g.Name, g, e)
	switch {
	case a.Reason == Unsupported && len(families) == 0 && report.Confirmed:
		age := s.silence() + time.Duration(report.Oldest)*time.Second
		return answer(g.Name, Fine, "is fine: it gives events and no metrics, and was last polled %s ago", Span(age))
	case a.Reason == Fine && len(leftOut) > 0:
		return s.partlyLeftOut(g.Name, e, leftOut)
	}
	return a
}

// fromEvidence answers for a group that is on, or for one of its families.
func (s *State) fromEvidence(name string, g *group.Group, e evidence) Answer {
	if e.series == 0 && s.filterHides(g) {
		return answer(name, FilteredOut, "is filtered out: the network filter leaves out everything that %s applies to", g.Name)
	}
	if a, found := s.trouble(name, e); found {
		return a
	}
	switch {
	case e.series > 0:
		return answer(name, Fine, "is fine: it has %s", e)
	case s.report.Groups[g.Name].Targets == 0:
		return answer(name, Unsupported, "is not supported here: the organization has nothing that %s applies to", g.Name)
	case len(e.absent) > 0 && telemetry.FindProblems(s.report, s.ledger, s.now).Has(telemetry.KeyPermissions):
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
	leftOut := s.report.LeftOut[i]
	how := "is left out"
	if leftOut.AccessOnly {
		how = "is kept only for uplinks"
	} else if leftOut.Family == group.DeviceUp {
		how = "is left out for some devices"
	}
	return answer(subject, OverSeriesBudget, "%s, to stay within MERAKI_EXPORTER_CARDINALITY__MAX_SERIES=%d; it would take about %d series more",
		how, s.report.MaxSeries, leftOut.Series), true
}

func (s *State) whyOwn(name string) Answer {
	if a, found := s.budgetTrouble(name); found {
		return a
	}
	e := evidence{oldest: s.silence()}
	e.count(s.ledger.Get(telemetry.OwnSeriesJob, group.OrgKey), func(family string) bool { return family == name || telemetry.FamilyOf(family) == name })
	if a, found := s.deliveryTrouble(name, e); found {
		return a
	}
	if e.series == 0 {
		return answer(name, Fine, "is fine: it is one of the collector's own, and has had nothing to report")
	}
	return answer(name, Fine, "is fine: it has %s", e)
}

func (s *State) whyDevice(subject string, d *inventory.Device) Answer {
	if s.view.Inventory.Device(d.Serial) == nil {
		return answer(subject, FilteredOut, "is filtered out: it is in %s, which the network filter does not select", s.placeOf(d))
	}
	e := s.targetEvidence(func(t group.Target) bool { return t.Key == d.Serial })
	if a, found := s.targetTrouble(subject, e); found {
		return a
	}
	in := group.In{View: s.view}
	if !in.Reachable(d.Serial) {
		status, _ := group.StatusNote.Fresh(in, d.Serial)
		return answer(subject, Fine, "is %s, so it is not asked for telemetry; it has %s", status, e)
	}
	return coverage(subject, e)
}

func (s *State) placeOf(d *inventory.Device) string {
	for _, n := range s.view.Inventory.AllNetworks {
		if n.ID == d.NetworkID {
			return fmt.Sprintf("network %q (%s)", n.Name, n.ID)
		}
	}
	return "no network"
}

func (s *State) whyNetwork(subject string, n *inventory.Network) Answer {
	if !n.Selected {
		return answer(subject, FilteredOut, "is filtered out: the network filter does not select it")
	}
	e := s.targetEvidence(func(t group.Target) bool {
		return t.Network != nil && t.Network.ID == n.ID || t.Device != nil && t.Device.NetworkID == n.ID
	})
	if a, found := s.targetTrouble(subject, e); found {
		return a
	}
	return coverage(subject, e)
}

// targetTrouble is trouble for a device or a network, which the series budget can leave out in part.
func (s *State) targetTrouble(subject string, e evidence) (Answer, bool) {
	var leftOut []string
	for _, l := range s.report.LeftOut {
		if l.Family == group.DeviceUp && !e.statusDropped {
			continue
		}
		if slices.Contains(e.possible, l.Family) {
			leftOut = append(leftOut, l.Family)
		}
	}
	if slices.Contains(leftOut, group.DeviceUp) {
		e.dropped = 0 // for the budget, not by a cap
	}
	if a, found := s.trouble(subject, e); found {
		return a, true
	}
	return s.partlyLeftOut(subject, e, leftOut), len(leftOut) > 0
}

func (s *State) partlyLeftOut(subject string, e evidence, families []string) Answer {
	return answer(subject, OverSeriesBudget, "has %s, but series of %s are left out to stay within MERAKI_EXPORTER_CARDINALITY__MAX_SERIES=%d",
		e, telemetry.FirstFew(families), s.report.MaxSeries)
}

// coverage answers for a device or a network that is in no trouble.
func coverage(subject string, e evidence) Answer {
	switch {
	case len(e.offGroups) > 0:
		return answer(subject, NotInProfile, "has %s, but none from %s: not in the %s profile", e, telemetry.FirstFew(e.offGroups), e.outsideProfile)
	case len(e.absent) > 0:
		return answer(subject, Unsupported, "has %s, but none from %s: not supported there", e, telemetry.FirstFew(e.absent))
	}
	return answer(subject, Fine, "is fine: it has %s", e)
}

// trouble gives the gravest thing that keeps series from the receiver, if there is one.
func (s *State) trouble(subject string, e evidence) (Answer, bool) {
	if a, found := s.deliveryTrouble(subject, e); found {
		return a, true
	}
	switch {
	case s.ledger.Lockout.Reason != "":
		return answer(subject, Failing, "is failing, as is all collection: %s", s.ledger.Lockout.Reason), true
	case e.dropped > 0:
		return answer(subject, Capped, "has %d series dropped by a cap and %d kept: raise MERAKI_EXPORTER_CARDINALITY__MAX_SERIES_PER_FAMILY "+
			"or MERAKI_EXPORTER_MONITORING__MAX_CARDINALITY_PER_COLLECTOR", e.dropped, e.series), true
	case len(e.failing) > 0:
		return answer(subject, Failing, "is failing in %s (%s), and has %s", telemetry.FirstFew(e.failing), e.err, e), true
	case len(e.deferred) > 0:
		return answer(subject, Deferred, "is deferred in %s, as the plan is over budget, and has %s", telemetry.FirstFew(e.deferred), e), true
	case len(e.unpolled) > 0:
		return answer(subject, NotYetPolled, "is not yet polled in full by %s, and has %s", telemetry.FirstFew(e.unpolled), e), true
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
		h := s.ledger.Destinations[name].Health
		receiver := telemetry.Receiver(name)
		switch leftOut := among(h.LeftOutFamilies); {
		case len(leftOut) > 0:
			return answer(subject, LeftOut, "has series left out, of %s, as %s cannot take more than %s", telemetry.FirstFew(leftOut), receiver, h.Limit), true
		case len(among(h.Families)) > 0:
			return answer(subject, Refused, "was in a request that %s refused %s ago (%s)", receiver, Span(s.now.Sub(h.RefusedAt)), h.Refusal), true
		case h.Error != "" && e.series > 0:
			return answer(subject, Undelivered, "is collected, but %s is not taking it: %s", receiver, h.Error), true
		}
	}
	return Answer{}, false
}
