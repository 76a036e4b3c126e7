package groups

import (
	"cmp"
	"hash/fnv"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/wire"
)

// The change log has no families, so it is read only while some job needs it.
// It never stretches: one call here stands in for thousands.
var changeLog = register(group.Group{
	Name: "change_log", Priority: group.Health, Floor: 5 * time.Minute, Collector: group.Shared,
})

const (
	day = 24 * time.Hour
	// Meraki does not say how late a row can appear, so reads overlap.
	changeLogOverlap = 15 * time.Minute
	// Steady targets are read daily, so no older mark can matter.
	changeMarkLife = 3 * day
)

// The values before and after are left out: they can hold secrets.
type changeRow struct {
	Ts                     wire.Time
	NetworkID, Page, Label string
}

var _ = group.Poll(group.Job{
	Group: changeLog, Scope: group.Org(), Leaves: group.ChangesNote.Topic,
	Request: group.Request{
		Operation: "getOrganizationConfigurationChanges",
		Path:      "/organizations/{organizationId}/configurationChanges",
		Params: func(in group.In) url.Values {
			return url.Values{"t0": {timestamp(changeLogStart(in))}}
		},
		PerPage:   100000,
		Backwards: true,
	},
}, emitChanges)

func timestamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

func changeLogStart(in group.In) time.Time {
	last, ok := group.ChangesNote.Get(in, group.OrgKey)
	if !ok {
		return in.Now.Add(-day)
	}
	return in.Now.Add(-min(max(in.Now.Sub(last.Read), 0)+changeLogOverlap, changeMarkLife))
}

func emitChanges(in group.In, rows []changeRow, out *group.Out) {
	last, _ := group.ChangesNote.Get(in, group.OrgKey)
	next := group.Changes{Read: in.Now, Networks: map[string]time.Time{}, Templates: last.Templates, Org: last.Org}
	maps.Copy(next.Networks, last.Networks)
	maps.DeleteFunc(next.Networks, func(_ string, mark time.Time) bool { return in.Now.Sub(mark) > changeMarkLife })

	known := map[string]bool{}
	for _, n := range in.Inventory.AllNetworks {
		known[n.ID] = true
	}
	// Rows have no id, and two can be alike, so they are matched by count.
	seen := map[uint64]int{}
	for _, digest := range last.Seen {
		seen[digest]++
	}
	recent := map[group.RecentChange]int{}
	for _, r := range last.Recent {
		recent[group.RecentChange{At: r.At, Network: r.Network}] = r.Rows
	}
	for _, row := range rows {
		dated := !row.Ts.IsZero()
		if dated && row.Ts.Before(last.Read.Add(-changeLogOverlap)) {
			continue // from before the overlap, so an earlier read has had it
		}
		digest := row.digest()
		if !dated || in.Now.Sub(row.Ts.Time) <= changeLogOverlap+time.Minute {
			next.Seen = append(next.Seen, digest)
		}
		if seen[digest] > 0 {
			seen[digest]--
			continue
		}
		recent[group.RecentChange{At: row.Ts.Unix(), Network: row.NetworkID}]++
		switch id := row.network(in); {
		case known[id]:
			next.Networks[id] = in.Now
		case id != "": // an id that is no network's is taken to be a template's
			next.Templates, next.Org = in.Now, in.Now
		default:
			next.Org = in.Now
		}
	}
	for r, count := range recent {
		if r.Rows = count; in.Now.Sub(time.Unix(r.At, 0)) <= day {
			next.Recent = append(next.Recent, r)
		}
	}
	slices.SortFunc(next.Recent, func(a, b group.RecentChange) int {
		return cmp.Or(cmp.Compare(a.At, b.At), strings.Compare(a.Network, b.Network))
	})
	group.ChangesNote.Leave(out, next)
}

func (r changeRow) digest() uint64 {
	h := fnv.New64a()
	h.Write([]byte(strconv.FormatInt(r.Ts.UnixMicro(), 10) + "\n" + r.NetworkID + "\n" + r.Page + "\n" + r.Label))
	return h.Sum64()
}

// network returns the network or template that a row is about. A change made
// through the API may name it only in its label, which is the method and path.
func (r changeRow) network(in group.In) string {
	if r.NetworkID != "" {
		return r.NetworkID
	}
	segments := strings.Split(r.Label, "/")
	for i, id := range segments[1:] {
		switch segments[i] {
		case "networks", "configTemplates":
			return id
		case "devices":
			if d := in.Inventory.Device(id); d != nil {
				return d.NetworkID
			}
		}
	}
	return ""
}
