package groups_test

import (
	"fmt"
	"net/http"
	"testing"

	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/testing/ticktest"
)

// withDevices replaces the bench's devices, and keeps its networks.
func (b *jobBench) withDevices(devices ...inventory.Device) *jobBench {
	var networks []inventory.Network
	for _, n := range b.view.Inventory.AllNetworks {
		networks = append(networks, inventory.Network{ID: n.ID, Products: n.Products, Bound: n.Bound})
	}
	b.view.Inventory = inventory.New(inventory.Organization{}, networks, devices, b.view.Config.NetworkFilter)
	return b
}

func accessPointIn(network, serial, firmware string) inventory.Device {
	return inventory.Device{Serial: serial, Model: "MR46", Product: inventory.Wireless, NetworkID: network, Firmware: firmware}
}

func TestFirmwareIsNotUpToDateOffTheConfiguredVersion(t *testing.T) {
	const current, off, locked = "wireless-31-1", "Not running configured version", "Firmware locked. Please contact support."
	camera := inventory.Device{Serial: "C1", Product: inventory.Camera, NetworkID: "N_2", Firmware: off}
	b := newJobBench(t, "").withDevices(
		accessPointIn("N_1", "AP1", current), accessPointIn("N_1", "AP2", off),
		accessPointIn("N_2", "AP3", current), camera,
		accessPointIn("N_3", "AP4", locked))
	byNetwork := func(body string) string {
		values := map[string]float64{}
		for _, sample := range b.pollOrg("org_firmware_compliance", body).samples {
			values[sample.Labels.Get("network_id")] = sample.Value
		}
		return fmt.Sprint(values)
	}
	wantEqual(t, "with no upgrade", byNetwork(`[]`), "map[N_1:0 N_2:1]")
	wantEqual(t, "with an upgrade", byNetwork(`[{"serial":"AP4","deviceStatus":"scheduled"}]`), "map[N_1:0 N_2:1 N_3:0]")
}

func TestEveryApplianceButZAndVirtualIsAskedForItsScore(t *testing.T) {
	for model, want := range map[string]string{"MX68": "A1", "C8111-G2-MX": "A1", "C8455-G2-MX": "A1", "Z4C": "", "VMX-S": "", "vMX100": ""} {
		b := newJobBench(t, "").withDevices(inventory.Device{Serial: "A1", Model: model, Product: inventory.Appliance, NetworkID: "N_1"})
		wantEqual(t, "asked as a "+model, b.targets("mx_performance"), want)
	}
}

func TestModelDecidesTheProductOnlyWhereNoneIsGiven(t *testing.T) {
	b := newJobBench(t, "")
	productOf := func(row string) string {
		b.pollOrg("inventory/devices", `[{"serial":"D1",`+row+`}]`)
		devices, _ := group.DevicesNote.Get(group.In{View: b.view}, group.OrgKey)
		return devices[0].Product
	}
	for model, want := range map[string]string{
		"MR46": "wireless", "CW9166I": "wireless", "C9120AXI": "wireless", "CW9800M": "wirelessController", "C9800-40": "wirelessController",
		"MS130-8": "switch", "C9300-48P": "switch", "MX68": "appliance", "Z4": "appliance", "VMX-S": "appliance", "C8111-G2-MX": "appliance",
		"MV22": "camera", "MT10": "sensor", "MG41": "cellularGateway", "XY1": "",
	} {
		wantEqual(t, "the product of a "+model, productOf(`"model":"`+model+`"`), want)
	}
	wantEqual(t, "a given product", productOf(`"model":"CW9800M","productType":"campusGateway"`), "campusGateway")
}

func TestAllBandsMaskedIsEverySupportedBand(t *testing.T) {
	got := newWiredBench(t).poll("mg_cellular_config/bands", "G1", `[{"serial":"G1","bySlot":[{"slot":"sim1","bySignalType":[
		{"type":"LTE","masked":["all"],"enabled":[],"supported":["2","4","12"]},
		{"type":"UMTS","masked":["all"]},{"type":"GSM","masked":["900"]}]}]}]`)
	wantByDevice(got, "mg_cellular_bands", "lte G1 sim1 masked 3", "lte G1 sim1 enabled 0", "lte G1 sim1 supported 3")
}

func TestSTPPriorityOfASwitchProfile(t *testing.T) {
	const first, second = "QFMS-0000-0002", "QFMS-0000-0004"
	rig := ticktest.New(t, "tiny", "COLLECTORS__ENABLED_COLLECTORS=device")
	rig.Answer("/switch/stacks", http.StatusOK, `[]`)
	rig.Answer("/N_1002/switch/stp", http.StatusOK, `{"stpBridgePriority":[{"switchProfiles":["7"],"stpPriority":4096},{"stacks":["8"],"stpPriority":0}]}`)
	rig.Answer("/devices/"+first, http.StatusOK, `{"switchProfileId":"7"}`)
	rig.Answer("/devices/"+second, http.StatusOK, `{"switchProfileId":"8"}`)
	rig.Ticks(40)
	rig.Want("meraki_ms_stp_priority", []string{"serial=" + first}, 4096)
	rig.Want("meraki_ms_stp_priority", []string{"serial=" + second})
	wantEqual(t, "requests for the profile", len(rig.Requests("/devices/"+first)), 1)
	wantEqual(t, "requests where no profile has a priority", len(rig.Requests("/devices/QFMS-0000-0001")), 0)
}

func TestSTPProfileFromTheInventoryYieldsToTheSwitchsOwn(t *testing.T) {
	b := newWiredBench(t)
	b.pollOrg("inventory/devices", `[
		{"serial":"S1","productType":"switch","networkId":"N_1","switchProfileId":"7"},
		{"serial":"S2","productType":"switch","networkId":"N_1","switchProfileId":7}]`)
	devices, _ := group.DevicesNote.Get(group.In{View: b.view}, group.OrgKey)
	b.withDevices(devices...)
	b.poll("ms_stp/settings", "N_1", `{"stpBridgePriority":[{"switches":["S2"],"stpPriority":8192},{"switchProfiles":["7"],"stpPriority":4096}]}`)
	wantByDevice(b.poll("ms_stp/switches", "N_1", ""), "ms_stp_priority", "S1 4096", "S2 8192")
	wantTargets(b, "ms_stp/profiles", "")
}

func TestSTPPriorityOfANullProfileGoesToNoDevice(t *testing.T) {
	b := newWiredBench(t)
	b.poll("ms_stp/settings", "N_1", `{"stpBridgePriority":[{"switches":["S2"],"switchProfiles":[null],"stpPriority":4096}]}`)
	wantByDevice(b.poll("ms_stp/switches", "N_1", ""), "ms_stp_priority", "S2 4096")
}
