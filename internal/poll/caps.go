package poll

import "meraki-collector/internal/group"

// applyCaps enforces the limits that keep part of a family: those on a family and on a
// collector, if dropping was asked for, and the series budget's on group.DeviceUp.
func (w *workList) applyCaps() error {
	if !w.needsCaps() {
		return nil
	}
	limits := w.setup.Config.Cardinality
	collectorOf := map[string]string{}
	for f := range w.selection.Families {
		collectorOf[f.Name] = f.Group.Collector.Label
	}
	keptByFamily := map[string]int{}
	keptByCollector := map[string]int{}
	return w.ledger.Cap(func(family string, offered int) int {
		room := offered
		if family == group.DeviceUp && w.budgeted() {
			room = min(room, w.budget.change.DeviceRoom-keptByFamily[family])
		}
		collector, selected := collectorOf[family]
		if selected && limits.Action == "drop" {
			room = min(room, limits.MaxSeriesPerFamily-keptByFamily[family])
			if limits.MaxSeriesPerCollector > 0 {
				room = min(room, limits.MaxSeriesPerCollector-keptByCollector[collector])
			}
		}
		keptByFamily[family] += room
		keptByCollector[collector] += room
		return room
	})
}

// needsCaps reports whether some series must be dropped, or some have been and may have room again.
func (w *workList) needsCaps() bool {
	limits := w.setup.Config.Cardinality
	totals := w.ledger.Totals()
	if w.budgeted() && totals[group.DeviceUp].Kept > w.budget.change.DeviceRoom {
		return true
	}
	byCollector := map[string]int{}
	for f := range w.selection.Families {
		count := totals[f.Name]
		collector := f.Group.Collector.Label
		byCollector[collector] += count.Kept
		collectorOver := limits.MaxSeriesPerCollector > 0 && byCollector[collector] > limits.MaxSeriesPerCollector
		over := collectorOver || count.Kept > limits.MaxSeriesPerFamily
		if count.Dropped > 0 || over && limits.Action == "drop" {
			return true
		}
	}
	return false
}
