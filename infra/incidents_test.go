package infra_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/model"

	"meraki-collector/internal/testing/testrig"
	"meraki-collector/internal/testing/ticktest"
)

// An incident is played on each minute of a span, and must set off just its alerts.
type incident struct {
	name   string
	span   span
	play   func(o *troubledOrg, minute int) // counted from its start
	alerts []expectedAlert
}

type span struct{ from, until int } // minutes

type expectedAlert struct {
	name, subject string
	within        int    // minutes; docs/alerts.md states them
	says          string // its annotations, as describe gives them
}

// Nothing is wrong for the first three hours. The last span ends at the present, with its alerts firing.
var (
	blackout   = span{180, 215}
	revocation = span{235, 243}
	badDay     = span{280, 330}
)

const (
	inOffice = "organization=Fixture & Co network=Head office 1"
	inDepot  = "organization=Fixture & Co network=Malmö depot 1"
)

var incidents = []incident{
	{"a dark site", blackout, func(o *troubledOrg, _ int) { o.darkNetwork = depot },
		[]expectedAlert{{name: "MerakiNetworkDown", subject: depot, within: 8}}},
	{"an expired licence", blackout, func(o *troubledOrg, _ int) { o.licenseEnds = ticktest.Start },
		[]expectedAlert{{name: "MerakiLicensesExpired", within: 31}}},
	{"a revoked key", revocation, func(o *troubledOrg, _ int) { o.keyRevoked = true },
		[]expectedAlert{{name: "MerakiCollectionFailing", within: 7}}},

	{"a dead access point", badDay, func(o *troubledOrg, _ int) { o.offline = append(o.offline, depotAP) },
		[]expectedAlert{{"MerakiDeviceDown", depotAP, 8, inDepot + " device=MR 2 connected_to=MS 2 (QFMS-0000-0002) port 2"}}},
	{"an uplink that is down 7 minutes in every 12", badDay, func(o *troubledOrg, minute int) { o.wan1Failed = minute%12 < 7 },
		[]expectedAlert{{"MerakiUplinkFlapping", depotMX + " wan1", 18, inDepot + " device=MX 2"}}},
	{"an uplink port that bounces every 3 minutes", badDay, func(o *troubledOrg, minute int) {
		if minute%3 == 0 {
			o.bounce("1")
		}
	}, []expectedAlert{{"MerakiUplinkPortFlapping", officeSwitch + " 1", 31, inOffice + " device=MS 1"}}},
	{"an access port that bounces every minute", badDay, func(o *troubledOrg, _ int) { o.bounce("2") },
		[]expectedAlert{{"MerakiPortFlapping", officeSwitch + " 2", 37, inOffice + " device=MS 1"}}},
	{"an uplink port that is down", badDay, func(o *troubledOrg, _ int) { o.uplinkPortDown = true },
		[]expectedAlert{{"MerakiUplinkPortDown", depotSwitch + " 1", 16, inDepot + " device=MS 2"}}},
	{"CRC errors", badDay, func(o *troubledOrg, _ int) { o.crcErrors = true },
		[]expectedAlert{{"MerakiPortCRCErrors", officeSwitch + " 3", 35, inOffice + " device=MS 1"}}},
	{"a dead power supply", badDay, func(o *troubledOrg, _ int) { o.deadSupply = true },
		[]expectedAlert{{"MerakiPowerSupplyDown", officeSwitch, 16, inOffice + " device=MS 1"}}},
	{"a dead stack member", badDay, func(o *troubledOrg, _ int) { o.offline = append(o.offline, depotSecondSwitch) }, []expectedAlert{
		{"MerakiStackMemberDown", depotSecondSwitch, 8, inDepot + " device=MS 4"}, {"MerakiDeviceDown", depotSecondSwitch, 8, inDepot + " device=MS 4"},
	}},
	{"a dead primary appliance", badDay, func(o *troubledOrg, _ int) { o.offline = append(o.offline, officeMX) }, []expectedAlert{
		{"MerakiApplianceFailover", officeSpareMX, 11, inOffice + " device=MX 3"}, {"MerakiDeviceDown", officeMX, 8, inOffice + " device=MX 1"},
	}},
	{"a poor tunnel", badDay, func(o *troubledOrg, _ int) { o.poorVPN = true },
		[]expectedAlert{{"MerakiVPNQualityPoor", depot, 21, inDepot + " device=MX 2"}}},
	{"a critical alert of Meraki's", badDay, func(o *troubledOrg, _ int) { o.cameraAlert = true },
		[]expectedAlert{{"MerakiCriticalAlert", officeCamera, 11, inOffice + " device=MV 1"}}},
	{"a sensor at 48 °C", badDay, func(o *troubledOrg, _ int) { o.hot = true }, []expectedAlert{
		{"MerakiTemperatureHigh", officeSensor, 7, inOffice + " device=MT 1"}, {"MerakiSensorAlert", office, 6, inOffice + " device=MT 1, MT 3"},
	}},
	{"clients that cannot connect", badDay, func(o *troubledOrg, _ int) { o.wifiFailing = true },
		[]expectedAlert{{"MerakiWirelessConnectionsFailing", office, 36, inOffice + " device=MR 1"}}},
	{"a licence with 18 days left", badDay, func(o *troubledOrg, _ int) { o.licenseEnds = ticktest.Start.Add(18*24*time.Hour + 12*time.Hour) },
		[]expectedAlert{{"MerakiLicensesExpiring", "", 46, "organization=Fixture & Co days_left=18"}}},
	{"a new firewall rule", span{badDay.until - 15, badDay.until}, func(o *troubledOrg, minute int) {
		if minute == 0 {
			o.changes = append(o.changes, object{"ts": o.Clock.Now(), "networkId": office, "page": "Firewall"})
		}
	}, []expectedAlert{{"MerakiFirewallChanged", office, 7, inOffice + " device=MX 1, MX 3"}}},
}

// identify names an alert by its rule and what it is about.
func identify(name string, labels model.Metric) string {
	subject := cmp.Or(labelValues(labels, "serial", "interface", "port_id"), labelValues(labels, "network_id"))
	return expectedAlert{name: name, subject: subject}.id()
}

func (a expectedAlert) id() string { return strings.TrimSpace(a.name + " " + a.subject) }

func TestIncidents(t *testing.T) {
	end := time.Now().Truncate(time.Minute)
	start := end.Add(-time.Duration(badDay.until) * time.Minute)
	defer func(usual time.Time) { ticktest.Start = usual }(ticktest.Start)
	ticktest.Start = start // Prometheus takes no samples from the future

	prometheus := testrig.StartPrometheus(t)
	playIncidents(t, newTroubledOrg(t, "REMOTE_WRITE__URL="+prometheus.WriteURL))

	t.Run("each fires its alerts in time, and nothing else fires", func(t *testing.T) {
		fired := firstFirings(t, prometheus, start, end)
		for _, in := range incidents {
			for _, a := range in.alerts {
				minute, ok := fired[a.id()]
				after := minute - in.span.from
				t.Logf("%s: %s after %d minutes", in.name, a.id(), after)
				if !ok || after < 0 || after > a.within {
					t.Errorf("%s: %s must fire within %d minutes (fired: %v)", in.name, a.id(), a.within, ok)
				}
				delete(fired, a.id())
			}
		}
		for id, minute := range fired {
			t.Errorf("%s fired in minute %d", id, minute)
		}
	})

	t.Run("the alerts say where", func(t *testing.T) {
		said := currentAnnotations(t, prometheus)
		for _, in := range incidents {
			for _, a := range in.alerts {
				if said[a.id()] != a.says {
					t.Errorf("%s says %q, want %q", a.id(), said[a.id()], a.says)
				}
			}
		}
	})
}

func playIncidents(t *testing.T, o *troubledOrg) {
	for minute := range badDay.until {
		o.troubles = troubles{}
		for _, in := range incidents {
			if in.span.from <= minute && minute < in.span.until {
				in.play(o, minute-in.span.from)
			}
		}
		o.setStatuses()
		// A refused key is tried again only after a pause.
		mayFail := revocation.from <= minute && minute < revocation.until+15
		if _, err := o.TryTick(); err != nil && !mayFail {
			t.Fatalf("minute %d: %v", minute, err)
		}
	}
}

// firstFirings returns the minute in which each alert first fired. Prometheus evaluates rules only at the
// present, so it is asked when each expression had held on every minute of its rule's wait.
func firstFirings(t *testing.T, prometheus *testrig.Receiver, start, end time.Time) map[string]int {
	fired := map[string]int{}
	for _, r := range alertRules(t) {
		evaluations := int(r.For.Minutes()) + 1
		firing := fmt.Sprintf("count_over_time((%s)[%dm:1m]) == %[2]d", r.Expr, evaluations)
		for _, s := range query(t, prometheus, fmt.Sprintf("min_over_time(timestamp(%s)[%dm:1m])", firing, badDay.until), end) {
			minute := int(time.Unix(int64(s.Value), 0).Sub(start).Minutes())
			id := identify(r.Alert, s.Metric)
			if earlier, ok := fired[id]; !ok || minute < earlier {
				fired[id] = minute
			}
		}
	}
	return fired
}

// currentAnnotations has Prometheus run the network rules without their waits, and describes the alerts that it raises.
func currentAnnotations(t *testing.T, prometheus *testrig.Receiver) map[string]string {
	rules, err := os.ReadFile("alerts/network.yaml")
	if err != nil {
		t.Fatal(err)
	}
	// As one group they run in order, so that a last rule shows when all have.
	groupHeading := regexp.MustCompile(`(?m)^  - name: .*\n.*\n    rules:\n|^groups:\n|^ +for: .*\n`)
	evaluate(t, prometheus, "groups:\n  - name: all\n    interval: 1m\n    rules:\n"+groupHeading.ReplaceAllString(string(rules), ""))

	response, err := http.Get(prometheus.URL + "/api/v1/alerts")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	var reply struct {
		Data struct {
			Alerts []struct {
				Labels      model.Metric
				Annotations map[string]string
			}
		}
	}
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil {
		t.Fatal(err)
	}
	said := map[string]string{}
	for _, a := range reply.Data.Alerts {
		said[identify(string(a.Labels["alertname"]), a.Labels)] = describe(a.Annotations)
	}
	return said
}

func describe(annotations map[string]string) string {
	var parts []string
	for _, name := range []string{"organization", "network", "device", "connected_to", "days_left"} {
		if annotations[name] != "" {
			parts = append(parts, name+"="+annotations[name])
		}
	}
	return strings.Join(parts, " ")
}
