package groups

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
)

var mxSecurityEvents = register(group.Group{
	Name: "mx_security_events", Priority: group.Health, Floor: 5 * time.Minute, Collector: group.Device,
})

type mxEventLabels struct {
	Type string `label:"event_type"`
}

var mxEvents = group.Gauge[mxEventLabels](mxSecurityEvents, "meraki_mx_security_events_count",
	"Security events since the previous poll (5 minutes by default), by type; absent for a type with none.")

type mxEventRow struct{ EventType, NetworkID, DeviceMac string }

// mxEventsReadNote is where the last window ended.
var mxEventsReadNote = group.NewNote[time.Time]()

// mxEventWindow starts where the last one ended, so that each event counts once.
// After a long outage it starts afresh: the backlog would look like an attack.
func mxEventWindow(in group.In) url.Values {
	read, ok := mxEventsReadNote.Get(in, group.OrgKey)
	if age := in.Now.Sub(read); !ok || age < time.Second || age > max(time.Hour, 2*in.Interval) {
		return url.Values{"timespan": {strconv.Itoa(int(in.Interval.Seconds()))}}
	}
	return url.Values{"t0": {timestamp(read)}, "t1": {timestamp(in.Now)}}
}

var _ = group.Poll(group.Job{
	Group: mxSecurityEvents, Scope: group.Org(inventory.Appliance), Leaves: mxEventsReadNote.Topic,
	Request: group.Request{
		Operation: "getOrganizationApplianceSecurityEvents",
		Path:      "/organizations/{organizationId}/appliance/security/events",
		Params:    mxEventWindow,
		PerPage:   1000,
	},
	Series: group.About(2),
}, func(in group.In, rows []mxEventRow, out *group.Out) {
	networkOfMAC := map[string]string{}
	for _, d := range in.Inventory.Of(inventory.Appliance) {
		if in.Inventory.Filtered && d.MAC != "" {
			networkOfMAC[strings.ToLower(d.MAC)] = d.NetworkID
		}
	}
	counts := map[mxEventLabels]int{}
	for _, row := range rows {
		if in.Inventory.Allows(cmp.Or(row.NetworkID, networkOfMAC[strings.ToLower(row.DeviceMac)])) {
			counts[mxEventLabels{orUnknown(row.EventType)}]++
		}
	}
	mxEvents.AddCounts(out, counts)
	mxEventsReadNote.Leave(out, in.Now.UTC().Truncate(time.Second))
})
