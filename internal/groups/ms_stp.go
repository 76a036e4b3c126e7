package groups

import (
	"slices"
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/wire"
)

var msSTP = register(group.Group{
	Name: "ms_stp", Priority: group.Configuration, Floor: 15 * time.Minute, Collector: group.Device,
})

var msBridgePriority = group.Gauge[deviceLabels](msSTP, "meraki_ms_stp_priority",
	"Spanning tree bridge priority set for the switch or its stack; the lowest becomes root.")

type msSTPRow struct {
	StpBridgePriority []struct {
		Switches, Stacks []string
		StpPriority      wire.Num
	}
}

// msPrioritiesNote is by serial or stack id. Stacks are expanded in a
// derivation, so it does not matter which answer is read first after a change.
var msPrioritiesNote = group.NewNote[map[string]wire.Num]()

var _ = group.Poll(group.Job{
	Group: msSTP, Part: "settings", Scope: group.NetworksHolding(1, inventory.Switch), Steady: group.Always, Leaves: msPrioritiesNote.Topic,
	Request: group.Request{Operation: "getNetworkSwitchStp", Path: "/networks/{networkId}/switch/stp"},
}, func(_ group.In, rows []msSTPRow, out *group.Out) {
	priorities := map[string]wire.Num{}
	for _, entry := range wire.Only(rows).StpBridgePriority {
		for _, id := range slices.Concat(entry.Switches, entry.Stacks) {
			priorities[id] = entry.StpPriority
		}
	}
	msPrioritiesNote.Leave(out, priorities)
})

var _ = group.Derive(group.Job{
	Group: msSTP, Part: "switches", Scope: group.NetworksHolding(1, inventory.Switch),
	Needs:  []group.Topic{msPrioritiesNote.Topic, msMembersNote.Topic},
	Series: func(in group.In) float64 { return min(float64(in.Network.Count(inventory.Switch)), 2.5) },
}, func(in group.In, out *group.Out) {
	priorities, _ := msPrioritiesNote.Get(in, in.Key)
	members, _ := msMembersNote.Fresh(in, in.Key)
	for _, d := range in.Network.Devices {
		priority := priorities[d.Serial]
		if i := slices.IndexFunc(members, func(m msMember) bool { return m.Serial == d.Serial }); i >= 0 {
			priority = priorities[members[i].Stack].Or(priority) // a stack is one bridge
		}
		msBridgePriority.Add(out, device(d), priority)
	}
})
