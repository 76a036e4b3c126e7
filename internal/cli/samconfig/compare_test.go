package samconfig

import (
	"slices"
	"testing"

	"meraki-collector/internal/app"
	"meraki-collector/internal/config"
)

func translationDisabling(t *testing.T, names string) Translation {
	t.Helper()
	cfg, _, err := app.Settings([]string{config.Variable("COLLECTORS__DISABLE_COLLECTORS") + "=" + names}, "")
	if err != nil {
		t.Fatal(err)
	}
	translation, err := Translate(cfg)
	if err != nil {
		t.Fatal(err)
	}
	return translation
}

func TestAStackThatDisablesSingleGroupsCanBeCompared(t *testing.T) {
	const deployed = "ms_packet_stats,device_memory"
	stack := translationDisabling(t, deployed).Parameters
	for local, want := range map[string][]Difference{
		deployed:                        nil,
		"device_memory,ms_packet_stats": nil,
		"device_memory":                 {{Setting: "COLLECTORS__DISABLE_COLLECTORS", Deployed: deployed, Local: "device_memory"}},
	} {
		got, err := translationDisabling(t, local).Compare(stack)
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v (%v), want %v", local, got, err, want)
		}
	}
}
