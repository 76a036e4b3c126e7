package poll_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"meraki-collector/internal/app"
	"meraki-collector/internal/fixture"
	"meraki-collector/internal/group"
	"meraki-collector/internal/meraki/wire"
	"meraki-collector/internal/schedule"
	"meraki-collector/internal/testing/ticktest"
)

// coldTick runs a tick in a new process, whose requests go through the pager.
func (p *pager) coldTick(t *testing.T, settings ...string) {
	t.Helper()
	p.Restart(settings...)
	var err error
	p.API, err = (&app.App{Config: p.Config, Clock: p.Clock, MerakiTransport: fixture.Dated(p)}).Meraki()
	if err != nil {
		t.Fatal(err)
	}
	p.Ticks(1)
}

// takeTime makes every answer for the pager's path take this long.
func (p *pager) takeTime(t *testing.T, d time.Duration) {
	p.AnswerFunc(p.path, func(*http.Request) (int, string) {
		_ = p.Clock.SleepUntil(t.Context(), p.Clock.Now().Add(d))
		return 0, ""
	})
}

func TestASlowPagedReadResumesInTheNextTick(t *testing.T) {
	const profile = "COLLECTORS__PROFILE=availability"
	clean := ticktest.New(t, "tiny", profile)
	clean.Ticks(1)
	for path, c := range map[string]struct {
		perPage string
		each    time.Duration
		pages   int
	}{
		inventoryPath:       {"2", 9 * time.Second, 10},
		availabilityPath:    {"2", 9 * time.Second, 10},
		"/networks":         {"1", 35 * time.Second, 3},
		"/uplinks/statuses": {"1", 25 * time.Second, 5},
	} {
		t.Run(path, func(t *testing.T) {
			p := &pager{Rig: ticktest.New(t, "tiny", profile), path: path, perPage: c.perPage}
			p.takeTime(t, c.each)
			p.coldTick(t, profile)
			if first := len(p.Requests(path)); first == 0 || first >= c.pages {
				t.Fatalf("the first tick read %d of %d pages", first, c.pages)
			}
			p.coldTick(t, profile)
			p.AnswerFunc(path, nil)
			p.coldTick(t, profile)
			pages := map[string]bool{}
			for _, u := range p.Requests(path)[:c.pages] {
				pages[u.RawQuery] = true
			}
			if len(pages) != c.pages || p.Logs() != "" {
				t.Errorf("some pages were read twice: %v; log: %s", p.Requests(path), p.Logs())
			}
			wantAll(t, p.Rig, productSeries(clean))
		})
	}
}

// Any job's rows can be put aside between two pages, so all must come back as they were.
func TestSavedRowsGiveTheSameSeries(t *testing.T) {
	rig := ticktest.New(t, "tiny", "CLIENTS__ENABLED=true", "COLLECTORS__COLLECT_INSIGHT=true")
	rig.Ticks(1)
	selection := schedule.Select(rig.Config, rig.Groups)
	view := &group.View{Config: rig.Config, Inventory: rig.Inventory(), Notes: rig.Ledger().Note}
	checked := 0
	for _, j := range selection.Jobs {
		if j.Kind == group.Batched && j.Request.PerPage > 0 && j.Request.Batch.Size > j.Request.PerPage {
			t.Errorf("%s: a batch must fit one page, as it keeps no cursor", j.Name)
		}
		targets := j.Scope.Targets(view)
		if j.Request.PerPage == 0 || len(targets) == 0 {
			continue
		}
		in := group.In{View: view, Target: targets[0], Now: ticktest.Start, Interval: time.Hour}
		page, err := j.Decode(strings.NewReader(get(t, rig, j.Request.URI(in, targets[:1]))), wire.Options{})
		if err != nil {
			continue // the fixture says that the feature is absent
		}
		saved, err := page.Save()
		restored := j.EmptyPage()
		if err != nil || restored.Restore(saved) != nil {
			t.Fatalf("%s: %v, for %s", j.Name, err, saved)
		}
		emitted := func(p group.Page) string {
			out := group.NewOut("1", selection.Families)
			p.Emit(in, out)
			return fmt.Sprintf("%d %v %v", p.Values(), out.Samples, out.Note)
		}
		got := emitted(restored)
		want := emitted(page)
		if got != want {
			t.Errorf("%s: restored rows give\n%s\nnot\n%s", j.Name, got, want)
		}
		checked++
	}
	if checked < 30 {
		t.Errorf("only %d jobs were checked", checked)
	}
}

func get(t *testing.T, rig *ticktest.Rig, uri string) string {
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://127.0.0.1/api/v1"+uri, nil)
	_ = rig.Clock.SleepUntil(t.Context(), rig.Clock.Now().Add(time.Second)) // for the rate limit
	request.Header = http.Header{"Authorization": {"Bearer key"}, "Date": {rig.Clock.Now().Format(http.TimeFormat)}}
	response, err := rig.Org.RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body) // from memory
	return string(body)
}

func TestSavedRowsHoldNoClientsAddress(t *testing.T) {
	rig := ticktest.New(t, "tiny")
	for _, j := range schedule.Select(rig.Config, rig.Groups).Jobs {
		if j.Name != "mx_security_events" {
			continue
		}
		page, _ := j.Decode(strings.NewReader(`[{"eventType":"IDS Alert","srcIp":"192.0.2.7:80","destIp":"192.0.2.8:80"}]`), wire.Options{})
		saved, err := page.Save()
		if err != nil || !strings.Contains(string(saved), "IDS Alert") || strings.Contains(string(saved), "192.0.2") {
			t.Errorf("%s, %v", saved, err)
		}
		return
	}
	t.Error("no such job")
}

func TestMakingATargetDueSurvivesAReadUnderWay(t *testing.T) {
	const profile = "COLLECTORS__PROFILE=availability"
	for _, c := range []struct{ job, key, path string }{
		{"device_availability", "QFMR-0000-0001", availabilityPath},
		{"inventory/devices", group.OrgKey, inventoryPath},
	} {
		p := &pager{Rig: ticktest.New(t, "tiny", profile), path: c.path, perPage: "2"}
		settings := []string{profile, "SCHEDULER__GROUP_INTERVAL_OVERRIDES=device_availability=86400,inventory=86400"}
		p.coldTick(t, settings...)
		makeDue := func() {
			p.Ledger().MakeDue(c.job, c.key)
			if _, err := p.Ledger().Commit(t.Context(), "test", p.Clock.Now()); err != nil {
				t.Fatal(err)
			}
		}
		makeDue()
		p.takeTime(t, 9*time.Second)
		p.coldTick(t, settings...) // reads the first pages
		p.Org.Edit("QFMR-0000-0001", func(d *fixture.Device) {
			d.Name = "Renamed"
			d.Status = "offline"
		})
		makeDue()
		p.AnswerFunc(p.path, nil)
		p.Forget()
		p.coldTick(t, settings...)
		p.coldTick(t, settings...)
		if got := len(p.Requests(p.path)); got <= 10 || got >= 20 {
			t.Errorf("%s: %d requests, want the rest of one read of 10 pages and one more", c.job, got)
		}
	}
}
