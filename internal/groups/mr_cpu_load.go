package groups

import (
	"net/url"
	"slices"
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/wire"
)

var mrCPULoad = register(group.Group{
	Name: "mr_cpu_load", Priority: group.Performance, Floor: 5 * time.Minute, Collector: group.Device,
})

var mrLoad = group.Gauge[deviceLabels](mrCPULoad, "meraki_mr_cpu_load_5min",
	"Load average over 5 minutes, as a percentage of the access point's cores; above 100 when work is queueing.")

type mrCPURow struct {
	serialRef
	CPUCount wire.Num
	Series   []mrCPUSample
}

type mrCPUSample struct {
	Ts       wire.Time
	CPULoad5 wire.Num
}

var _ = group.PollShared(group.Job{
	Group: mrCPULoad, Scope: wirelessAPs.Reachable(),
	Request: group.Request{
		Operation: "getOrganizationWirelessDevicesSystemCpuLoadHistory",
		Path:      "/organizations/{organizationId}/wireless/devices/system/cpu/load/history",
		Query:     url.Values{"timespan": {"300"}},
		PerPage:   20,
		Batch:     group.Serials(20),
	},
	Series: group.About(1),
}, mrCPURow.owner, func(in group.In, rows []mrCPURow, out *group.Out) {
	const fullCore = 1 << 16 // the load is in fixed point
	cores := rows[0].CPUCount.Float()
	samples := slices.DeleteFunc(slices.Clone(rows[0].Series), func(s mrCPUSample) bool { return !s.CPULoad5.Known() })
	load := wire.Newest(samples, func(s mrCPUSample) wire.Time { return s.Ts }).CPULoad5
	mrLoad.Add(out, device(in.Device), load.Times(100).Over(fullCore*cores).If(cores > 0))
})
