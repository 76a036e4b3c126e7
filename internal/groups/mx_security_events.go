package groups

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/wire"
)

var mxSecurityEvents = register(group.Group{
	Name: "mx_security_events", Priority: group.Health, Floor: 5 * time.Minute, Collector: group.Device,
})

type mxEventLabels struct {
	Type string `label:"event_type"`
}

var mxEvents = group.Gauge[mxEventLabels](mxSecurityEvents, "meraki_mx_security_events_count",
	"Security events that Meraki has shown since the previous poll (5 minutes by default), by type; absent for a type with none.")

type mxEventRow struct {
	Ts                              wire.Time
	EventType, NetworkID, DeviceMac string
	Signature, SrcIP, DestIP        wire.Fingerprint
}

func (r mxEventRow) identify() group.LogEntry {
	return group.LogEntry{
		At:     r.Ts.Time,
		Kind:   r.EventType,
		Digest: group.LogDigest(r.Ts.Time, r.EventType, r.DeviceMac, r.Signature.String(), r.SrcIP.String(), r.DestIP.String()),
	}
}

type mxEventCursor struct{ group.LogCursor }

// UnmarshalJSON also takes the first release's note: the time up to which, inclusive, it had counted.
func (c *mxEventCursor) UnmarshalJSON(raw []byte) error {
	if raw[0] == '{' {
		return json.Unmarshal(raw, &c.LogCursor)
	}
	var counted time.Time
	err := json.Unmarshal(raw, &counted)
	c.LogCursor = group.LogCursorAt(counted.Add(time.Nanosecond))
	return err
}

var mxEventCursorNote = group.NewNote[mxEventCursor]()

var _ = group.Poll(group.Job{
	Group: mxSecurityEvents, Scope: group.Org(inventory.Appliance), Leaves: mxEventCursorNote.Topic,
	Request: group.Request{
		Operation: "getOrganizationApplianceSecurityEvents",
		Path:      "/organizations/{organizationId}/appliance/security/events",
		Params: func(in group.In) url.Values {
			last, _ := mxEventCursorNote.Get(in, group.OrgKey)
			return countedLog(in, mxEventRow.identify).Query(last.LogCursor, in.Now)
		},
		PerPage: 1000,
	},
	Series: group.About(2),
}, func(in group.In, rows []mxEventRow, out *group.Out) {
	last, _ := mxEventCursorNote.Get(in, group.OrgKey)
	news, next := countedLog(in, mxEventRow.identify).Advance(last.LogCursor, in.Now, mxSelectedEvents(in, rows))
	counts := map[mxEventLabels]int{}
	for _, row := range news.New {
		counts[mxEventLabels{orUnknown(row.EventType)}]++
	}
	mxEvents.AddCounts(out, counts)
	mxEventCursorNote.Leave(out, mxEventCursor{next})
})

// mxSelectedEvents returns the events that pass the network filter.
func mxSelectedEvents(in group.In, rows []mxEventRow) []mxEventRow {
	if !in.Inventory.Filtered {
		return rows
	}
	networkOfMAC := map[string]string{}
	for _, d := range in.Inventory.Of(inventory.Appliance) {
		if d.MAC != "" {
			networkOfMAC[strings.ToLower(d.MAC)] = d.NetworkID
		}
	}
	return slices.DeleteFunc(slices.Clone(rows), func(row mxEventRow) bool {
		return !in.Inventory.Allows(cmp.Or(row.NetworkID, networkOfMAC[strings.ToLower(row.DeviceMac)]))
	})
}
