package poll

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"slices"

	"meraki-collector/internal/group"
	"meraki-collector/internal/ledger"
	"meraki-collector/internal/schedule"
)

// derive recomputes a derivation, and stores the targets whose series have changed.
func (w *workList) derive(j *job) {
	j.underivable = 0
	if j.survey == nil || slices.ContainsFunc(j.requires, w.halfListed) {
		w.endAll(j.Name)
		return
	}
	for _, key := range w.visit(j, func(group.Target, *ledger.Entry) {}) {
		w.ledger.End(j.Name, key)
	}
	out := w.emitter.out
	var content []byte
	for _, t := range j.survey.Targets {
		w.emitter.derive(j, w.input(j, t, w.agenda.Now))
		if out.Err != nil {
			w.failDerivation(j, t, out.Err)
		}
		if out.Err != nil || len(out.Samples) == 0 && out.Note == nil {
			w.ledger.End(j.Name, t.Key)
			continue
		}
		content = appendContent(content[:0], out)
		record := schedule.Record{
			Polled: w.agenda.Now.UnixMilli(), Seconds: int32(schedule.Sweep.Seconds()), Digest: crc32.ChecksumIEEE(content), Note: out.Note,
		}
		old := w.ledger.Get(j.Name, t.Key)
		if old == nil || old.Digest != record.Digest {
			w.ledger.Put(j.Name, t.Key, j.lane(), record, out.Samples)
		}
	}
}

// halfListed reports whether a job is a listing that has never been complete, and so would give a wrong total.
func (w *workList) halfListed(j *job) bool {
	listing := w.ledger.Record(j.Name, schedule.ListingKey)
	return j.Kind == group.Listing && (listing == nil || listing.Polled == 0)
}

func (w *workList) failDerivation(j *job, t group.Target, err error) {
	j.underivable++
	j.lastError = fmt.Errorf("%s: %w", j.Name, err)
	if !j.warned {
		j.warned = true
		w.setup.Log.Warn("a derived target was left out", "job", j.Name, "target", t.Key, "error", err)
	}
}

func appendContent(content []byte, out *group.Out) []byte {
	for _, s := range out.Samples {
		content = append(content, s.Name...)
		content = append(content, s.Labels...)
		content = binary.LittleEndian.AppendUint64(content, math.Float64bits(s.Value))
	}
	if out.Note != nil {
		content = append(content, out.Note.JSON...)
	}
	return content
}
