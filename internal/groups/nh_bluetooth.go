package groups

import (
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/meraki/wire"
)

var nhBluetooth = register(group.Group{
	Name: "nh_bluetooth", Priority: group.Performance, Floor: 5 * time.Minute, Collector: group.NetworkHealth,
})

var nhBluetoothClients = group.Gauge[networkLabels](nhBluetooth, "meraki_network_bluetooth_clients_count",
	"Bluetooth clients that the network's access points heard over 5 minutes."+stretchedSeen)

var (
	nhScanningNote = group.NewNote[bool]()
	nhHeardNote    = group.NewNote[bool]() // the last count was above 0
)

type nhBluetoothSettingsRow struct{ ScanningEnabled wire.Num }

var _ = group.Poll(group.Job{
	Group:        nhBluetooth,
	Part:         "settings",
	Scope:        wirelessNetworks,
	ReadOnChange: group.Always,
	WritesNote:   nhScanningNote.NoteKind,
	Request: group.Request{
		Operation:   "getNetworkWirelessBluetoothSettings",
		Path:        "/networks/{networkId}/wireless/bluetooth/settings",
		AbsentOn400: true,
	},
}, func(_ group.In, rows []nhBluetoothSettingsRow, out *group.Out) {
	if scanning := wire.Only(rows).ScanningEnabled; scanning.Known() {
		nhScanningNote.Write(out, scanning.True())
	}
})

// bluetoothIsOff reports whether scanning is off and the last count was 0. The count
// matters because clients stay in the window for a while after scanning stops.
func bluetoothIsOff(in group.In) bool {
	scanning, known := nhScanningNote.Fresh(in, in.Key)
	heard, _ := nhHeardNote.Get(in, in.Key)
	return known && !scanning && !heard
}

var _ = group.Poll(group.Job{
	Group: nhBluetooth, Part: "clients", Scope: wirelessNetworks, ReadOnChange: bluetoothIsOff, OnChangeShare: 0.7,
	ReadsNotes: []group.NoteKind{nhScanningNote.NoteKind}, WritesNote: nhHeardNote.NoteKind,
	Request: group.Request{
		Operation:   "getNetworkBluetoothClients",
		Path:        "/networks/{networkId}/bluetoothClients",
		Window:      distinctWindow(5*time.Minute, 7*day),
		PerPage:     1000,
		AbsentOn400: true,
	},
	Series: group.About(1),
}, func(in group.In, rows []struct{}, out *group.Out) {
	nhBluetoothClients.Add(out, network(in.Network), wire.Known(len(rows)))
	nhHeardNote.Write(out, len(rows) > 0)
})
