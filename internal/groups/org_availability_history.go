package groups

import (
	"net/url"
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/wire"
)

var orgAvailabilityHistory = register(group.Group{
	Name: "org_availability_history", Priority: group.Health, Floor: 5 * time.Minute, Collector: group.Organization,
})

var orgStatusChanges = group.Gauge[productStatusLabels](orgAvailabilityHistory, "meraki_org_devices_availability_changes_count",
	"Device status changes since the previous poll, normally 5 minutes ago, by product type and new status.")

type orgStatusChangeRow struct {
	Ts      wire.Time
	Network idRef
	Device  struct{ ProductType string }
	Details struct {
		New []struct{ Name, Value string }
	}
}

type orgStatusWindow struct {
	End     time.Time
	Counted []productStatusLabels
}

var orgStatusWindowNote = group.NewNote[orgStatusWindow]()

// orgStatusWindowOf starts where the last window ended, so that each change is
// counted once. After a long pause it looks back only so far: days of changes
// in one sample would look like a storm.
func orgStatusWindowOf(in group.In) (start, end time.Time) {
	end = in.Now.Truncate(time.Second)
	span := in.Interval
	if last, ok := orgStatusWindowNote.Get(in, in.Key); ok {
		span = min(max(end.Sub(last.End), time.Second), max(time.Hour, 2*in.Interval))
	}
	const longest = 30 * day // the API looks back 31 days
	return end.Add(-min(span, longest)).Truncate(time.Second), end
}

var _ = group.Poll(group.Job{
	Group: orgAvailabilityHistory, Scope: group.Org(), Leaves: orgStatusWindowNote.Topic,
	Request: group.Request{
		Operation: "getOrganizationDevicesAvailabilitiesChangeHistory",
		Path:      "/organizations/{organizationId}/devices/availabilities/changeHistory",
		Params: func(in group.In) url.Values {
			start, _ := orgStatusWindowOf(in)
			return url.Values{"t0": {timestamp(start)}}
		},
		PerPage: 1000,
	},
	Series: group.About(2),
}, func(in group.In, rows []orgStatusChangeRow, out *group.Out) {
	start, end := orgStatusWindowOf(in)
	counts := map[productStatusLabels]int{}
	for _, row := range rows {
		outside := !row.Ts.IsZero() && (row.Ts.Before(start) || !row.Ts.Before(end))
		if outside || !in.Inventory.Allows(row.Network.ID) {
			continue
		}
		status := ""
		for _, detail := range row.Details.New {
			if detail.Name == "status" {
				status = detail.Value
			}
		}
		counts[productStatusLabels{orUnknown(row.Device.ProductType), orUnknown(status)}]++
	}
	last, _ := orgStatusWindowNote.Get(in, in.Key)
	orgStatusWindowNote.Leave(out, orgStatusWindow{end, orgZeroVanished(counts, last.Counted)})
	orgStatusChanges.AddCounts(out, counts)
})
