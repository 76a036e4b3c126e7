package groups_test

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"meraki-collector/internal/config"
	"meraki-collector/internal/group"
	"meraki-collector/internal/groups"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/ledger/series"
	"meraki-collector/internal/meraki/wire"
	"meraki-collector/internal/schedule"
)

// A jobBench hands answers straight to jobs and keeps their notes, so that a
// test chooses the order and the time of every poll.
type jobBench struct {
	*testing.T
	view  *group.View
	now   time.Time
	notes map[[2]string]*group.StoredNote
}

func newJobBench(t *testing.T, licensing string, configure ...func(*config.Config)) *jobBench {
	cfg := config.Default()
	cfg.Meraki.OrgID = "1"
	cfg.Cardinality.Series = "all"
	for _, change := range configure {
		change(&cfg)
	}
	products := []string{inventory.Wireless, inventory.Sensor, inventory.Appliance}
	inv := inventory.New(inventory.Organization{LicensingModel: licensing},
		[]inventory.Network{{ID: "N_1", Products: products}, {ID: "N_2", Products: products, Bound: true}, {ID: "N_3", Products: products}},
		[]inventory.Device{
			{Serial: "MT-1", Model: "MT10", Product: inventory.Sensor, NetworkID: "N_1"},
			{Serial: "MV-1", Model: "MV22", Product: inventory.Camera, NetworkID: "N_1"},
			{Serial: "MT-2", Model: "MT10", Product: inventory.Sensor, NetworkID: "N_2"},
		}, cfg.NetworkFilter)
	b := &jobBench{T: t, now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC), notes: map[[2]string]*group.StoredNote{}}
	b.view = &group.View{Config: &cfg, Inventory: inv, Notes: func(job, key string) (*group.StoredNote, bool) {
		return b.notes[[2]string{job, key}], false
	}}
	return b
}

func onlyFirstNetwork(c *config.Config) { c.NetworkFilter.IncludeIDs = []string{"N_1"} }

func (b *jobBench) wait(d time.Duration) { b.now = b.now.Add(d) }

func (b *jobBench) ago(d time.Duration) string { return b.now.Add(-d).Format(time.RFC3339) }

func (b *jobBench) job(name string) *group.Job {
	b.Helper()
	for _, g := range groups.All() {
		for _, job := range g.Jobs {
			if job.Name == name && (job.When == nil || job.When(b.view.Config)) {
				return job
			}
		}
	}
	b.Fatalf("there is no job %s", name)
	return nil
}

func (b *jobBench) targets(job string) string {
	var keys []string
	for _, target := range b.job(job).Scope.Targets(b.view) {
		keys = append(keys, target.Key)
	}
	return strings.Join(keys, " ")
}

func (b *jobBench) in(name, key string) group.In {
	b.Helper()
	job := b.job(name)
	for _, target := range job.Scope.Targets(b.view) {
		if target.Key == key {
			return firstPoll(job, group.In{View: b.view, Target: target, Now: b.now, Interval: job.Group.Floor})
		}
	}
	b.Fatalf("%s has no target %s", name, key)
	return group.In{}
}

// firstPoll gives an input the period that the engine would.
func firstPoll(job *group.Job, in group.In) group.In {
	in.Period = job.Request.Window.Period(pollTimeOf(in))
	return in
}

func pollTimeOf(in group.In) group.PollTime {
	return group.PollTime{Tick: in.Now.Truncate(time.Minute), Asked: in.Now, Interval: in.Interval}
}

func (b *jobBench) query(job, key string) url.Values {
	b.Helper()
	uri, err := url.Parse(b.job(job).Request.URI(b.in(job, key), nil))
	if err != nil {
		b.Fatal(err)
	}
	return uri.Query()
}

// out wants what the settings do of a job, as if its groups were on.
func (b *jobBench) out(job *group.Job, key string) *group.Out {
	selection := schedule.Select(b.view.Config, groups.All())
	for _, g := range job.Groups() {
		for _, f := range g.Families {
			if selection.Off[g.Name] != "" {
				selection.Families[f] = group.AllPorts
			}
		}
	}
	out := group.NewOut("", selection.Families)
	out.Lean = b.view.Config.Cardinality.Lean()
	out.Ports = b.view.PortsOf(key)
	return out
}

// poll gives a target its answer. A derivation ignores the body.
func (b *jobBench) poll(name, key, body string) emitted {
	b.Helper()
	job := b.job(name)
	out := b.out(job, key)
	if job.Kind == group.Derived {
		job.Derive(b.in(name, key), out)
	} else {
		page, err := job.Decode(strings.NewReader(body), wire.Options{})
		if err != nil {
			b.Fatal(err)
		}
		page.Emit(b.in(name, key), out)
	}
	if out.Err != nil || out.Duplicates > 0 {
		b.Fatalf("%s: error %v, %d repeated series", name, out.Err, out.Duplicates)
	}
	b.notes[[2]string{name, key}] = out.Note
	return emitted{b.T, out.Samples}
}

func (b *jobBench) pollOrg(job, body string) emitted {
	b.Helper()
	return b.poll(job, group.OrgKey, body)
}

type emitted struct {
	t       *testing.T
	samples []series.Sample
}

// want checks all of a family's series, each written as its label values, in
// order of label name, and then its value. The network_id is left out.
func (s emitted) want(family string, want ...string) emitted {
	s.t.Helper()
	var got []string
	for _, sample := range s.samples {
		if sample.Name != "meraki_"+family {
			continue
		}
		line := ""
		for name, value := range sample.Labels.All() {
			if name != "network_id" {
				line += value + " "
			}
		}
		got = append(got, line+fmt.Sprintf("%.12g", sample.Value))
	}
	slices.Sort(got)
	if !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		s.t.Errorf("%s is %q, want %q", family, got, want)
	}
	return s
}

func wantEqual[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func jsonList(n int, row func(i int) string) string {
	rows := make([]string, n)
	for i := range rows {
		rows[i] = row(i)
	}
	return "[" + strings.Join(rows, ",") + "]"
}

func TestOrgStatusChangesFallToZero(t *testing.T) {
	const job, family = "org_availability_history", "org_devices_availability_changes_count"
	b := newJobBench(t, "", onlyFirstNetwork)
	change := func(age time.Duration, network, status string) string {
		return fmt.Sprintf(`{"ts":%q,"network":{"id":%q},"device":{"productType":"switch"},"details":{"new":[{"name":"status","value":%q}]}}`,
			b.ago(age), network, status)
	}
	first := change(time.Minute, "N_1", "offline") + "," + change(time.Minute, "N_2", "offline")
	b.pollOrg(job, "["+first+"]").want(family, "switch offline 1")
	b.wait(7 * time.Minute)
	b.pollOrg(job, "["+first+","+change(0, "N_1", "online")+"]").want(family, "switch offline 0", "switch online 1")
	b.wait(5 * time.Minute)
	b.pollOrg(job, "[]").want(family, "switch online 0")
}

func TestOrgAPIUsageWithOddCounts(t *testing.T) {
	b := newJobBench(t, "")
	b.pollOrg("org_api_usage", `{"responseCodeCounts":{"200":"90","404":null,"429":3}}`).
		want("org_api_requests_by_status", "200 90", "429 3").want("org_api_requests_count", "93")
	b.pollOrg("org_api_usage", `{"responseCodeCounts":{}}`).want("org_api_requests_count", "0")
	b.pollOrg("org_api_usage", `{"responseCodeCounts":null}`).want("org_api_requests_count")
}

func TestOrgClientOverviewDoubtsASuddenZeroOnce(t *testing.T) {
	const job, zeros = "org_client_overview", `{"counts":{"total":0},"usage":{"overall":{"total":0,"downstream":0,"upstream":0}}}`
	b := newJobBench(t, "")
	b.pollOrg(job, zeros).want("org_clients_count", "0")
	for _, average := range []string{`12.5`, `{"total":12.5}`} {
		b.pollOrg(job, `{"counts":{"total":7},"usage":{"average":`+average+`}}`).want("org_clients_count", "7").want("org_usage_total_bytes")
	}
	b.pollOrg(job, zeros).want("org_clients_count")
	b.pollOrg(job, zeros).want("org_clients_count", "0")
}

func TestOrgPacketCapturesAreFilteredLocally(t *testing.T) {
	b := newJobBench(t, "", onlyFirstNetwork)
	wantEqual(t, "the query", b.query("org_packet_captures", group.OrgKey).Encode(), "perPage=100")
	rows := jsonList(10, func(i int) string { return fmt.Sprintf(`{"network":{"id":"N_%d"}}`, 1+i%2) })
	b.pollOrg("org_packet_captures", `{"items":`+rows+`,"meta":{}}`).want("org_packetcaptures", "5").want("org_packetcaptures_remaining", "2")
}

func TestOrgFirmwarePendingInAnyCase(t *testing.T) {
	const family = "org_firmware_upgrades_pending"
	b := newJobBench(t, "")
	b.pollOrg("org_firmware", `[{"status":"Scheduled"},{"status":"scheduled"},{"status":"Canceled"}]`).want(family, "unknown 2")
	b.pollOrg("org_firmware", `[{"status":"Completed"}]`).want(family, "unknown 0")
	b.pollOrg("org_firmware", `[{"status":"Completed"}]`).want(family)
}

func TestOrgLicensesCoTerm(t *testing.T) {
	for _, c := range []struct {
		date     string
		days     int
		expiring []string
	}{
		{"Jun 5, 2031 UTC", 30, []string{"MR 0"}},
		{"Jan 31, 2030 UTC", 30, []string{"MR 4"}},
		{"February 1, 2030 UTC", 30, []string{"MR 0"}},
		{"2030-02-01T00:00:00Z", 60, []string{"MR 4"}},
		{"Jan 1, 2029 UTC", 7, []string{"MR 4"}},
		{"N/A", 30, nil},
	} {
		t.Run(c.date, func(t *testing.T) {
			b := newJobBench(t, "co-term", func(cfg *config.Config) { cfg.Monitoring.LicenseWarningDays = c.days })
			b.pollOrg("org_licenses/overview", `{"status":"OK","expirationDate":"`+c.date+`","licensedDeviceCounts":{"MR":4}}`).
				want("org_licenses", "MR OK 4").want("org_licenses_expiring", c.expiring...)
			wantEqual(t, "other calls", b.targets("org_licenses/devices")+b.targets("org_licenses/subscriptions"), "")
		})
	}
}

const licenseList = `[
	{"licenseType":"ENT","state":"active","expirationDate":"2031-01-01T00:00:00Z"},
	{"licenseType":"ENT","state":"expiring","expirationDate":"2030-03-01T00:00:00Z"},
	{"licenseType":"ENT","state":"expiring","expirationDate":"2030-01-10T00:00:00Z"},
	{"licenseType":"MV","state":"expired","expirationDate":"2029-01-01T00:00:00Z"}]`

func TestOrgLicensesPerDeviceUseTheWarningPeriod(t *testing.T) {
	for days, want := range map[int]string{7: "All 0", 30: "All 1", 90: "All 2"} {
		b := newJobBench(t, "per-device", func(c *config.Config) { c.Monitoring.LicenseWarningDays = days })
		// These counts stand even if the list is refused.
		b.pollOrg("org_licenses/overview", `{"states":{"active":{"count":4},"expiring":{"count":2},"unused":null}}`).
			want("org_licenses", "All active 4", "All expiring 2").want("org_licenses_expiring")
		b.pollOrg("org_licenses/devices", licenseList).want("org_licenses_expiring", want).want("org_licenses")
		wantEqual(t, "400 means no list", b.job("org_licenses/devices").Request.AbsentOn400, true)
	}
}

func TestOrgLicensesOfAnUnknownModel(t *testing.T) {
	b := newJobBench(t, "pay-as-you-go")
	b.pollOrg("org_licenses/overview", `{"status":"OK","licensedDeviceCounts":{"MR":4}}`).want("org_licenses", "MR OK 4")
	wantEqual(t, "the list's targets", b.targets("org_licenses/devices"), "")

	b.pollOrg("org_licenses/overview", `{}`).want("org_licenses")
	b.pollOrg("org_licenses/devices", licenseList).
		want("org_licenses", "ENT active 1", "ENT expiring 2", "MV expired 1").want("org_licenses_expiring", "ENT 1", "MV 0")
}

func TestOrgLicensesBySubscription(t *testing.T) {
	const job = "org_licenses/subscriptions"
	b := newJobBench(t, "subscription")
	wantEqual(t, "other calls", b.targets("org_licenses/overview")+b.targets("org_licenses/devices"), "")
	wantEqual(t, "the organization asked for", b.query(job, group.OrgKey).Get("organizationIds[]"), "1")
	b.pollOrg(job, `[
		{"status":"active","endDate":"2031-01-01T00:00:00Z","entitlements":[{"sku":"A","seats":{"limit":40}},{"sku":"C","seats":null}]},
		{"status":"active","endDate":"2030-01-10T00:00:00Z","entitlements":[{"sku":"A","seats":{"limit":"15"}}]},
		{"status":"expired","endDate":"2029-01-01T00:00:00Z","entitlements":[{"sku":"B","seats":{"limit":5}}]}]`).
		want("org_licenses", "A active 55", "B expired 5").want("org_licenses_expiring", "A 15", "B 0")
}

func TestOrgEarlyAccessAsOneObject(t *testing.T) {
	newJobBench(t, "").pollOrg("org_early_access", `{"id":"5","shortName":"has_beta_api","limitScopeToNetworks":null}`).
		want("org_has_beta_api", "1").want("org_early_access_opt_in_scoped_networks", "has_beta_api 0")
}

func TestOrgTopSSIDsFeedTwoGroups(t *testing.T) {
	var top, all []string
	rows := jsonList(12, func(i int) string {
		all = append(all, fmt.Sprintf("s%d %d", i, i*1_000_000))
		if i >= 2 {
			top = append(top, all[i])
		}
		return fmt.Sprintf(`{"name":"s%d","usage":{"total":%d}}`, i, i)
	})
	newJobBench(t, "").pollOrg("org_top_usage/ssids", rows).
		want("org_top_ssid_usage_total_bytes", top...).want("mr_ssid_usage_total_bytes", all...).want("mr_ssid_client_count")
}

func TestOrgApplicationUsageAsksForADay(t *testing.T) {
	wantEqual(t, "timespan", newJobBench(t, "").query("org_app_usage", group.OrgKey).Get("timespan"), "86400")
}

func TestOrgLoginSecurityNulls(t *testing.T) {
	newJobBench(t, "").pollOrg("config_org/login",
		`{"minimumPasswordLength":null,"enforceIdleTimeout":false,"idleTimeoutMinutes":null,"enforceAccountLockout":true}`).
		want("org_login_security_minimum_password_length").want("org_login_security_idle_timeout_seconds", "0").
		want("org_login_security_account_lockout_attempts").want("org_login_security_two_factor_enabled")
}

func TestOrgIdPsAreReadOnlyWithSAMLOn(t *testing.T) {
	const count = "config_org/idp_count"
	b := newJobBench(t, "")
	b.pollOrg(count, "").want("org_saml_idps")
	b.pollOrg("config_org/saml", `{"enabled":true}`)
	b.pollOrg(count, "").want("org_saml_idps")
	b.pollOrg("config_org/idps", `[{"idpId":"1"},{"idpId":"2"}]`)
	b.pollOrg(count, "").want("org_saml_idps", "2")
	b.pollOrg("config_org/saml", `{"enabled":false}`)
	b.pollOrg(count, "").want("org_saml_idps", "0")
	wantEqual(t, "targets with SAML off", b.targets("config_org/idps"), "")
}

func TestOrgNoAlertsIsFourZeros(t *testing.T) {
	b := newJobBench(t, "", onlyFirstNetwork)
	for _, body := range []string{`[]`, `[{"network":{"id":"N_2"},"severity":"critical"}]`} {
		b.pollOrg("alerts_assurance", body).
			want("alerts_by_severity", "critical 0", "warning 0", "informational 0", "other 0").want("alerts_active")
	}
}

func TestSensorAlertsAreReadOnChangeOnlyWhenNothingCanAlert(t *testing.T) {
	for _, job := range []string{"mt_sensor_alerts", "alerts_sensor_overview"} {
		b := newJobBench(t, "")
		check := func(when string, want bool) {
			t.Helper()
			wantEqual(t, job+" read on change "+when, b.job(job).ReadOnChange(b.in(job, "N_1")), want)
		}
		check("before any poll", false)
		b.poll(job, "N_1", `[{"counts":{"door":0,"noise":{"ambient":0}}}]`)
		check("with profiles unknown", false)
		b.poll("mt_alert_profiles", "N_1", `[]`)
		check("with zeros and no profile", true)
		b.poll(job, "N_1", `[{"counts":{"door":0,"noise":{"ambient":1}}}]`)
		check("with an alert left over", false)
		b.poll(job, "N_1", `[{"counts":{"door":0}}]`)
		b.poll("mt_alert_profiles", "N_1", `[{"profileId":"1"}]`)
		check("with a profile", false)
	}
}

func TestSensorsThatAreDownServeNoReading(t *testing.T) {
	const gateways, body = "mt_sensor_readings/gateways", `{"items":[{"sensor":{"serial":"MT-1"},"rssi":-61,"lastConnectedAt":"2029-12-31T00:00:00Z"}],"meta":{}}`
	b := newJobBench(t, "")
	b.poll(gateways, "MT-1", body).want("mt_gateway_rssi", "MT-1 -61")
	b.poll("device_availability", "MT-1", `[{"serial":"MT-1","status":"offline"}]`)
	b.poll("device_availability", "MT-2", `[{"serial":"MT-2","status":"alerting"}]`)
	wantEqual(t, "sensors read", b.targets("mt_sensor_readings/readings"), "MT-2")
	b.poll(gateways, "MT-1", body).want("mt_gateway_rssi").want("mt_gateway_last_connected_timestamp_seconds", "MT-1 1893369600")
}

func TestSensorRelationshipsNeedACamera(t *testing.T) {
	wantEqual(t, "networks asked", newJobBench(t, "").targets("mt_relationships"), "N_1")
}

func clientRows(ids ...int) string {
	return jsonList(len(ids), func(i int) string {
		return fmt.Sprintf(`{"id":"k%d","status":"Online","recentDeviceConnection":"Wired","usage":{"sent":1,"recv":1}}`, ids[i])
	})
}

func TestClientCapKeepsTheSameClientsAndFullTotals(t *testing.T) {
	b := newJobBench(t, "", func(c *config.Config) { c.Clients.MaxPerNetwork = 2 })
	for _, body := range []string{clientRows(1, 2, 3), clientRows(3, 2, 2, 1)} {
		b.poll("clients_list", "N_1", body).want("client_status", "k1 1", "k2 1").want("exporter_clients_over_cap", "1").
			want("clients_per_ssid_count", "Wired 3").want("clients_per_vlan_count", "untagged 3")
	}
	wantEqual(t, "clients asked about", b.targets("clients_app_usage"), "N_1/k1 N_1/k2")
}

func TestClientTotalCapHoldsAndSettlesInAnyOrder(t *testing.T) {
	for _, order := range [][]string{{"N_1", "N_2", "N_3"}, {"N_3", "N_2", "N_1"}, {"N_2", "N_3", "N_1"}} {
		b := newJobBench(t, "", func(c *config.Config) { c.Clients.MaxTotal = 4 })
		for _, network := range slices.Repeat(order, 3) {
			b.poll("clients_list", network, clientRows(1, 2, 3))
			if kept := b.targets("clients_app_usage"); len(strings.Fields(kept)) > 4 {
				t.Errorf("in order %v, %s are kept at once", order, kept)
			}
		}
		wantEqual(t, fmt.Sprint("kept in order ", order), b.targets("clients_app_usage"), "N_1/k1 N_1/k2 N_1/k3 N_2/k1")
	}
}

func TestClientTextIsCutToALabel(t *testing.T) {
	long := "a" + strings.Repeat("é", 3000)
	got := newJobBench(t, "").poll("clients_list", "N_1", fmt.Sprintf(`[{"id":"k1","description":%[1]q,"ssid":%[1]q,"vlan":%[1]q}]`, long))
	got.want("clients_per_vlan_count", long[:group.MaxLabelBytes-1]+" 1")
	for _, sample := range got.samples {
		for name, value := range sample.Labels.All() {
			if len(value) > group.MaxLabelBytes || strings.ContainsRune(value, utf8.RuneError) {
				t.Errorf("%s of %s is %d bytes, or cut inside a character", name, sample.Name, len(value))
			}
		}
	}
}

func TestWhichClientsAreAskedAbout(t *testing.T) {
	b := newJobBench(t, "", func(c *config.Config) {
		c.Clients.SignalQuality = true
		c.Clients.SignalQualityMaxClients = 2
	})
	b.poll("clients_list", "N_1", `[
		{"id":"k1","recentDeviceConnection":"Wireless","status":"Offline","usage":{"sent":0,"recv":0}},
		{"id":"k2","recentDeviceConnection":"Wireless","status":"Offline","usage":null},
		{"id":"k3","recentDeviceConnection":"Wired","status":"Online","usage":{"sent":0,"recv":1}},
		{"id":"k4","recentDeviceConnection":"Wireless","status":"Online","usage":{"sent":0,"recv":0}}]`).
		want("client_usage_total_bytes", "k1 0", "k3 1024", "k4 0")
	wantEqual(t, "application targets", b.targets("clients_app_usage"), "N_1/k2 N_1/k3")
	wantEqual(t, "signal targets", b.targets("clients_signal_quality"), "N_1/k1 N_1/k4")

	job := b.job("clients_app_usage")
	uri := job.Request.URI(b.in(job.Name, "N_1/k2"), job.Scope.Targets(b.view))
	wantEqual(t, "the batch", uri, "/networks/N_1/clients/applicationUsage?clients=k2%2Ck3&perPage=1000&timespan=3600")
}

func TestClientApplicationsBeyondTheTop(t *testing.T) {
	for bucket, other := range map[bool][]string{true: {"k1 __other__ 14336"}, false: nil} {
		b := newJobBench(t, "", func(c *config.Config) {
			c.Clients.ApplicationTopN = 1
			c.Clients.ApplicationAllowlist = []string{"Pay/Roll"}
			c.Clients.ApplicationOtherBucket = bucket
		})
		b.poll("clients_list", "N_1", clientRows(1))
		b.poll("clients_app_usage", "N_1/k1", `[{"clientId":"k1","applicationUsage":[
			{"application":"B","sent":5,"received":5},{"application":"A","sent":9,"received":1},
			{"application":"C","sent":2,"received":2},{"application":"Pay roll","sent":0,"received":1}]}]`).
			want("client_application_usage_total_bytes", append(other, "k1 a 10240", "k1 pay_roll 1024")...)
	}
}

func TestInsightAsksAboutThirtyApplications(t *testing.T) {
	b := newJobBench(t, "", onlyFirstNetwork)
	b.view.Inventory = inventory.New(inventory.Organization{},
		[]inventory.Network{{ID: "N_1", Products: []string{inventory.Appliance}}, {ID: "N_2", Products: []string{inventory.Switch}}},
		[]inventory.Device{{Serial: "MX-1", Product: inventory.Appliance, NetworkID: "N_1"}}, config.NetworkFilter{})
	b.pollOrg("insight_applications", jsonList(40, func(i int) string { return fmt.Sprintf(`{"applicationId":%d}`, 49-i) })).
		want("insight_applications", "40")
	targets := strings.Fields(b.targets("insight_app_health"))
	wantEqual(t, "targets", fmt.Sprint(len(targets), " up to ", targets[len(targets)-1]), "30 up to N_1/39")
}

func TestChangeLogOverlapsWithoutRepeating(t *testing.T) {
	const count, family = "config_org/changes", "org_configuration_changes_count"
	b := newJobBench(t, "")
	b.pollOrg(count, "").want(family)
	wantEqual(t, "the first t0", b.query("change_log", group.OrgKey).Get("t0"), b.ago(24*time.Hour+time.Second))
	row := `{"ts":"` + b.ago(time.Minute) + `","networkId":"N_1"}`
	old := `{"ts":"` + b.ago(23*time.Hour) + `","networkId":"N_2"}`
	undated := `{"ts":null,"networkId":"N_3"}`
	read := func(wantMarked, wantCount string, rows ...string) {
		t.Helper()
		b.pollOrg("change_log", "["+strings.Join(rows, ",")+"]")
		wantEqual(t, "marked", b.marked(), wantMarked)
		b.pollOrg(count, "").want(family, wantCount)
		b.wait(5 * time.Minute)
	}
	read("N_1 N_2 N_3", "2", row, old, undated)
	wantEqual(t, "the next t0", b.query("change_log", group.OrgKey).Get("t0"), b.ago(20*time.Minute+time.Second))
	read("", "2", row, old, undated)
	read("N_1", "3", row, row) // a twin that was logged late
	for range 5 {
		read("", "3", row, row)
	}
	b.wait(time.Hour)
	read("", "2")
	b.wait(400 * 24 * time.Hour)
	wantEqual(t, "t0 after a year", b.query("change_log", group.OrgKey).Get("t0"), b.ago(3*24*time.Hour+time.Second))
	read("", "0")
}

func TestChangeCountUnderAFilterKeepsTemplates(t *testing.T) {
	b := newJobBench(t, "", onlyFirstNetwork)
	ids := []string{`"N_1"`, `"N_2"`, `"L_template"`, `null`}
	b.pollOrg("change_log", jsonList(len(ids), func(i int) string { return `{"ts":"` + b.ago(time.Hour) + `","networkId":` + ids[i] + `}` }))
	b.pollOrg("config_org/changes", "").want("org_configuration_changes_count", "3")
}
