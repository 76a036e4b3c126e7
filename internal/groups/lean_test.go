package groups_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"meraki-collector/internal/config"
	"meraki-collector/internal/groups"
	"meraki-collector/internal/ledger/series"
	"meraki-collector/internal/testing/ticktest"
)

func lean(c *config.Config) { c.Cardinality.Series = "lean" }

func leanPackets(sent, crcErrors int) string {
	return fmt.Sprintf(`[{"portId":"1","packets":[{"desc":"Total","total":%[1]d,"sent":%[1]d,"recv":0},
		{"desc":"CRC align errors","total":%[2]d,"sent":0,"recv":%[2]d}]}]`, sent, crcErrors)
}

func TestACounterGetsAZeroBeforeItEnds(t *testing.T) {
	b := newWiredBench(t, lean)
	for _, step := range []struct {
		sent, crcErrors int
		packets, errors []string
	}{
		{0, 0, nil, nil},
		{30, 0, []string{"sent 1 S1 10", "recv 1 S1 0"}, nil},
		{30, 6, []string{"sent 1 S1 10", "recv 1 S1 0"}, []string{"total 1 S1 2", "sent 1 S1 0", "recv 1 S1 2"}},
		{30, 0, []string{"sent 1 S1 10", "recv 1 S1 0"}, []string{"total 1 S1 0", "sent 1 S1 0", "recv 1 S1 0"}},
		{0, 0, []string{"sent 1 S1 0", "recv 1 S1 0"}, nil},
		{0, 0, nil, nil},
	} {
		got := b.poll("ms_packet_stats", "S1", leanPackets(step.sent, step.crcErrors))
		wantByDevice(got, "ms_port_packets_count", step.packets...)
		wantByDevice(got, "ms_port_packets_crcerrors_count", step.errors...)
		wantByDevice(got, "ms_port_packets_rate")
	}
}

func TestATotalStaysWithoutItsParts(t *testing.T) {
	got := newWiredBench(t, lean).poll("ms_packet_stats", "S1", `[{"portId":"1","packets":[{"desc":"Total","total":9,"sent":3,"recv":null}]}]`)
	wantByDevice(got, "ms_port_packets_count", "total 1 S1 3", "sent 1 S1 1")
}

func TestLeanKeepsErrorsThatTheStatusDoesNotTell(t *testing.T) {
	got := newWiredBench(t, lean).poll("ms_port_status/status", "S1", `[{"serial":"S1","ports":[
		{"portId":"1","status":"Disconnected","errors":["Port disconnected","PoE overload"]},
		{"portId":"2","status":"Disabled","errors":["Port disabled"]},
		{"portId":"3","status":"Disabled","securePort":{"active":false,"authenticationStatus":"Disabled"}},
		{"portId":"4","status":null,"errors":["Port disconnected"],"securePort":{"active":false,"authenticationStatus":"Enabled"}}]}]`)
	wantByDevice(got, "ms_port_error_active", "PoE overload 1 S1 1", "Port disconnected 4 S1 1")
	wantByDevice(got, "ms_port_disabled", "Port disabled 2 S1 1", "3 S1 1")
	wantByDevice(got, "ms_port_8021x_active", "4 S1 0")
}

func TestLeanLeavesOutOnlyWhatIsDeclared(t *testing.T) {
	rigs := map[string]*ticktest.Rig{}
	for _, set := range []string{"all", "lean"} {
		rigs[set] = ticktest.New(t, "tiny", "CARDINALITY__SERIES="+set)
		rigs[set].Ticks(1)
	}
	for _, g := range groups.All() {
		for _, f := range g.Families {
			all := rigs["all"].Series(f.Name)
			lean := rigs["lean"].Series(f.Name)
			added := slices.ContainsFunc(lean, func(s series.Sample) bool { return !slices.Contains(all, s) })
			if added || len(lean) < len(all) != (len(f.Omissions) > 0) {
				t.Errorf("%s declares %d omissions, and has %v in lean for %v in all", f.Name, len(f.Omissions), lean, all)
			}
		}
	}
}

func TestUplinksOnly(t *testing.T) {
	for _, byOrg := range []string{"true", "false"} {
		rig := ticktest.New(t, "tiny", "COLLECTORS__PORT_SERIES=uplinks", "API__MS_PORT_STATUS_USE_ORG_ENDPOINT="+byOrg)
		rig.Ticks(1)
		for port, want := range map[string][]string{
			"1": {"meraki_ms_port_packets_count", "meraki_ms_port_traffic_bytes_per_second", "meraki_ms_port_neighbor_present", "meraki_ms_port_status"},
			"2": {"meraki_ms_port_info", "meraki_ms_port_link_changes_total", "meraki_ms_port_status"},
		} {
			var got []string
			for _, s := range rig.Series("", "serial=QFMS-0000-0001", "port_id="+port, "lag_id=") {
				got = append(got, s.Name)
			}
			if slices.ContainsFunc(want, func(name string) bool { return !slices.Contains(got, name) }) || port == "2" && len(got) != len(want) {
				t.Errorf("port %s has %v, want %v", port, got, want)
			}
		}
	}
}

func TestDetailFollowsAnUplinkThatMoves(t *testing.T) {
	rig := ticktest.New(t, "tiny", "COLLECTORS__PORT_SERIES=uplinks", "API__MS_PORT_STATUS_USE_ORG_ENDPOINT=false", "API__MS_PACKET_STATS_INTERVAL=3600")
	rig.Ticks(1)
	rig.Answer("/QFMS-0000-0001/switch/ports/statuses", http.StatusOK,
		`[{"portId":"1","status":"Connected","isUplink":false},{"portId":"2","status":"Connected","isUplink":true}]`)
	rig.Ticks(7)
	got := rig.Series("meraki_ms_port_packets_count", "serial=QFMS-0000-0001", "direction=sent")
	if len(got) != 1 || got[0].Labels.Get("port_id") != "2" {
		t.Errorf("packets are counted for %v", got)
	}
}

func TestNoRequestForSeriesThatAreAllLeftOut(t *testing.T) {
	for _, c := range []struct{ setting, saved, kept string }{
		{"CARDINALITY__DISABLED_METRICS=meraki_ms_port_packets_*", "/statuses/packets", "/statuses/bySwitch"},
		{"COLLECTORS__DISABLE_COLLECTORS=ms_packet_stats", "/statuses/packets", "/statuses/bySwitch"},
		{"CARDINALITY__DISABLED_METRICS=meraki_ms_port_client_count", "/ports/clients/overview/byDevice", "/usage/history/byDevice/byInterval"},
		{"CARDINALITY__DISABLED_METRICS=meraki_mr_ssid_firewall_rules,meraki_mr_ssid_allow_lan_access", "/wireless/ssids", "/statuses/byDevice"},
		// The zones leave a note for the people count.
		{"CARDINALITY__DISABLED_METRICS=meraki_mv_*zone*,meraki_mv_sense_*", "/camera/sense", "/analytics/zones"},
	} {
		for _, settings := range [][]string{nil, {c.setting}} {
			rig := ticktest.New(t, "tiny", settings...)
			summary := rig.Ticks(1)
			saved := len(rig.Requests(c.saved))
			kept := len(rig.Requests(c.kept))
			if (saved == 0) != (settings != nil) || kept == 0 || len(summary.Problems) > 0 {
				t.Errorf("%s: %d requests for %s, %d for %s, problems %v", strings.Join(settings, ""), saved, c.saved, kept, c.kept, summary.Problems)
			}
		}
	}
}
