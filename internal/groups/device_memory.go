package groups

import (
	"net/url"
	"slices"
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/wire"
)

var deviceMemory = register(group.Group{
	Name: "device_memory", Priority: group.Performance, Floor: 5 * time.Minute, Collector: group.Device,
})

type memoryStatLabels struct {
	deviceLabels
	Stat string `label:"stat"`
}

var (
	memoryTotal   = group.Gauge[deviceLabels](deviceMemory, "meraki_device_memory_total_bytes", "Memory fitted to the device, in bytes.")
	memoryUsed    = group.Gauge[memoryStatLabels](deviceMemory, "meraki_device_memory_used_bytes", "Most memory in use over 5 minutes, in bytes.")
	memoryFree    = group.Gauge[memoryStatLabels](deviceMemory, "meraki_device_memory_free_bytes", "Least memory free over 5 minutes, in bytes.")
	memoryPercent = group.Gauge[deviceLabels](deviceMemory, "meraki_device_memory_usage_percent", "Most memory in use over 5 minutes, 0-100.")
)

type memoryRow struct {
	serialRef
	Provisioned wire.Num
	Intervals   []memoryInterval
}

type memoryInterval struct {
	EndTs  wire.Time
	Memory struct {
		Used struct {
			Maximum     wire.Num
			Percentages struct{ Maximum wire.Num }
		}
		Free struct{ Minimum wire.Num }
	}
}

// memorySilentNote marks a device that had no row, and is of a product not known
// to report memory. For the other products a missing row is a passing gap.
var memorySilentNote = group.NewNote[bool]()

var memoryProducts = []string{inventory.Wireless, inventory.Switch, inventory.Appliance}

var _ = group.PollShared(group.Job{
	Group: deviceMemory, Scope: group.Devices().Reachable(), Leaves: memorySilentNote.Topic,
	Steady: func(in group.In) bool {
		silent, _ := memorySilentNote.Get(in, in.Key)
		return silent
	},
	SteadyShare: 0.03,
	Request: group.Request{
		Operation: "getOrganizationDevicesSystemMemoryUsageHistoryByInterval",
		Path:      "/organizations/{organizationId}/devices/system/memory/usage/history/byInterval",
		Query:     url.Values{"timespan": {"300"}, "interval": {"300"}},
		PerPage:   20,
		Batch:     group.Serials(20),
		Sparse:    true,
	},
	Series: group.About(4),
}, memoryRow.owner, func(in group.In, rows []memoryRow, out *group.Out) {
	if len(rows) == 0 && !slices.Contains(memoryProducts, in.Device.Product) {
		memorySilentNote.Leave(out, true)
	}
	const kib = 1024
	row, labels := wire.Only(rows), device(in.Device)
	memoryTotal.Add(out, labels, row.Provisioned.Times(kib).If(row.Provisioned.True()))
	memory := wire.Newest(row.Intervals, func(i memoryInterval) wire.Time { return i.EndTs }).Memory
	memoryUsed.Add(out, memoryStatLabels{labels, "max"}, memory.Used.Maximum.Times(kib))
	memoryFree.Add(out, memoryStatLabels{labels, "min"}, memory.Free.Minimum.Times(kib))
	memoryPercent.Add(out, labels, memory.Used.Percentages.Maximum)
})
