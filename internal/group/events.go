package group

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"meraki-collector/internal/ledger/event"
	"meraki-collector/internal/meraki/wire"
)

// Events collects what happened to one target since its last poll.
type Events struct {
	// Wanted says that they have somewhere to go. Without it, AddEvent does nothing.
	Wanted bool
	// MaxKept is how many are kept. Those past it are only counted, so a job adds the newest first.
	MaxKept int
	// Now is the time of an event that Meraki gives none.
	Now time.Time

	Kept []event.Event
	Cut  int
}

// AddEvent emits an event. Its id is made from its name, its time and key, which must tell it from any
// other with the same two. Neither a name that can change nor anything private may be in the key.
func (o *Out) AddEvent(e event.Event, key ...string) {
	if !o.Events.Wanted {
		return
	}
	if len(o.Events.Kept) >= o.Events.MaxKept {
		o.Events.Cut++
		return
	}
	if e.Time.IsZero() {
		e.Time = o.Events.Now
	}
	const idBytes = 12
	digest := sha256.Sum256(fmt.Appendf(nil, "%s %s %d %q", o.orgID, e.Name, e.Time.UnixMicro(), key))
	e.ID = hex.EncodeToString(digest[:idBytes])
	e.OrgID = o.orgID
	e.Message = wire.Clip(strings.Join(strings.Fields(e.Message), " "))
	e.Fields = slices.DeleteFunc(slices.Clone(e.Fields), func(f event.Field) bool { return f.Value == "" })
	for i := range e.Fields {
		e.Fields[i].Value = wire.Clip(e.Fields[i].Value)
	}
	o.Events.Kept = append(o.Events.Kept, e)
}
