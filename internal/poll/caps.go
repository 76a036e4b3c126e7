package poll

import "meraki-collector/internal/group"

// applyCaps enforces the limits that keep part of a family: those on a family and on a
// collector, if dropping was asked for, and the series budget's on group.DeviceUp.
func (w *workList) applyCaps() error {
	limits := w.setup.Config.Cardinality
	totals := w.ledger.Totals()
	dropping := limits.Action == "drop"
	deviceRoom := w.budget.change.DeviceRoom
	collectorOf := map[string]string{}
	offered := map[string]int{}
	needed := w.budgeted() && totals[group.DeviceUp].Kept > deviceRoom
	for f := range w.selection.Families {
		count := totals[f.Name]
		collector := f.Group.Collector.Label
		collectorOf[f.Name] = collector
		offered[collector] += count.Kept
		over := count.Kept > limits.MaxSeriesPerFamily || limits.MaxSeriesPerCollector > 0 && offered[collector] > limits.MaxSeriesPerCollector
		needed = needed || count.Dropped > 0 || over && dropping
	}
	if !needed {
		return nil
	}
	kept := map[string]int{} // by family, and by collector
	return w.ledger.Cap(func(family string, room int) int {
		collector, capped := collectorOf[family]
		if family == group.DeviceUp && w.budgeted() {
			room = min(room, deviceRoom-kept[family])
		}
		if capped && dropping {
			room = min(room, limits.MaxSeriesPerFamily-kept[family])
		}
		if capped && dropping && limits.MaxSeriesPerCollector > 0 {
			room = min(room, limits.MaxSeriesPerCollector-kept[collector])
		}
		kept[family] += room
		kept[collector] += room
		return room
	})
}
