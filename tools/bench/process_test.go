package main

import (
	"bytes"
	"log/slog"
	"testing"

	"meraki-collector/internal/testing/ticktest"
)

func TestTheLogLineOfARealTickIsRead(t *testing.T) {
	var log bytes.Buffer
	rig := ticktest.New(t, "tiny", "COLLECTORS__PROFILE=availability")
	rig.TickLog = slog.New(slog.NewJSONHandler(&log, nil))
	want := rig.Ticks(1)

	ticks := loggedTicks(log.Bytes())
	if len(ticks) != 1 {
		t.Fatalf("%d ticks were found in %s", len(ticks), &log)
	}
	got := ticks[0]
	if got.Calls != want.Calls || got.Series != want.Series || got.Samples != want.Samples || got.ManifestBytes != want.ManifestBytes {
		t.Errorf("got %+v from %s", got, &log)
	}
}
