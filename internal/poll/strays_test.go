package poll_test

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/ledger/series"
	"meraki-collector/internal/schedule"
	"meraki-collector/internal/telemetry"
	"meraki-collector/internal/testing/ticktest"
)

const notFound = `{"errors":["Not found"]}`

type stray struct {
	status int
	body   string
	times  int
}

var strays = map[string]stray{
	"404 once":       {http.StatusNotFound, notFound, 1},
	"404 twice":      {http.StatusNotFound, notFound, 2},
	"HTML 404 twice": {http.StatusNotFound, "<html>nothing here</html>", 2},
	"bare 404 twice": {http.StatusNotFound, "", 2},
	"400 twice":      {http.StatusBadRequest, `{"errors":["Bad request"]}`, 2},
	"[] once":        {http.StatusOK, "[]", 1},
	"204 once":       {http.StatusNoContent, "", 1},
}

// strike gives the stray answer to the next requests for every path. It returns the minute of each request, by path.
func (s stray) strike(rig *ticktest.Rig) map[string][]int {
	asked := map[string][]int{}
	rig.AnswerFunc("", func(r *http.Request) (int, string) {
		asked[r.URL.Path] = append(asked[r.URL.Path], int(rig.Clock.Now().Sub(ticktest.Start).Minutes()))
		if len(asked[r.URL.Path]) <= s.times {
			return s.status, s.body
		}
		return 0, ""
	})
	return asked
}

// wantAskedAgain requires that each stray answer was followed by another request within the job's interval.
func (s stray) wantAskedAgain(t *testing.T, rig *ticktest.Rig, asked map[string][]int) {
	t.Helper()
	for _, j := range schedule.Select(rig.Config, rig.Groups).Jobs {
		pattern := regexp.MustCompile("^/api/v1" + regexp.MustCompile(`\{\w+\}`).ReplaceAllString(j.Request.Path, "[^/]+") + "$")
		interval := int(rig.Ledger().Plan.Interval(j).Minutes())
		for path, minutes := range asked {
			if j.Kind == group.Derived || !pattern.MatchString(path) {
				continue
			}
			for i := range s.times {
				if i+1 >= len(minutes) || minutes[i+1]-minutes[i] > interval {
					t.Errorf("%s, with an interval of %d minutes, was asked for in minutes %v", path, interval, minutes)
				}
			}
		}
	}
}

// productSeries returns the series about the organization, but for those that come and go with the fixture's clock.
func productSeries(rig *ticktest.Rig) map[series.ID]bool {
	ids := map[series.ID]bool{}
	for _, s := range rig.Series("") {
		if !strings.HasPrefix(s.Name, "meraki_exporter_") && s.Name != "meraki_mx_security_events_count" {
			ids[s.ID()] = true
		}
	}
	return ids
}

func wantAll(t *testing.T, rig *ticktest.Rig, want map[series.ID]bool) {
	t.Helper()
	got := productSeries(rig)
	var missing []string
	for id := range want {
		if !got[id] {
			missing = append(missing, id.Name)
		}
	}
	if len(missing) > 0 {
		slices.Sort(missing)
		t.Fatalf("at %s these have lost series: %v", rig.Clock.Now().Format(time.TimeOnly), slices.Compact(missing))
	}
}

func logChangeOfEveryNetwork(rig *ticktest.Rig) {
	rig.Answer("/configurationChanges", http.StatusOK, fmt.Sprintf(`[{"ts":%q}]`, rig.Clock.Now().Format(time.RFC3339)))
}

func TestStraysOnFeedsWithDataEndNoSeries(t *testing.T) {
	for name, s := range strays {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rig := ticktest.New(t, "tiny")
			rig.Ticks(1)
			before := productSeries(rig)
			logChangeOfEveryNetwork(rig)
			s.strike(rig)
			for range 65 {
				rig.Ticks(1)
				wantAll(t, rig, before)
			}
		})
	}
}

func TestStraysOnFirstPollsSwitchNothingOff(t *testing.T) {
	clean := ticktest.New(t, "tiny")
	clean.Ticks(1)
	for name, s := range strays {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rig := ticktest.New(t, "tiny")
			asked := s.strike(rig)
			rig.Ticks(1)
			wantEveryDeviceUp(t, rig)
			summary := rig.Ticks(125)
			s.wantAskedAgain(t, rig, asked)
			wantAll(t, rig, productSeries(clean))
			if len(summary.Problems) > 0 {
				t.Errorf("problems remain: %v", summary.Problems)
			}
		})
	}
}

func TestAnOutageWithinTheHoldTimeLeavesNoGap(t *testing.T) {
	// Sensor readings have the shortest hold time, 210 s. Availability has 330 s, and may be 2 minutes old when the fault starts.
	for collectors, minutes := range map[string]int{"mtsensor": 3, "device": 4} {
		for start := range 5 {
			rig := ticktest.New(t, "tiny", "COLLECTORS__ENABLED_COLLECTORS="+collectors, "API__MAX_RETRIES=0")
			rig.Ticks(1 + start)
			before := productSeries(rig)
			rig.Answer("", http.StatusInternalServerError, "")
			for minute := range minutes + 12 {
				if minute == minutes {
					rig.AnswerFunc("", nil)
				}
				_, _ = rig.TryTick()
				wantAll(t, rig, before)
			}
		}
	}
}

func TestAnEmptiedOrganizationIsBelievedAtTheSecondRead(t *testing.T) {
	for _, path := range []string{inventoryPath, "/networks"} {
		rig := ticktest.New(t, "tiny", "COLLECTORS__PROFILE=availability")
		rig.Ticks(1)
		rig.Answer(path, http.StatusOK, "[]")
		rig.Forget()
		for len(rig.Requests(path)) == 0 {
			rig.Ticks(1)
		}
		wantEveryDeviceUp(t, rig)
		rig.Want("meraki_network_filter_networks", nil, 3)
		summary := rig.Ticks(1)
		if len(rig.Requests(path)) != 2 || !summary.Problems.Has(telemetry.NothingListed) {
			t.Errorf("%s: %d reads, and problems %v", path, len(rig.Requests(path)), summary.Problems)
		}
	}
}

func TestAFeedThatMustExistIsNeverAbsent(t *testing.T) {
	for _, path := range []string{"/uplinks/statuses", "/assurance/alerts", "/uplinksLossAndLatency", "/readings/latest", "/statuses/bySwitch"} {
		for status, body := range map[int]string{http.StatusNotFound: notFound, http.StatusOK: "[]"} {
			if status == http.StatusOK && path == "/assurance/alerts" {
				continue // no alert is good news
			}
			rig := ticktest.New(t, "tiny", "COLLECTORS__PROFILE=standard", "COLLECTORS__ENABLED_COLLECTORS=device,alerts,mtsensor")
			rig.Answer(path, status, body)
			problems := rig.Ticks(14).Problems
			if !problems.Has(telemetry.Priority1Overdue) && !problems.Has(telemetry.DataOverdue) || !strings.Contains(fmt.Sprint(problems), "key's permissions") {
				t.Errorf("%d from %s: problems %v", status, path, problems)
			}
			rig.Want("meraki_exporter_problem", []string{"kind=fetches_failing"}, 1)
			rig.AnswerFunc(path, nil)
			if left := rig.Ticks(5).Problems; len(left) > 0 {
				t.Errorf("%d from %s: five minutes after it, %v", status, path, left)
			}
		}
	}
}

func TestAFeatureThatGoesAwayIsBelievedOnceItsSeriesExpire(t *testing.T) {
	const path, family = "/N_1001/wireless/dataRateHistory", "meraki_network_wireless_download_bytes_per_second"
	network := []string{"network_id=N_1001"}
	rig := ticktest.New(t, "tiny", "COLLECTORS__ENABLED_COLLECTORS=networkhealth")
	rig.Ticks(1)
	rig.Answer(path, http.StatusNotFound, notFound)
	held := rig.Ticks(10)
	if len(rig.Series(family, network...)) != 1 || !held.Problems.Has(telemetry.FetchesFailing) {
		t.Errorf("within the hold time: series %v, problems %v", rig.Series(family, network...), held.Problems)
	}
	rig.Forget()
	believed := rig.Ticks(300)
	rig.Want(family, network)
	if strings.Count(rig.Logs(), "\n") != 1 || !strings.Contains(rig.Logs(), "now believed") || len(believed.Problems) > 0 {
		t.Errorf("problems %v; log: %s", believed.Problems, rig.Logs())
	}
	// The last retry, the one that is believed, and then after 5, 5, 10, 20, 40 and 80 minutes; the daily recheck may add one.
	if asked := len(rig.Requests(path)); asked < 8 || asked > 9 {
		t.Errorf("asked %d times in five hours", asked)
	}
}

func TestDenialsNameTheKeysPermissions(t *testing.T) {
	t.Run("of the devices", func(t *testing.T) {
		rig := ticktest.New(t, "tiny")
		rig.Answer(inventoryPath, http.StatusNotFound, notFound)
		_, err := rig.TryTick()
		if err == nil || !strings.Contains(err.Error(), "key's permissions") || strings.Contains(err.Error(), "was not found") {
			t.Error(err)
		}
	})
	t.Run("of several optional calls", func(t *testing.T) {
		for denied, want := range []bool{false, false, false, true} {
			rig := ticktest.New(t, "tiny", "COLLECTORS__ENABLED_COLLECTORS=organization,config")
			for _, path := range []string{"/admins", "/loginSecurity", "/apiRequests/overview"}[:denied] {
				rig.Answer(path, http.StatusNotFound, notFound)
			}
			problems := rig.Ticks(2).Problems
			if problems.Has(telemetry.KeyPermissions) != want || len(problems) > 0 != want {
				t.Errorf("%d denied: problems %v", denied, problems)
			}
		}
	})
}

// The fixture has networks that lack features, rows about devices that are down, and networks without devices.
func TestAHealthyOrganizationHasNoProblemInADay(t *testing.T) {
	t.Parallel()
	rig := ticktest.New(t, "tiny", "COLLECTORS__PORT_SERIES=none", "COLLECTORS__DISABLE_COLLECTORS=networkhealth")
	for range 26 * 60 / 4 {
		if problems := rig.Ticks(1).Problems; len(problems) > 0 {
			t.Fatalf("at %s: %v", rig.Clock.Now(), problems)
		}
		rig.Skip(3 * time.Minute)
	}
	rig.Want("meraki_exporter_unannounced_changes_total", nil, 0)
	if rig.Logs() != "" {
		t.Errorf("log: %s", rig.Logs())
	}
	dropped := map[string]bool{}
	for _, s := range rig.Series("meraki_exporter_dropped_rows_total") {
		dropped[s.Labels.Get("group")+" "+s.Labels.Get("reason")] = true
	}
	delete(dropped, "mx_uplink_status no_owner") // the fixture lists a spare with no serial
	if len(dropped) > 0 {
		t.Errorf("rows were dropped: %v", slices.Sorted(maps.Keys(dropped)))
	}
}
