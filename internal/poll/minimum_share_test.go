package poll_test

import (
	"slices"
	"testing"
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/testing/ticktest"
)

func TestPriority4KeepsAShareWhilePriority3HasABacklog(t *testing.T) {
	const priority3, priority4 = "ms_packet_stats", "mr_signal_quality" // a request for each switch, and for each access point
	rig := ticktest.New(t, "tiny", "API__RATE_LIMIT_REQUESTS_PER_SECOND=1")
	rig.Groups = slices.DeleteFunc(slices.Clone(rig.Groups), func(g *group.Group) bool {
		return g.Priority >= group.Performance && g.Name != priority3 && g.Name != priority4
	})
	for range 60 {
		rig.Org.Add(inventory.Switch, 0)
		rig.Org.Add(inventory.Wireless, 0)
	}
	if _, err := rig.Once(t.Context()); err != nil {
		t.Fatal(err)
	}

	// After a pause, either group alone has more due than a tick can ask for.
	rig.Skip(70 * time.Minute)
	rig.Forget()
	rig.Ticks(1)
	switches := len(rig.Requests("/statuses/packets"))
	accessPoints := len(rig.Requests("/signalQualityHistory"))
	if share := float64(accessPoints) / float64(switches+accessPoints); !(share > 0.25 && share < 0.45) {
		t.Errorf("priority 3 got %d requests and priority 4 got %d; want about a third for priority 4", switches, accessPoints)
	}
}
