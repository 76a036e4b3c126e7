package groups

import (
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/meraki/wire"
)

var mxDHCPSubnets = register(group.Group{
	Name: "mx_dhcp_subnets", Priority: group.Configuration, Floor: 15 * time.Minute, Collector: group.Device,
})

type mxSubnetLabels struct {
	deviceLabels
	Subnet string `label:"subnet"`
	VLAN   string `label:"vlan"`
}

var (
	mxSubnetUsed = group.Gauge[mxSubnetLabels](mxDHCPSubnets, "meraki_mx_dhcp_subnet_used_ips",
		"Addresses now leased in the DHCP subnet.")
	mxSubnetFree = group.Gauge[mxSubnetLabels](mxDHCPSubnets, "meraki_mx_dhcp_subnet_free_ips",
		"Addresses now free in the DHCP subnet.")
)

type mxSubnetRow struct {
	Subnet, VlanID       string
	UsedCount, FreeCount wire.Num
}

// mxNoSubnetsNote counts empty answers in a row. It takes two to show that an
// appliance serves no DHCP, since one that is restarting also lists nothing.
var mxNoSubnetsNote = group.NewNote[int]()

const mxEmptyAnswers = 2

var _ = group.Poll(group.Job{
	Group: mxDHCPSubnets, Scope: group.Devices(inventory.Appliance).Reachable(), WritesNote: mxNoSubnetsNote.NoteKind,
	ReadOnChange: func(in group.In) bool {
		empty, _ := mxNoSubnetsNote.Get(in, in.Key)
		return empty >= mxEmptyAnswers
	},
	OnChangeShare: 0.05,
	Request: group.Request{
		Operation:   "getDeviceApplianceDhcpSubnets",
		Path:        "/devices/{serial}/appliance/dhcp/subnets",
		AbsentOn400: true,
	},
	Series: group.About(6.8),
}, func(in group.In, rows []mxSubnetRow, out *group.Out) {
	for _, row := range rows {
		labels := mxSubnetLabels{device(in.Device), row.Subnet, row.VlanID}
		mxSubnetUsed.Add(out, labels, row.UsedCount)
		mxSubnetFree.Add(out, labels, row.FreeCount)
	}
	if len(rows) == 0 {
		empty, _ := mxNoSubnetsNote.Get(in, in.Key)
		mxNoSubnetsNote.Write(out, min(empty+1, mxEmptyAnswers))
	}
})
